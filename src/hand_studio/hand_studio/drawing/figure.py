"""One side's hand in a Panda3D scene, in any of the styles."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from panda3d import core as p3d

from avatar_retarget.loading.mesh import Mesh
from avatar_viz.rendering import graphics
from avatar_viz.rendering.materials import set_material_inputs
from hand_studio.drawing.look import PART_COLOURS, Look
from hand_studio.drawing.voxels import Voxels
from hand_studio.skin import PARTS, TRANSFORMS, Skin
from pose_core.arrays import Floats

_IDENTITY = TRANSFORMS
"""The index of one more transform, the identity."""


def _shader(name: str) -> p3d.Shader:
    return graphics.shader(
        str(Path(__file__).with_name(name)), "figure", BONES=_IDENTITY + 1, PARTS=len(PARTS)
    )


def _node(mesh: Mesh) -> p3d.NodePath:
    columns = {"vertex": mesh.positions, "normal": mesh.normals, "uv": mesh.uvs, "joints": mesh.joints}
    return graphics.geometry(
        mesh.triangles, colour=np.ones_like(mesh.positions), weights=mesh.weights, **columns
    )


def _by_part(skin: Skin) -> Mesh:
    """The mesh cut along the parts' borders, with each part on its own texel of a palette."""
    mesh = skin.mesh
    pairs, triangles = np.unique(mesh.triangles * len(PARTS) + skin.parts[:, None], return_inverse=True)
    vertices, parts = np.divmod(pairs, len(PARTS))
    return replace(
        mesh,
        **{name: getattr(mesh, name)[vertices] for name in ("positions", "normals", "joints", "weights")},
        uvs=np.outer(parts + 0.5, (1, 1)) / len(PARTS),
        triangles=triangles.reshape(-1, 3),
    )


class HandFigure:
    def __init__(self, skin: Skin) -> None:
        self._skin, self._size = skin, 1.0
        self._meshes = {False: skin.mesh, True: _by_part(skin)}
        self._nodes = {parts: _node(mesh) for parts, mesh in self._meshes.items()}
        assert skin.mesh.material.texture
        pixels = cv2.imdecode(np.frombuffer(skin.mesh.material.texture.data, np.uint8), cv2.IMREAD_COLOR)
        self._textures = {
            False: graphics.texture(np.asarray(pixels)[..., ::-1]),
            True: graphics.texture(PART_COLOURS[None]),
        }
        self._textures[False].minfilter = p3d.SamplerState.FT_linear_mipmap_nearest
        self._textures[True].minfilter = self._textures[True].magfilter = p3d.SamplerState.FT_nearest
        self._uniforms = p3d.PTA_LMatrix4f.empty_array(_IDENTITY + 1)
        self._transforms = np.asarray(memoryview(self._uniforms)).swapaxes(1, 2)
        self._transforms[:] = np.eye(4)

    def set_pose(self, transforms: Floats, size: float) -> None:
        self._transforms[:_IDENTITY], self._size = transforms, size

    def image(self, look: Look, line_width: float) -> p3d.NodePath:
        """Returns the node for a colour image. The caller must set its shader input `to_light`."""
        root = self._root("hand")
        root.set_texture(self._textures[look.parts])
        root.set_shader_inputs(tint=p3d.LVector3f(*look.tint), lit=float(look.lit), ink=p3d.LVector4f(0))
        surface = self._cubes(look.parts) if look.style == "voxels" else self._nodes[look.parts]
        if look.style in ("shaded", "voxels", "overlay", "hidden-line"):
            faces = surface.copy_to(root)
            if look.style in ("overlay", "hidden-line"):
                faces.set_depth_offset(-1)
            if look.style == "hidden-line":
                faces.set_shader_input("ink", p3d.LVector4f(*np.divide(look.background, 255), 1))
        if look.style not in ("shaded", "voxels"):
            lines = surface.copy_to(root)
            lines.set_two_sided(look.style in ("wireframe", "points"))
            mode = (
                p3d.RenderModeAttrib.M_point if look.style == "points" else p3d.RenderModeAttrib.M_wireframe
            )
            lines.set_render_mode(mode, 1.5 * line_width if look.style == "points" else 1)
            if look.style == "overlay" or sum(look.background) > 384:
                lines.set_shader_input("ink", (0.05, 0.04, 0.06, 0.5))
        return root

    def labels(self, look: Look) -> p3d.NodePath:
        """Returns the node for a depth image and a part mask."""
        root = self._root("labels")
        (self._cubes(True) if look.style == "voxels" else self._nodes[True]).copy_to(root)
        return root

    def _root(self, shader: str) -> p3d.NodePath:
        root = p3d.NodePath(shader)
        root.set_shader(_shader(shader))
        root.set_shader_input("world_from_mesh", self._uniforms)
        set_material_inputs(root, self._skin.mesh.material)
        return root

    @cached_property
    def _voxels(self) -> dict[bool, Voxels]:
        return {parts: Voxels(mesh) for parts, mesh in self._meshes.items()}

    def _cubes(self, parts: bool) -> p3d.NodePath:
        mesh = self._meshes[parts]
        vertices = mesh.moved(mesh.blend(self._transforms)).positions
        return _node(self._voxels[parts].mesh(vertices, self._size, _IDENTITY))
