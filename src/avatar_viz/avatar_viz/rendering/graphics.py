"""Panda3D's shaders, meshes and textures made from NumPy arrays."""

import re
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from panda3d import core as p3d

from pose_core.arrays import Bytes, Floats, Ints


@cache
def shader(name: str, vertex: str = "", **defines: int) -> p3d.Shader:
    """The program shaders/NAME.frag, with the vertex shader of the same name unless another is given.

    A name that is an absolute path stands for a shader of another package. Shaders may `#include "FILE"`.
    """
    header = "#version 150\n" + "".join(f"#define {key} {value}\n" for key, value in defines.items())
    files = f"{vertex or name}.vert", f"{name}.frag"
    return p3d.Shader.make(p3d.Shader.SL_GLSL, *(header + _source(file) for file in files))


def _source(file: str) -> str:
    text = (Path(__file__).parents[1] / "shaders" / file).read_text("utf-8")
    return re.sub(r'#include "(.+)"', lambda match: _source(match[1]), text)


def float_table(values: Floats, into: p3d.Texture | None = None) -> p3d.Texture:
    """Uploads rows of four numbers (..., 4), more than uniforms can hold, for a shader's `samplerBuffer`."""
    table = p3d.Texture() if into is None else into
    if into is None:
        table.setup_buffer_texture(
            values.size // 4, p3d.Texture.T_float, p3d.Texture.F_rgba32, p3d.Geom.UH_dynamic
        )
    table.set_ram_image(values.astype(np.float32, copy=False).tobytes())
    return table


def matrix(transform: Floats) -> p3d.LMatrix4f:
    """Converts a transform (4, 4) to Panda3D's, which multiplies row vectors."""
    return p3d.LMatrix4f(*transform.T.flat)


def geometry(triangles: Ints, **columns: Floats) -> p3d.NodePath:
    """Triangles (t, 3) over vertices whose attributes, each (v, k), a shader reads by these names."""
    layout = p3d.GeomVertexArrayFormat()
    for name, values in columns.items():
        contents = p3d.Geom.C_point if name == "vertex" else p3d.Geom.C_other
        layout.add_column(name, values.shape[1], p3d.Geom.NT_float32, contents)
    vertices = p3d.GeomVertexData("", p3d.GeomVertexFormat.register_format(layout), p3d.Geom.UH_static)
    vertices.modify_array_handle(0).copy_data_from(
        np.hstack([*columns.values()]).astype(np.float32).tobytes()
    )
    primitive = p3d.GeomTriangles(p3d.Geom.UH_static)
    primitive.set_index_type(p3d.Geom.NT_uint32)
    primitive.modify_vertices().modify_handle().copy_data_from(triangles.astype(np.uint32).tobytes())
    geom = p3d.Geom(vertices)
    geom.add_primitive(primitive)
    node = p3d.GeomNode("")
    node.add_geom(geom)
    return p3d.NodePath(node)


def square() -> p3d.NodePath:
    """From -1 to 1 in X and Y, seen from both sides, with its texture's first row at +Y."""
    corners = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    node = geometry(
        np.array([[0, 1, 2], [0, 2, 3]]), vertex=corners, texcoord=corners[:, :2] * (0.5, -0.5) + 0.5
    )
    node.set_two_sided(True)
    return node


def texture(pixels: Bytes, into: p3d.Texture | None = None) -> p3d.Texture:
    """Uploads RGB or RGBA (height, width, 3 or 4). The first row is at v = 0, as in glTF."""
    height, width = pixels.shape[:2]
    result = p3d.Texture() if into is None else into
    result.setup_2d_texture(width, height, p3d.Texture.T_unsigned_byte, p3d.Texture.F_rgba8)
    result.set_ram_image(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGRA).ravel())
    return result


def textured_quad(image: p3d.Texture) -> p3d.NodePath:
    """A `square` that shows the image, unlit."""
    node = square()
    node.set_shader(shader("flat"))
    node.set_texture(image)
    node.set_color(1, 1, 1, 1)
    return node
