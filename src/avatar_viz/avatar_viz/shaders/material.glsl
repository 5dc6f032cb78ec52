// A material's numbers. Expressions can change its factors, which are linear.
uniform vec2 material;
uniform vec4 factors[8];

#define ROUGHNESS material.x
#define CUTOFF material.y
#define BASE factors[0]
#define EMISSION factors[1].rgb
#define SHADE factors[2].rgb
#define MATCAP factors[3].rgb
#define RIM_COLOUR factors[4].rgb
#define OUTLINE_COLOUR factors[5].rgb

vec2 transformed(vec2 place) {
    return vec2(dot(factors[6].xyz, vec3(place, 1.0)), dot(factors[7].xyz, vec3(place, 1.0)));
}
