#include "material.glsl"
uniform sampler2D p3d_Texture0;

in vec4 v_light;
in vec2 v_uv;

out vec4 pixel;

void main() {
    vec4 texel = texture(p3d_Texture0, v_uv);
#if HOLES
    if (texel.a * BASE.a < CUTOFF) discard;
#endif
    pixel = vec4(texel.rgb * v_light.rgb + v_light.a, 1.0);
}
