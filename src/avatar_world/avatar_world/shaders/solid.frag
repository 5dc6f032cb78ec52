uniform sampler2D p3d_Texture0;

in vec3 v_colour;
in vec2 v_uv;

out vec4 pixel;

void main() {
    pixel = vec4(v_colour, 1.0);
#if TEXTURED
    pixel *= texture(p3d_Texture0, v_uv, -0.7);  // the lawn, seen at a slant, would blur
#endif
}
