"""An avatar in a Panda3D scene, skinned by its shader."""

from functools import lru_cache

import cv2
import numpy as np
from panda3d import core as p3d

from avatar_retarget.avatar import Avatar
from avatar_retarget.loading.material import CLAMP, MIRROR, Texture
from avatar_retarget.loading.mesh import Mesh
from avatar_viz.rendering import graphics
from avatar_viz.rendering.capsules import RADII, capsule_ends
from avatar_viz.rendering.mesh_decimation import decimated
from avatar_viz.rendering.shadow import Shadow
from pose_core.errors import PoseError
from pose_core.humanoid import PARENTS
from pose_core.pose import Pose

COARSE = 0.032
"""The size of a coarse figure's details, as a share of the height of its hips."""

_WRAPS = {CLAMP: p3d.SamplerState.WM_clamp, MIRROR: p3d.SamplerState.WM_mirror}


@lru_cache(maxsize=20)
def _model(avatar: Avatar, coarse: bool) -> p3d.NodePath:
    """The avatar's meshes and textures, which all its figures on all stages share."""
    model = p3d.NodePath("avatar")
    for mesh in avatar.meshes:
        part = decimated(mesh, COARSE * avatar.rest.translations[0, 2]) if coarse else mesh
        _make_part(part).reparent_to(model)
    return model


def _make_part(mesh: Mesh) -> p3d.NodePath:
    material = mesh.material
    part = graphics.geometry(
        mesh.triangles,
        vertex=mesh.positions,
        normal=mesh.normals,
        uv=mesh.uvs,
        colour=mesh.colours * material.colour[:3],
        joints=mesh.joints,
        weights=mesh.weights,
    )
    part.set_shader(graphics.shader("figure", BONES=len(PARENTS), HOLES=int(material.cutoff > 0)))
    part.set_shader_input("material", (material.roughness, material.colour[3], material.cutoff))
    if material.two_sided:
        part.set_two_sided(True)
    if material.texture:
        part.set_texture(_make_texture(material.texture))
    return part


@lru_cache(maxsize=64)
def _make_texture(source: Texture) -> p3d.Texture:
    pixels = cv2.imdecode(np.frombuffer(source.data, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise PoseError("A texture of the avatar is damaged. Export it again, with PNG or JPEG textures.")
    pixels = cv2.convertScaleAbs(pixels, alpha=1 / 257) if pixels.dtype == np.uint16 else pixels
    texture = graphics.texture(
        cv2.cvtColor(pixels, cv2.COLOR_BGR2RGBA if pixels.ndim == 3 else cv2.COLOR_GRAY2RGBA)
    )
    texture.minfilter = p3d.SamplerState.FT_linear_mipmap_nearest
    texture.wrap_u, texture.wrap_v = (_WRAPS.get(mode, p3d.SamplerState.WM_repeat) for mode in source.wrap)
    if source.blocky:
        texture.magfilter = p3d.SamplerState.FT_nearest
    return texture


class Figure:
    """One person's avatar and its shadow."""

    def __init__(self, avatar: Avatar, parent: p3d.NodePath) -> None:
        self._avatar = avatar
        self.node = parent.attach_new_node("figure")
        shared = p3d.PTA_LMatrix4f.empty_array(len(PARENTS))
        self._transforms = np.asarray(memoryview(shared))[: len(avatar.rest.bones)].swapaxes(1, 2)
        self._skin = self.node.attach_new_node("skin")
        self._skin.set_shader_input("world_from_mesh", shared)
        self._coarse: bool | None = None
        self._scale = avatar.rest.translations[0, 2]
        self._shadow = Shadow(self.node, RADII * self._scale)

    def set_pose(self, pose: Pose, coarse: bool = False) -> None:
        """A `coarse` figure has about a quarter of the triangles."""
        if coarse != self._coarse:
            self._coarse = coarse
            self._skin.node().remove_all_children()
            _model(self._avatar, coarse).copy_to(self._skin)
        self._transforms[:] = self._avatar.world_from_mesh(pose)
        self._shadow.cast(capsule_ends(pose, self._scale))
