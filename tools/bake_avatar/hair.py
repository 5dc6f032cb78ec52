"""Short hair: a shell with ridges that run out from the crown, full on top and clipped at the sides."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from pose_core.geometry.vectors import unit

from .arrays import Floats, X, bell, length, mirrored, mix, ramp
from .body import Body
from .mesh import Mesh, bound_to, from_grid
from .simplify import simplified
from .texture import Part, Texels, noise

DARK = (38, 27, 22)
LIGHT = (92, 66, 46)

CROWN = unit(np.array([0.12, 0.8, -0.6]))
HAIRLINE = np.array(
    [  # degrees round the head from the front, height above the eyes
        (0, 0.067),
        (22, 0.068),
        (36, 0.066),
        (46, 0.052),
        (53, 0.032),
        (62, 0.018),
        (68, -0.014),
        (79, -0.014),
        (83, 0.010),
        (96, 0.016),
        (108, 0.002),
        (122, -0.038),
        (145, -0.060),
        (180, -0.064),
    ]
)


def from_centre(body: Body, points: Floats) -> Floats:
    """Offsets from the middle of the skull, level with the eyes."""
    return points - (body.markers["l-eye"] * (1 - X) - [0, 0, 0.075])


def above_hairline(offsets: Floats) -> Floats:
    """The height of `from_centre` offsets above the hairline."""
    x, y, z = mirrored(offsets).T
    bearing = np.degrees(np.arctan2(x, z))
    return np.asarray(y - np.mean([np.interp(bearing + blur, *HAIRLINE.T) for blur in (-2, 0, 2)], axis=0))


def hair_colour(offsets: Floats) -> Floats:
    """The colour of the strands at `from_centre` offsets, for the shell and the scalp alike."""
    strands = 0.38 * _strands(offsets, 0.035) + 0.3 * _strands(offsets, 0.012)
    shine = 0.25 + 0.25 * ramp(offsets[:, 1], 0.03, 0.11)
    return mix(DARK, LIGHT, shine * (1 + 1.5 * strands + 0.7 * _strands(offsets, 0.13)))


def make_hair(body: Body, head: Mesh) -> Part:
    """The shell over `head`, which must have no ears. Its edge sinks into the painted scalp."""
    tilt, turn = np.meshgrid(np.linspace(0.001, 2.0, 26), np.arange(64) * np.pi / 32, indexing="ij")
    side = unit(np.cross(CROWN, X))
    outward = np.cos(turn)[..., None] * side + np.sin(turn)[..., None] * np.cross(side, CROWN)
    rays = np.cos(tilt)[..., None] * CROWN + np.sin(tilt)[..., None] * outward
    shell = from_grid(rays, bound_to("head", tilt.size))
    rays = shell.points
    radii = _farthest_hits(from_centre(body, head.points)[head.faces], rays)
    scalp = rays * shell.smoothed(radii[:, None], 1)

    x, y, z = scalp.T
    inside = above_hairline(scalp)
    top = ramp(y, 0.035, 0.095)
    quiff = ramp(z, 0.01, 0.07) * bell(x + 0.012, 0.07) * top
    thickness = 0.004 + 0.004 * ramp(y, -0.03, 0.04) + 0.009 * top + 0.014 * quiff
    thickness += (0.001 + 0.006 * top) * _strands(scalp, 0.13)
    thickness = (thickness + 0.003) * ramp(inside, 0.0, 0.03 - 0.008 * top) - 0.003
    points = scalp + rays * shell.smoothed(thickness[:, None], 1) - from_centre(body, np.zeros(3))
    mesh = shell.moved(points).select(inside[shell.faces].max(axis=1) > 0.004)
    mesh = replace(mesh, weights=head.weights[KDTree(head.points).query(mesh.points)[1]])
    return Part("hair", simplified(mesh, 1700), partial(_paint, body), 1024, 0.6)


def _paint(body: Body, texels: Texels) -> Floats:
    return hair_colour(from_centre(body, texels.points()))


def _strands(offsets: Floats, width: float) -> Floats:
    """Noise in streaks about `width` radians wide, which leave the crown in a slight swirl."""
    rays = unit(offsets)
    height = rays @ CROWN
    outward = unit(rays - np.outer(height, CROWN))
    swirled = unit(
        outward + 0.3 * np.cross(outward, CROWN) * height[:, None] + 0.05 * noise(rays, 0.3)[:, None]
    )
    return noise(swirled * (1 + 4 * width * np.arccos(np.clip(height, -1, 1)))[:, None], width) * ramp(
        length(rays - CROWN), 0.0, 0.25
    )


def _farthest_hits(triangles: Floats, rays: Floats) -> Floats:
    """How far each ray from the origin goes before it leaves the last of `triangles`, (M, 3, 3)."""
    # A ray is a sum of a triangle's corners; it meets the triangle if none of the three terms is negative.
    inverses = np.linalg.pinv(triangles)
    radii = []
    for ray in rays:
        terms = ray @ inverses
        radii.append((1 / terms[(terms > -1e-9).all(axis=1)].sum(axis=1)).max(initial=0.05))
    return np.array(radii)
