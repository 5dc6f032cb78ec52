// Sun, sky and haze, worked out for each vertex.
// Panda3D caches the factors of their product for all canvases at once, and would mix two cameras.
uniform mat4 p3d_ProjectionMatrix;
uniform mat4 p3d_ModelViewMatrix;
uniform mat4 p3d_ModelMatrix;
uniform vec3 to_light;

in vec3 vertex;
in vec3 normal;
in vec2 uv;
in vec3 colour;

out vec3 v_colour;
out vec2 v_uv;

const vec3 SUN = vec3(0.52, 0.46, 0.34);
const vec3 SKY = vec3(0.60, 0.65, 0.74);
const vec3 BOUNCE = vec3(0.47, 0.50, 0.46);
const vec3 HAZE = vec3(0.76, 0.86, 0.93);

void main() {
    vec4 seen = p3d_ModelViewMatrix * vec4(vertex, 1.0);
    v_colour = colour;
#if LIT
    vec3 n = normalize(mat3(p3d_ModelMatrix) * normal);
    v_colour *= SUN * max(dot(n, to_light), 0.0) + mix(BOUNCE, SKY, 0.5 + 0.5 * n.z);
    v_colour = mix(v_colour, HAZE, 0.75 * smoothstep(5.0, 90.0, length(seen.xyz)));
#endif
    v_uv = uv;
    gl_Position = p3d_ProjectionMatrix * seen;
}
