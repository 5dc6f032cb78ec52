"""The unclothed figure: MakeHuman's base mesh, shaped, scaled and weighted."""

from dataclasses import dataclass, field, replace

import numpy as np

from .arrays import Floats, Y, mix, ramp
from .knuckles import folding_at_knuckles, set_back
from .mesh import Mesh, bound_to, from_quads
from .skeleton import BONES, SKINNED, Skeleton, make_skeleton
from .source import MakeHuman

STATURE = 1.71
"""Barefoot; soles and hair bring it to 1.75 m."""
SOLE = 0.018

BUILD = {
    "macrodetails/caucasian-male-young": 0.55,
    "macrodetails/african-male-young": 0.2,
    "macrodetails/asian-male-young": 0.25,
    "macrodetails/universal-male-young-maxmuscle-averageweight": 0.2,
    "macrodetails/proportions/male-young-averagemuscle-averageweight-idealproportions": 0.4,
    "arms/measure-upperarm-length-incr": 0.4,
    "arms/measure-lowerarm-length-decr": 0.5,
    "legs/measure-upperleg-height-incr": 0.1,
    "torso/measure-shoulder-dist-decr": 0.5,
    "neck/measure-neck-height-decr": 0.1,
}
"""Targets that set the proportions, and so the joints."""
FEATURES = {
    "expression/units/caucasian/mouth-corner-puller": 0.36,
    "expression/units/caucasian/mouth-compression": 0.1,
    "expression/units/caucasian/mouth-open": -0.04,
    "expression/units/caucasian/eye-left-opened-up": 0.2,
    "expression/units/caucasian/eye-right-opened-up": 0.2,
    "mouth/mouth-angles-up": 0.5,
    "mouth/mouth-scale-horiz-incr": 0.3,
    "mouth/mouth-trans-backward": 0.15,
    "cheek/l-cheek-bones-incr": 0.2,
    "cheek/r-cheek-bones-incr": 0.2,
    "chin/chin-width-incr": 0.25,
    "chin/chin-prominent-incr": 0.2,
}
"""Targets that shape the surface and leave the skeleton alone."""


@dataclass(frozen=True)
class Body:
    """The figure in its A-pose, standing as high as it will in shoes."""

    mesh: Mesh
    skeleton: Skeleton
    markers: dict[str, Floats]
    """MakeHuman's joint markers, such as `l-eye`."""
    base_points: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    """Where each vertex of the base mesh now is, those of its helpers too."""
    scale: float = 1.0
    """Metres for each unit of the base mesh."""


def make_body(source: MakeHuman) -> Body:
    """Applies the shape targets, and gives the mesh the VRM skeleton's weights."""
    base = source.base_mesh()
    quads, uv_indices = base.groups["body"].transpose(2, 0, 1)
    built = _shaped(source, base.points, BUILD)
    featured = _shaped(source, built, FEATURES)
    heights = built[quads, 1]
    scale = STATURE / np.ptp(heights)
    built, featured = ((points - heights.min() * Y) * scale + SOLE * Y for points in (built, featured))

    def markers(points: Floats) -> dict[str, Floats]:
        return {
            name.removeprefix("joint-"): points[np.unique(group[..., 0])].mean(axis=0)
            for name, group in base.groups.items()
            if name.startswith("joint-")
        }

    mesh = from_quads(featured, _weights(source, len(built)), quads, base.uvs[uv_indices])
    skeleton = set_back(make_skeleton(markers(built)))
    return Body(
        folding_at_knuckles(_with_firm_seat(mesh), skeleton), skeleton, markers(featured), featured, scale
    )


def _shaped(source: MakeHuman, points: Floats, targets: dict[str, float]) -> Floats:
    points = points.copy()
    for name, amount in targets.items():
        vertices, offsets = source.target(name)
        points[vertices] += amount * offsets
    return points


def _weights(source: MakeHuman, count: int) -> Floats:
    pairs = source.weights()
    weights = np.zeros((count, len(SKINNED)))
    for bone in BONES:
        for vertex, weight in pairs[bone.mixamo] if bone.mixamo else ():
            weights[vertex, SKINNED.index(bone.name)] = weight
    return np.asarray(weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9))


def _with_firm_seat(mesh: Mesh) -> Mesh:
    """Ties the buttocks to the pelvis: following the thighs, they would flatten in a squat."""
    _, y, z = mesh.points.T
    seat = ramp(y, 0.72, 0.93) * ramp(y, 1.02, 0.95) * ramp(z, 0.04, -0.07)
    return replace(mesh, weights=mix(mesh.weights, bound_to("hips", 1), 0.8 * seat))
