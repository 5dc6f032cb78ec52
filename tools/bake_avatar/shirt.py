"""A T-shirt with a ribbed crew neck and cuffs, worn over the trousers."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree

from pose_core.geometry.vectors import unit

from .arrays import Floats, X, bell, length, mirrored, mix, ramp
from .body import Body
from .mesh import Mesh
from .simplify import simplified
from .tailoring import around, drape, hemmed, widening
from .texture import Part, Texels, filling_texture, noise

COTTON = (26, 132, 140)
TRIM = (236, 234, 224)
HEM = 0.945
SLEEVE = 0.15
ARM = ("UpperArm", "LowerArm", "Hand", "Metacarpal", "Proximal", "Intermediate", "Distal")


def make_shirt(body: Body) -> Part:
    """The shirt, cut from a loose copy of the body."""
    cloth = _loosened(body, drape(body.mesh, 0.007, 40))
    snug = body.mesh.points + 0.0055 * body.mesh.normals()
    cloth = cloth.moved(mix(cloth.points, snug, 0.8 * ramp(_below_collar(body, snug), 0.04, 0.0)))
    # The openings are cut one at a time, because a single cut would round the corners between them.
    cloth = cloth.clip(_below_collar(body, cloth.points))
    cloth = cloth.clip(_above_cuff(body, cloth.points, cloth.share(*ARM)))
    cloth = filling_texture(cloth.clip(cloth.points[:, 1] - HEM))
    collar = ramp(_below_collar(body, cloth.points), 0.03, 0.005)
    points, weights = (mix(each, cloth.smoothed(each, 8), collar) for each in (cloth.points, cloth.weights))
    cloth = replace(cloth, points=points, weights=weights)
    mesh = hemmed(simplified(cloth, 3100), body.mesh)
    return Part("shirt", mesh, partial(_paint, body, _openings(cloth)), 1024, 0.9)


def under_shirt(body: Body) -> Floats:
    """How far each vertex of the body lies inside the collar and the cuffs; negative where it is bare."""
    points = body.mesh.points
    return np.minimum(_below_collar(body, points), _above_cuff(body, points, body.mesh.share(*ARM)))


def _below_collar(body: Body, points: Floats) -> Floats:
    x, y, z = (points - body.skeleton.bind["neck"]).T
    scoop = -0.002 - 0.42 * z - 2.8 * np.square(np.clip(z, 0, 0.1))
    # The plane of the neckline would also cut the hands, which reach forward.
    return np.asarray(scoop - y + ramp(np.abs(x), 0.12, 0.3))


def _around_arm(body: Body, points: Floats) -> tuple[Floats, Floats]:
    bind = body.skeleton.bind
    return around(mirrored(points), bind["leftUpperArm"], bind["leftLowerArm"])


def _above_cuff(body: Body, points: Floats, arm: Floats) -> Floats:
    return SLEEVE - _around_arm(body, points)[0] * ramp(arm, 0.3, 0.6)


def _loosened(body: Body, cloth: Mesh) -> Mesh:
    """Lets the sleeves stand off the arms, and the trunk fall straight from the chest to the hips."""
    points, arm = cloth.points, cloth.share(*ARM)
    y = points[:, 1]
    along, offsets = _around_arm(body, points)
    sleeve = widening(offsets, 0.054) * (ramp(arm, 0.5, 0.9) * ramp(along, 0.03, 0.12))[:, None]
    sleeve *= np.where(points[:, :1] < 0, 1 - 2 * X, 1)

    levels = [0.92, 1.0, 1.1, 1.25]
    centre = np.interp(y, levels, [0.004, 0.012, 0.022, 0.022])
    half_width = np.interp(y, levels, [0.18, 0.167, 0.158, 0.155])
    half_depth = np.interp(y, levels, [0.122, 0.117, 0.118, 0.12])
    offsets = np.column_stack([points[:, 0], np.zeros_like(y), points[:, 2] - centre])
    x, _, z = np.abs(unit(offsets)).T
    radius = ((x / half_width) ** 2.5 + (z / half_depth) ** 2.5) ** -0.4
    trunk = widening(offsets, radius) * (ramp(arm, 0.4, 0.1) * ramp(y, 1.32, 1.18))[:, None]
    return cloth.moved(points + sleeve + trunk)


def _openings(cloth: Mesh) -> Floats:
    """Points close together along the edges of the collar and the cuffs."""
    start, end = cloth.points[cloth.edges()[cloth.open_edges()].T]
    points = np.linspace(start, end, 8).reshape(-1, 3)
    return np.asarray(points[points[:, 1] > HEM + 0.05])


def _paint(body: Body, openings: Floats, texels: Texels) -> Floats:
    points = texels.points()
    x, y, z = points.T
    arm = texels.sample(texels.mesh.share(*ARM))
    edge = KDTree(openings).query(points, distance_upper_bound=0.03)[0]
    edge[(np.abs(x) > 0.12) & (arm < 0.4)] = np.inf
    shoulder = mirrored(points) - body.skeleton.bind["leftUpperArm"]

    slanted = np.column_stack([x * (1 + 2.3 * (1.2 - y)), y, z])
    folds = noise(slanted, (0.022, 0.2, 0.03)) * ramp(y, 1.33, 1.1) * (1 - arm)
    folds += noise(points, (0.12, 0.016, 0.12)) * bell(y - 1.0, 0.05) * 0.6
    armhole = bell(shoulder[:, 0] + 0.012 - 0.12 * shoulder[:, 1], 0.002) * ramp(shoulder[:, 1], -0.14, -0.12)
    yoke = bell(shoulder[:, 2] + 0.012, 0.002) * (shoulder[:, 0] < -0.008) * (shoulder[:, 1] > 0)
    flank = bell(z - 0.015, 0.002) * (shoulder[:, 1] < -0.1) * (1 - arm)
    seams = armhole + yoke + flank + bell(y - HEM - 0.02, 0.0016)
    shade = 1 + 0.1 * folds + 0.025 * noise(points, (0.006, 0.002, 0.006)) - 0.16 * seams
    shade -= 0.25 * bell(edge - 0.017, 0.003)
    colour = mix(np.outer(shade, COTTON), TRIM, _badge(points))
    return mix(colour, TRIM, ramp(edge, 0.017, 0.015))


def _badge(points: Floats) -> Floats:
    """Three joints and two bones, printed on the left of the chest."""
    joints = np.array([[0.062, 1.312], [0.088, 1.296], [0.102, 1.324]])
    flat = points[:, :2]
    distances = [length(flat - joint) - 0.006 for joint in joints]
    for start, end in pairwise(joints):
        share = np.clip((flat - start) @ (end - start) / np.square(end - start).sum(), 0, 1)
        distances.append(length(flat - mix(start, end, share)) - 0.002)
    return ramp(np.min(distances, axis=0), 0.0006, -0.0006) * (points[:, 2] > 0.05)
