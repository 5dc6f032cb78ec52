"""An avatar in a Panda3D scene, morphed and skinned by its shader."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from panda3d import core as p3d

from avatar_retarget.avatar import Avatar
from avatar_retarget.loading.mesh import Mesh
from avatar_retarget.secondary_motion import SecondaryMotion
from avatar_viz.rendering import graphics
from avatar_viz.rendering.capsules import RADII, capsule_ends
from avatar_viz.rendering.materials import set_material_inputs, with_material
from avatar_viz.rendering.mesh_decimation import decimated
from avatar_viz.rendering.shadow import Shadow
from pose_core.face import Face
from pose_core.humanoid import PARENTS
from pose_core.pose import Pose

COARSE = 0.032
"""The size of a coarse figure's details, as a share of the height of its hips."""

BONES = len(PARENTS)


@lru_cache(maxsize=32)
def _model(avatar: Avatar, coarse: bool, with_face: bool) -> p3d.NodePath:
    """The avatar's meshes and textures, which all its figures on all stages share. Each mesh is one child."""
    model = p3d.NodePath("avatar")
    for mesh in avatar.meshes:
        part = mesh if with_face else replace(mesh, morphs=None)
        part = decimated(part, COARSE * avatar.rest.translations[0, 2]) if coarse else part
        _make_part(avatar, part).reparent_to(model)
    return model


def _make_part(avatar: Avatar, mesh: Mesh) -> p3d.NodePath:
    secondary = avatar.joint_of_node[mesh.nodes] - len(avatar.nodes)
    columns = {"vertex": mesh.positions, "normal": mesh.normals, "uv": mesh.uvs, "colour": mesh.colours}
    columns |= {"joints": np.where(secondary < 0, mesh.joints, BONES + secondary), "weights": mesh.weights}
    defines = {"BONES": BONES} | ({"SECONDARY": 1} if (secondary >= 0).any() else {})
    if mesh.morphs:
        columns["morph_row"], defines["MORPHS"] = mesh.morphs.rows[:, None], 1
    geometry = graphics.geometry(mesh.triangles, **columns)
    return with_material(
        geometry, mesh.material, float(np.linalg.norm(avatar.world_from_file[:3, 0])), **defines
    )


class _Expressions:
    """Sets the morph targets and the materials of one copy of a model."""

    def __init__(self, avatar: Avatar, model: p3d.NodePath) -> None:
        self._rig, self._morphs, self._materials = avatar.face, [], []
        for mesh, part in zip(avatar.meshes, model.children, strict=True):
            if mesh.morphs:
                offsets = np.zeros((mesh.morphs.offsets.shape[1], 2, 4), np.float32)
                part.set_shader_input("morph_offsets", table := graphics.float_table(offsets))
                self._morphs.append((mesh.morphs, offsets, table))
            if changes := self._rig.factor_changes(mesh.material.index):
                self._materials.append(
                    (mesh.material.factors, changes, set_material_inputs(part, mesh.material))
                )

    def show(self, face: Face) -> None:
        weights = self._rig.weights(face.shapes)
        morph_weights = self._rig.morph_weights(weights)
        for morphs, offsets, table in self._morphs:
            offsets[..., :3] = morphs.mixed(morph_weights)
            graphics.float_table(offsets, table)
        for own, changes, shown in self._materials:
            shown[:] = own + sum(weights[channel] * change for channel, change in changes.items())


class Figure:
    """One person's avatar and its shadow."""

    def __init__(self, avatar: Avatar, parent: p3d.NodePath) -> None:
        self._avatar = avatar
        self.node = parent.attach_new_node("figure")
        shared = p3d.PTA_LMatrix4f.empty_array(BONES)
        self._transforms = np.asarray(memoryview(shared))[: len(avatar.rest.bones)].swapaxes(1, 2)
        self._skin = self.node.attach_new_node("skin")
        self._skin.set_shader_input("world_from_mesh", shared)
        self._secondary = SecondaryMotion(avatar) if avatar.secondary_nodes else None
        if self._secondary:
            self._joints = graphics.float_table(np.zeros((len(avatar.secondary_nodes), 3, 4)))
            self._skin.set_shader_input("secondary_joints", self._joints)
        self._form: tuple[bool, bool] | None = None
        self._scale = avatar.rest.translations[0, 2]
        self._shadow = Shadow(self.node, RADII * self._scale)

    def set_pose(self, pose: Pose, coarse: bool = False, now: float | None = None) -> None:
        """A `coarse` figure has far fewer triangles. Spring bones need the time, to swing."""
        if (form := (coarse, pose.face is not None)) != self._form:
            self._form = form
            self._skin.node().remove_all_children()
            self._expressions = _Expressions(self._avatar, _model(self._avatar, *form).copy_to(self._skin))
        self._transforms[:] = self._avatar.world_from_mesh(pose)
        if pose.face:
            self._expressions.show(pose.face)
        if self._secondary:
            graphics.float_table(self._secondary.world_from_mesh(pose, now)[:, :3], self._joints)
        self._shadow.cast(capsule_ends(pose, self._scale))
