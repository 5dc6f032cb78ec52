// Lays a rectangle on the floor around the shadow of each capsule.
// Panda3D caches the factors of their product for all canvases at once, and would mix two cameras.
uniform mat4 p3d_ProjectionMatrix;
uniform mat4 p3d_ModelViewMatrix;  // shadows hang on the scene's root: model space is the world
uniform vec4 ends[2 * CAPSULES];  // place and radius
uniform vec3 to_light;

in vec3 vertex;  // which end, which side, which capsule

out vec2 v_place;  // along and across the shadow, from its start
flat out vec4 v_capsule;  // the shadow's length, the heights of the ends, and the radius
flat out float v_index;

void main() {
    vec4 start = ends[2 * int(vertex.z)], end = ends[2 * int(vertex.z) + 1];
    vec2 heights = max(vec2(start.z, end.z), 0.0), slant = to_light.xy / to_light.z;
    vec2 origin = start.xy - heights.x * slant, span = end.xy - heights.y * slant - origin + 1e-5;
    vec2 along = normalize(span);
    float reach = start.w + 0.03 + 0.07 * max(heights.x, heights.y);

    v_place = vertex.xy * reach + vec2(max(vertex.x, 0.0) * length(span), 0.0);
    v_capsule = vec4(length(span), heights, start.w);
    v_index = vertex.z;
    vec2 ground = origin + mat2(along, -along.y, along.x) * v_place;
    gl_Position = p3d_ProjectionMatrix * (p3d_ModelViewMatrix * vec4(ground, 0.0, 1.0));
}
