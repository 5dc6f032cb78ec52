"""Straight-legged jeans, from under the shirt's hem down to the shoes."""

from functools import partial

import numpy as np

from pose_core.geometry.vectors import unit

from .arrays import Floats, X, Y, bell, length, mirrored, mix, ramp
from .body import Body
from .shirt import ARM, HEM
from .simplify import simplified
from .tailoring import drape, hemmed, widening
from .texture import Part, Texels, filling_texture, noise

DENIM = (44, 58, 90)
FADED = (78, 100, 136)
THREAD = (158, 134, 92)


def make_trousers(body: Body) -> Part:
    """The jeans, cut from a loose copy of the body."""
    cloth = drape(body.mesh, 0.004, 60)
    cloth = cloth.select(cloth.share(*ARM)[cloth.faces].max(axis=1) < 0.1)
    cloth = cloth.clip(HEM + 0.04 - cloth.points[:, 1])
    cloth = cloth.clip(cloth.points[:, 1] - 0.125)

    y = cloth.points[:, 1]
    offsets = _from_leg(body, cloth.points)
    radius = np.interp(y, [0.1, 0.35, 0.52, 0.75], [0.058, 0.063, 0.066, 0.08])
    moves = widening(offsets, radius) * ramp(y, 0.8, 0.65)[:, None]
    moves += unit(offsets) * (0.003 * _creases(body, cloth.points))[:, None]
    # The legs are cut above the ankle, where the body is still a tube, and then let down over the shoes.
    moves -= np.outer(ramp(y, 0.3, 0.1) * (0.04 - 0.3 * unit(offsets)[:, 2] * radius), Y)
    flip = np.where(cloth.points[:, :1] < 0, 1 - 2 * X, 1)
    cloth = filling_texture(cloth.moved(cloth.points + moves * flip))
    return Part("trousers", hemmed(simplified(cloth, 2200), body.mesh), partial(_paint, body), 1024, 0.9)


def _from_leg(body: Body, points: Floats) -> Floats:
    """Each point's level offset from the middle of its trouser leg, as on the left side."""
    ankle, knee, hip = (body.skeleton.bind[f"left{name}"] for name in ("Foot", "LowerLeg", "UpperLeg"))
    line = np.add([ankle, knee, hip], [(0, 0, -0.012), (0.002, 0, -0.008), (-0.012, 0, 0.025)])
    x, z = (np.interp(points[:, 1], line[:, 1], line[:, axis]) for axis in (0, 2))
    return mirrored(points) - np.column_stack([x, points[:, 1], z])


def _creases(body: Body, points: Floats) -> Floats:
    """Ridges and furrows, from -1 to 1, where the cloth gathers at the knees and the ankles."""
    x, y, z = points.T
    gathered = 0.7 * bell(y - body.skeleton.bind["leftLowerLeg"][1], 0.07) + bell(y - 0.16, 0.08)
    return gathered * noise(np.column_stack([x, y + 0.35 * z, z]), (0.07, 0.018, 0.07))


def _paint(body: Body, texels: Texels) -> Floats:
    points = texels.points()
    x, y, z = mirrored(points).T
    across, _, forward = _from_leg(body, points).T
    wear = bell(across, 0.05) * (0.75 * bell(y - 0.66, 0.22) * (forward > 0) + 0.5 * bell(y - 0.87, 0.09))
    wear += 0.2 + 0.3 * _creases(body, points) + 0.16 * noise(points, (0.002, 0.012, 0.002))
    wear += 0.25 * bell(y - 0.84, 0.05) * (z > 0) * noise(points - np.outer(0.3 * x, Y), (0.09, 0.009, 0.09))
    colour = mix(DENIM, FADED, wear)

    front, back = z > 0.02, z < -0.02
    hem = y - 0.085 - 0.3 * forward
    fly = np.where(front & (y > 0.85), length(np.column_stack([points[:, 0], np.minimum(y - 0.88, 0)])), 1)
    pocket = length(np.column_stack([(x - 0.165) * 0.8, y - 0.975])) - 0.068
    patch = np.max([np.abs(x - 0.088) - 0.05, 0.845 + 0.3 * np.abs(x - 0.088) - y], axis=0)
    seams = [
        forward,
        np.where(y > 0.75, x, 1),
        np.where(front, pocket, 1),
        np.where(back, patch, 1),
        hem - 0.022,
    ]
    colour *= 1 - 0.35 * bell(np.abs(seams).min(axis=0), 0.002)[:, None]
    stitches = [*(seam + 0.0045 for seam in seams[2:]), np.where(points[:, 0] > 0, fly - 0.028, 1)]
    return mix(colour, THREAD, 0.5 * bell(np.abs(stitches).min(axis=0), 0.001))
