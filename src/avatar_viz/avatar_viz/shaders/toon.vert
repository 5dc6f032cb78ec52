// VRM's toon shading (MToon). With OUTLINE, the mesh swells along its normals, and its inside is drawn.
#include "material.glsl"
#include "skinning.glsl"
uniform mat4 ray_from_clip;
uniform vec3 eye;
uniform vec3 outline;  // width in metres, width as a share of the image's height, and how far it is lit
uniform sampler2D outline_texture;

in vec2 uv;
in vec3 colour;

out vec3 v_normal;
out vec3 v_to_eye;
out vec3 v_colour;
out vec2 v_uv;
flat out float v_mirrored;

const float FURTHEST = 2.0;  // metres, past which an outline on the screen thins with the figure

void main() {
    vec3 world;
    skin(world, v_normal);
    v_uv = transformed(uv);
#ifdef OUTLINE
    float image_height = 2.0 * length(ray_from_clip[1].xyz) * min(projected(world).w, FURTHEST);
    float width = outline.x + outline.y * image_height;
#ifdef OUTLINE_TEXTURE
    width *= textureLod(outline_texture, v_uv, 0.0).g;
#endif
    world += width * v_normal;
#endif
    v_to_eye = eye - world;
    v_colour = colour;
    v_mirrored = determinant(mat3(ray_from_clip));
    gl_Position = projected(world);
}
