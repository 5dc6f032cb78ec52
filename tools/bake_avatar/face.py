"""The face that moves: ARKit's 52 shapes as morph targets, and the teeth and tongue that they uncover."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from pose_core.face import GAZE_RANGE, SHAPES
from pose_core.humanoid import SIDES, SIGNS

from .arrays import Floats, Ints, X, Y, bell, mix, ramp
from .body import FEATURES, Body
from .mesh import Mesh, bound_to, from_quads, joined
from .source import MakeHuman
from .texture import Part, Texels

HELPERS = ("helper-upper-teeth", "helper-lower-teeth", "helper-tongue")
TOOTH = (240, 226, 204)
GUM = (168, 84, 84)
TONGUE = (170, 88, 88)
THROAT = (66, 30, 30)
SMILE = 0.62
"""The share of MakeHuman's smile that looks natural on top of the resting one, judged by eye."""
GAPS = (0.0, 0.0085, 0.015, 0.021, 0.0255)
"""Metres from the middle to each gap between the front teeth."""


def with_mouth(skin: Part, light: Floats, body: Body, source: MakeHuman) -> tuple[Part, Floats]:
    """Adds teeth and tongue to the skin, and to its `light`. They darken with depth, as in an open mouth."""
    base, on_head = source.base_mesh(), bound_to("head", len(body.base_points))
    helpers = [
        from_quads(body.base_points, on_head, base.groups[name][..., 0], base.uvs[base.groups[name][..., 1]])
        for name in HELPERS
    ]
    firsts = np.cumsum([len(mesh.faces) for mesh in (skin.mesh, *helpers)])
    front = helpers[0].points[:, 2].max()

    def paint(texels: Texels) -> Floats:
        owner, points = np.searchsorted(firsts, texels.faces, "right"), texels.points()
        upper, lower = (_teeth(points, teeth, up) for teeth, up in zip(helpers, (1, -1), strict=False))
        lit = np.choose(owner[:, None] - 1, [upper, lower, np.array(TONGUE)], mode="clip")
        inside = mix(lit, THROAT, ramp(front - points[:, 2], 0, 0.036))
        return np.where(owner[:, None] > 0, inside, skin.paint(texels))

    mesh = joined(skin.mesh, *helpers)
    return replace(skin, mesh=mesh, paint=paint), np.r_[light, np.ones(len(mesh.points) - len(light))]


def _teeth(points: Floats, teeth: Mesh, up: int) -> Floats:
    """Colours for a row of teeth, whose gum is above it if `up` is 1."""
    front = teeth.points[teeth.points[:, 2] > teeth.points[:, 2].max() - 0.01]
    height = up * points[:, 1] - (up * front[:, 1]).min()
    gap = bell(np.abs(np.abs(points[:, :1]) - GAPS).min(axis=1), 0.0006)
    return mix(np.outer(1 - 0.3 * gap, TOOTH), GUM, ramp(height + 0.002 * gap, 0.010, 0.012))


def skin_shapes(mesh: Mesh, body: Body, source: MakeHuman) -> dict[str, Floats]:
    """The offsets (N, 3) of each shape, for a mesh whose face is made of the base mesh's own vertices."""
    nearest = KDTree(body.base_points).query(mesh.points)[1]

    def offsets(vertices: Ints, moves: Floats) -> Floats:
        table = np.zeros_like(body.base_points)
        table[vertices] = body.scale * moves
        return np.asarray(table[nearest])

    shapes = {shape: offsets(*source.face_unit(shape)) for shape in SHAPES}

    def feature(name: str) -> Floats:
        return FEATURES[name] * offsets(*source.target(name))

    # At rest this face already smiles a little, and has its eyes wider open than the base mesh.
    smile = feature("expression/units/caucasian/mouth-corner-puller") + feature("mouth/mouth-angles-up")
    for side, suffix in ((side, side.title()) for side in SIDES):
        half = ramp(SIGNS[side] * mesh.points[:, :1], -0.01, 0.01)
        shapes[f"eyeBlink{suffix}"] -= feature(f"expression/units/caucasian/eye-{side}-opened-up")
        shapes[f"mouthFrown{suffix}"] -= half * smile
        shapes[f"mouthSmile{suffix}"] *= SMILE
        shapes[f"eyeLookUp{suffix}"] += 0.5 * shapes[f"eyeWide{suffix}"]
    return shapes


def eye_shapes(mesh: Mesh, body: Body) -> dict[str, Floats]:
    """The offsets (N, 3) that turn each eyeball by `GAZE_RANGE`, or less where the lids would hide it."""
    shapes = {}
    for side in SIDES:
        sign, from_centre = SIGNS[side], mesh.points - body.markers[f"{side[0]}-eye"]
        own = sign * mesh.points[:, :1] > 0
        for way, axis in {"Out": sign * Y, "In": -sign * Y, "Down": 0.8 * X, "Up": -0.6 * X}.items():
            turned = Rotation.from_rotvec(GAZE_RANGE * axis).apply(from_centre)
            shapes[f"eyeLook{way}{side.title()}"] = own * (turned - from_centre)
    return shapes
