// The terms of VRMC_materials_mtoon under one white light, so that a lit surface has its maker's colour.
#include "material.glsl"
uniform sampler2D p3d_Texture0;
uniform sampler2D shade_texture, shift_texture, emission_texture, matcap_texture, rim_texture;
uniform vec3 to_light;
uniform vec3 shading;  // shift, toony factor, and the scale of the shift texture
uniform vec2 rim;  // Fresnel power and lift
uniform vec3 outline;

in vec3 v_normal;
in vec3 v_to_eye;
in vec3 v_colour;
in vec2 v_uv;
flat in float v_mirrored;

out vec4 pixel;

vec3 linear(vec4 texel) {
    return pow(texel.rgb, vec3(2.2));
}

void main() {
    vec4 texel = texture(p3d_Texture0, v_uv);
    float alpha = texel.a * BASE.a;
#if HOLES
    if (alpha < CUTOFF) discard;
#endif
    vec3 n = normalize(v_normal), to_eye = normalize(v_to_eye);
#ifndef OUTLINE
    if (gl_FrontFacing == (v_mirrored > 0.0)) n = -n;
#endif

    vec3 shade = SHADE, emission = EMISSION;
    vec3 shine = RIM_COLOUR * pow(clamp(1.0 - dot(n, to_eye) + rim.y, 1e-5, 1.0), max(rim.x, 1e-5));
    float light = dot(n, to_light) + shading.x;
#ifdef SHADE_TEXTURE
    shade *= linear(texture(shade_texture, v_uv));
#endif
#ifdef SHIFT_TEXTURE
    light += shading.z * texture(shift_texture, v_uv).r;
#endif
#ifdef EMISSION_TEXTURE
    emission *= linear(texture(emission_texture, v_uv));
#endif
#ifdef MATCAP_TEXTURE
    vec3 right = normalize(vec3(-to_eye.y, to_eye.x, 0.0) + 1e-6), up = cross(to_eye, right);
    shine += MATCAP * linear(texture(matcap_texture, 0.5 + 0.495 * vec2(dot(right, n), -dot(up, n))));
#endif
#ifdef RIM_TEXTURE
    shine *= linear(texture(rim_texture, v_uv));
#endif
    light = clamp(0.5 + 0.5 * light / max(1.0 - shading.y, 1e-3), 0.0, 1.0);
    vec3 colour = mix(shade, v_colour * BASE.rgb * linear(texel), light) + emission + shine;
#ifdef OUTLINE
    colour = OUTLINE_COLOUR * mix(vec3(1.0), colour, outline.z);
#endif

    pixel = vec4(pow(clamp(colour, 0.0, 1.0), vec3(1.0 / 2.2)), 1.0);
#ifdef SEE_THROUGH
    pixel *= clamp(alpha, 0.0, 1.0);
#endif
}
