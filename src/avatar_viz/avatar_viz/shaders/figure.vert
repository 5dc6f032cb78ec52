// A studio's light: a warm key, a cool fill, sky and floor, and a rim.
// Triangles are only a few pixels wide, so light is worked out for each vertex.
#include "material.glsl"
#include "skinning.glsl"
uniform vec3 eye;
uniform vec3 to_light;

in vec2 uv;
in vec3 colour;

out vec4 v_light;  // a factor on the texture's sRGB, and white shine to add
out vec2 v_uv;

const vec3 KEY = vec3(1.00, 0.93, 0.84);
const vec3 FILL = vec3(0.16, 0.19, 0.25);
const vec3 SKY = vec3(0.36, 0.39, 0.46);
const vec3 BOUNCE = vec3(0.19, 0.18, 0.18);
const vec3 RIM = vec3(0.45, 0.52, 0.62);

void main() {
    vec3 world, n;
    skin(world, n);
    vec3 to_eye = normalize(eye - world);

    float key = max((dot(n, to_light) + 0.15) / 1.15, 0.0);
    float fill = max(dot(n, vec3(to_light.y, -to_light.x, 0.1)), 0.0);
    float edge = 1.0 - abs(dot(n, to_eye));
    float rim = edge * edge * edge * (0.6 + 0.4 * n.z);
    vec3 light = KEY * key + FILL * fill + RIM * rim + mix(BOUNCE, SKY, 0.5 + 0.5 * n.z);

    float gloss = 1.0 - ROUGHNESS;
    float facing = max(dot(n, normalize(to_light + to_eye)), 1e-3);
    float shine = 0.22 * gloss * key * pow(facing, 6.0 + 150.0 * gloss * gloss) + 0.06 * rim;

    v_light = vec4(pow(colour * BASE.rgb * light / (0.85 + 0.15 * light) + 1e-6, vec3(1.0 / 2.2)), shine);
    v_uv = transformed(uv);
    gl_Position = projected(world);
}
