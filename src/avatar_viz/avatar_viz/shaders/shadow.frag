// A capsule's shadow, which pales and blurs with its height.
in vec2 v_place;
flat in vec4 v_capsule;
flat in float v_index;

out vec4 pixel;

void main() {
    float along = clamp(v_place.x, 0.0, v_capsule.x);
    float height = mix(v_capsule.y, v_capsule.z, along / v_capsule.x);
    float outside = distance(v_place, vec2(along, 0.0)) - v_capsule.w;
    float cover = smoothstep(0.0, 1.0, 0.5 - outside / (0.06 + 0.14 * height));
    float darkness = cover * (0.2 + 0.1 / (0.22 + height));
    pixel = vec4(0.0, 0.0, 0.0, darkness);
    // Darker is nearer, with no ties, and all of it lies behind everything else.
    gl_FragDepth = 1.0 - (floor(128.0 * darkness) * 16.0 + v_index + 1.0) / 8388608.0;
}
