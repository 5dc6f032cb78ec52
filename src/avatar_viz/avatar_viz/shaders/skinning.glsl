// Morph targets, linear blend skinning, and projection.
// Panda3D caches the factors of their product for all canvases at once, and would mix two cameras.
uniform mat4 p3d_ProjectionMatrix;
uniform mat4 p3d_ModelViewMatrix;  // figures hang on the scene's root: model space is the world
uniform mat4 world_from_mesh[BONES];

in vec3 vertex;
in vec3 normal;
in vec4 joints;
in vec4 weights;

#ifdef MORPHS
uniform samplerBuffer morph_offsets;  // of a position and of a normal, for each row
in float morph_row;
#endif

#ifdef SECONDARY
uniform samplerBuffer secondary_joints;  // three rows of a matrix for each joint past the bones

mat4 joint(int index) {
    if (index < BONES) return world_from_mesh[index];
    int first = 3 * (index - BONES);
    return transpose(mat4(texelFetch(secondary_joints, first), texelFetch(secondary_joints, first + 1),
                          texelFetch(secondary_joints, first + 2), vec4(0.0, 0.0, 0.0, 1.0)));
}
#else
#define joint(index) world_from_mesh[index]
#endif

// Gives the vertex's position and unit normal in the world.
void skin(out vec3 world, out vec3 n) {
    world = vertex;
    n = normal;
#ifdef MORPHS
    world += texelFetch(morph_offsets, 2 * int(morph_row)).xyz;
    n += texelFetch(morph_offsets, 2 * int(morph_row) + 1).xyz;
#endif
    ivec4 j = ivec4(joints);
    mat4 blend = weights.x * joint(j.x) + weights.y * joint(j.y) + weights.z * joint(j.z) + weights.w * joint(j.w);
    world = (blend * vec4(world, 1.0)).xyz;
    n = normalize(mat3(blend) * n);
}

vec4 projected(vec3 world) {
    return p3d_ProjectionMatrix * (p3d_ModelViewMatrix * vec4(world, 1.0));
}
