// Panda3D caches the factors of their product for all canvases at once, and would mix two cameras.
uniform mat4 p3d_ProjectionMatrix;
uniform mat4 p3d_ModelViewMatrix;
uniform vec4 shape;  // half the width and height in pixels; see hud.frag for the rest

in vec4 p3d_Vertex;

out vec2 v_place;  // pixels to the right of the middle, and above it

void main() {
    v_place = p3d_Vertex.xy * (shape.xy + 1.0);
    gl_Position = p3d_ProjectionMatrix * (p3d_ModelViewMatrix * vec4(v_place.x, 0.0, v_place.y, 1.0));
}
