// A box, an arc or a star. Each is the distance in pixels from its outline, which smooths its edge.
uniform vec4 shape;  // half the width and height; a box's corner or an arc's half thickness; an arc's share
uniform vec4 p3d_ColorScale;

in vec2 v_place;

out vec4 pixel;

const float TURN = 6.2831853;

float outside(vec2 p) {
#if KIND == 0
    vec2 corner = abs(p) - shape.xy + shape.z;
    return length(max(corner, 0.0)) + min(max(corner.x, corner.y), 0.0) - shape.z;
#elif KIND == 1
    float radius = shape.x - shape.z;
    float along = min(mod(atan(p.x, p.y), TURN), shape.w * TURN);  // clockwise from the top
    return min(distance(p, radius * vec2(sin(along), cos(along))), distance(p, vec2(0.0, radius))) - shape.z;
#else
    float off = abs(mod(atan(p.x, p.y) + TURN / 10.0, TURN / 5.0) - TURN / 10.0);  // from the nearest tip
    return dot(length(p) * vec2(sin(off), cos(off)) - vec2(0.0, shape.x), vec2(0.9, 0.436));
#endif
}

void main() {
    pixel = vec4(p3d_ColorScale.rgb, p3d_ColorScale.a * clamp(0.5 - outside(v_place), 0.0, 1.0));
}
