"""The skin of the studio's hand: the avatar's colours, with the lines that show from close by."""

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.spatial import KDTree

from pose_core.geometry.vectors import unit

from .arrays import Floats, bell, length, mix, ramp
from .body import Body
from .skeleton import FINGERS, finger_joints
from .skin import FLUSH, NAIL, TONE, paint_hands
from .texture import Texels, noise

CREASE = (150, 92, 78)
VEIN = (150, 140, 140)
NAIL_EDGE = (240, 220, 204)
# Millimetres from the wrist: along the hand, and towards the thumb.
PALM_LINES = (
    ((86, 38), (74, 18), (52, 3), (30, 0), (14, 4)),
    ((87, 38), (78, 14), (66, -10), (52, -32)),
    ((102, 14), (90, 0), (81, -22), (74, -50)),
    ((4, 26), (7, 0), (3, -26)),
    ((-4, 24), (-2, 0), (-5, -24)),
)
VEINS = (
    ((88, 14), (60, 10), (35, 14), (0, 12), (-50, 18)),
    ((84, -10), (62, -7), (44, 4), (35, 14)),
    ((76, -31), (50, -22), (20, -12), (-30, -10)),
)


def paint_hand(body: Body, nail: Floats, texels: Texels) -> Floats:
    """Colours for a left hand in the T-pose. `nail` is the nails' mask at each texel."""
    points, normals = texels.points(), texels.sample(texels.mesh.normals())
    colour = mix(TONE, FLUSH, 0.1 + 0.09 * noise(points, 0.012) + 0.05 * noise(points, 0.003))
    colour = paint_hands(body, texels, colour) * (1 + 0.02 * noise(points, 0.0007))[:, None]
    plan = 1000 * (points - body.skeleton.rest["leftHand"])[:, ::2]
    palm, back = ramp(normals[:, 1], 0.0, -0.4), ramp(normals[:, 1], 0.1, 0.5)
    distance = _distance(plan, PALM_LINES) + 0.3 * noise(points, 0.003)
    colour = mix(colour, CREASE, palm * (0.35 * bell(distance, 0.6) + 0.12 * bell(distance, 2.5)))
    colour = mix(colour, VEIN, back * 0.2 * bell(_distance(plan, VEINS), 2.2))

    for finger in FINGERS:
        names = finger_joints("left", finger)
        joints = [body.skeleton.rest[name] for name in names]
        own = ramp(texels.sample(texels.mesh.share(*names)), 0.3, 0.7)
        first, second, third, tip = ((points - joint) @ unit(joints[3] - joints[0]) for joint in joints)
        if finger != "Thumb":
            colour = mix(colour, CREASE, 0.3 * own * palm * bell(first - 0.021, 0.0008))
            colour = mix(colour, FLUSH, 0.3 * back * bell(length(points - joints[0]), 0.015))
        wrinkles = ramp(noise(np.column_stack([second, points[:, 1:]]), (0.0008, 0.008, 0.008)), 0.0, 0.7)
        colour = mix(
            colour, CREASE, 0.22 * own * back * wrinkles * (bell(second, 0.005) + bell(third, 0.003))
        )
        colour = mix(colour, FLUSH, 0.3 * own * ramp(tip, -0.018, 0.002))
        colour = mix(colour, mix(NAIL, NAIL_EDGE, ramp(tip, 0.0, 0.002)), own * nail)
    return mix(colour, CREASE, 1.2 * nail * (1 - nail))


def _distance(points: Floats, lines: tuple[tuple[tuple[int, int], ...], ...]) -> Floats:
    """From points (N, 2) to the nearest of some smooth curves."""
    curves = [
        make_interp_spline(np.linspace(0, 1, len(line)), line, 2)(np.linspace(0, 1, 500)) for line in lines
    ]
    return np.asarray(KDTree(np.concatenate(curves)).query(points)[0])
