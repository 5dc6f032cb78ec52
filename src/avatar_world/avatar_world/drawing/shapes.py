"""Procedural meshes of simple coloured shapes, and the node that draws them in sunlight."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from panda3d import core as p3d

from avatar_viz.rendering import graphics
from pose_core.arrays import Bytes, Floats, Ints
from pose_core.geometry import quaternions
from pose_core.model.skeleton import Vector

SHADERS = Path(__file__).parent.parent / "shaders"


@dataclass(frozen=True, eq=False)
class Shape:
    points: Floats
    """(v, 3)."""
    normals: Floats
    """(v, 3)."""
    uvs: Floats
    """(v, 2)."""
    colours: Floats
    """(v, 3) sRGB from 0 to 1."""
    triangles: Ints
    """(t, 3), anticlockwise from outside."""

    def at(self, place: Vector | Floats, scale: Vector | Floats | float = 1.0) -> "Shape":
        return replace(self, points=self.points * scale + place, normals=self.normals / scale)

    def turned(self, rotation: Floats) -> "Shape":
        turn = quaternions.to_matrix(rotation).T
        return replace(self, points=self.points @ turn, normals=self.normals @ turn)

    def faceted(self) -> "Shape":
        """With flat faces."""
        corners = self.triangles.ravel()
        a, b, c = self.points[self.triangles.T]
        normals = np.repeat(np.cross(b - a, c - a) + 1e-9, 3, 0)
        triangles = np.arange(len(corners)).reshape(-1, 3)
        return Shape(self.points[corners], normals, self.uvs[corners], self.colours[corners], triangles)


def sheet(points: Floats, colour: Vector | Floats) -> Shape:
    """A smooth surface through a grid (rows, columns, 3). Seen from outside, rows go up and columns right."""
    rows, columns = points.shape[:2]
    normals = np.cross(np.gradient(points, axis=1), np.gradient(points, axis=0)) + 1e-9
    uvs = np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(1, 0, rows)), -1)
    cells = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    triangles = cells + np.array([0, 1, columns + 1, 0, columns + 1, columns])
    colours = np.broadcast_to(colour, points.shape)
    return Shape(
        points.reshape(-1, 3),
        normals.reshape(-1, 3),
        uvs.reshape(-1, 2),
        colours.reshape(-1, 3),
        triangles.reshape(-1, 3),
    )


def panel(corner: Vector | Floats, right: Vector | Floats, up: Vector | Floats, colour: Vector) -> Shape:
    across, upwards = np.meshgrid((0, 1), (0, 1))
    return sheet(np.add(corner, across[..., None] * right + upwards[..., None] * up, dtype=float), colour)


def lathe(profile: Floats | list[tuple[float, float]], colour: Vector | Floats, sides: int = 12) -> Shape:
    """Returns a surface of revolution about Z, from pairs of radius and height, from the bottom up."""
    (radii, heights), angles = np.array(profile).T[..., None], np.linspace(0, 2 * np.pi, sides + 1)
    radii = radii + 1e-4  # so that the poles have normals
    return sheet(np.stack([radii * np.cos(angles), radii * np.sin(angles), heights + 0 * angles], -1), colour)


def pill(radius: float, half_length: float, colour: Vector, rings: int = 6) -> Shape:
    """A cylinder along Z with round ends, each of so many rings; with no length, a ball."""
    angles = np.linspace(0, np.pi / 2, rings)
    top = np.column_stack([radius * np.cos(angles), radius * np.sin(angles) + half_length])
    return lathe(np.vstack([top[::-1] * (1, -1), top if half_length else top[1:]]), colour, 3 * rings)


def rod(start: Vector | Floats, end: Vector | Floats, radius: float, colour: Vector) -> Shape:
    """Returns a capsule between two points. It must not point straight down."""
    span = np.subtract(end, start, dtype=float)
    shape = pill(radius, float(np.linalg.norm(span)) / 2, colour, 3)
    return shape.turned(quaternions.between(np.array([0, 0, 1.0]), span)).at(start + span / 2)


def box(half_sizes: Vector, colour: Vector) -> Shape:
    axes = [(np.roll((0, sign, 0), axis), np.roll((0, 0, 1), axis)) for axis in range(3) for sign in (1, -1)]
    faces = [panel(np.cross(right, up) - right - up, 2 * right, 2 * up, colour) for right, up in axes]
    return joined(faces).at((0, 0, 0), half_sizes)


def joined(shapes: list[Shape]) -> Shape:
    firsts = np.cumsum([0, *(len(shape.points) for shape in shapes)])
    points, normals, uvs, colours = (
        np.concatenate([getattr(shape, name) for shape in shapes])
        for name in ("points", "normals", "uvs", "colours")
    )
    triangles = np.concatenate(
        [shape.triangles + first for shape, first in zip(shapes, firsts, strict=False)]
    )
    return Shape(points, normals, uvs, colours, triangles)


def node(shape: Shape, pixels: Bytes | None = None, lit: bool = True) -> p3d.NodePath:
    """`pixels` are a texture, RGB or RGBA."""
    result = graphics.geometry(
        shape.triangles, vertex=shape.points, normal=shape.normals, uv=shape.uvs, colour=shape.colours
    )
    result.set_shader(graphics.shader(str(SHADERS / "solid"), TEXTURED=int(pixels is not None), LIT=int(lit)))
    if pixels is not None:
        texture = graphics.texture(pixels)
        texture.minfilter = p3d.SamplerState.FT_linear_mipmap_nearest
        result.set_texture(texture)
    return result
