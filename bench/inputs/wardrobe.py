"""Seeded variety for renders: bodies, clothes and cluttered rooms."""

from dataclasses import replace

import cv2
import numpy as np

from avatar_retarget.avatar import Avatar
from avatar_retarget.loading.mesh import Mesh
from avatar_viz.simulation.placard import Placard
from pose_core.arrays import Floats, Ints
from pose_core.cameras.camera import Camera
from pose_core.humanoid import parent_indices

_TRUNK = ("hips", "spine", "chest", "upperChest", "Shoulder")


def _bones(avatar: Avatar, *endings: str) -> Ints:
    return np.flatnonzero([bone.endswith(endings) for bone in avatar.rest.bones])


def reshaped(avatar: Avatar, random: np.random.Generator) -> Avatar:
    """With another size and girth, and other lengths of trunk, arms and legs."""
    size, girth = random.uniform(0.88, 1.08), random.uniform(0.9, 1.25)
    stretch = np.full((len(avatar.rest.bones), 3), size)
    for endings, along in ((_TRUNK, 2), (("Arm",), 1), (("Leg",), 2)):
        factors = np.full(3, girth) ** (1, 0.5, 1)
        factors[along] = random.uniform(0.94, 1.06)
        stretch[_bones(avatar, *endings)] *= factors
    stretch[_bones(avatar, "Foot", "Toes")] = 1  # the soles stay where retargeting expects them
    rest = replace(
        avatar.rest, translations=avatar.rest.translations * stretch[list(parent_indices(avatar.rest.bones))]
    )
    translations = rest.translations.copy()
    translations[0, 2] += avatar.rest.position("leftFoot")[2] - rest.position("leftFoot")[2]
    bone_from_mesh = avatar.bone_from_mesh.copy()
    bone_from_mesh[:, :3] *= stretch[..., None]
    return replace(avatar, rest=replace(rest, translations=translations), bone_from_mesh=bone_from_mesh)


def dressed(avatar: Avatar, random: np.random.Generator) -> Avatar:
    """In a top and trousers of other colours and lengths, plain or striped, tight or loose."""
    top = _bones(avatar, *_TRUNK[1:], "UpperArm", *(["LowerArm"] * random.integers(2)))
    trousers = _bones(avatar, "hips", "UpperLeg", *(["LowerLeg"] * (random.random() < 0.7)))
    meshes = avatar.meshes
    for bones in (top, trousers):
        tints = random.uniform(0.25, 1.5, (2, 1)) ** 2.2 * random.uniform(0.35, 1.3, (2, 3))
        stripes, slack = random.choice([0, 0, 40, 70]), random.uniform(0, 0.014)
        meshes = tuple(_clothed(mesh, bones, tints, stripes, slack) for mesh in meshes)
    return replace(avatar, meshes=meshes)


def _clothed(mesh: Mesh, bones: Ints, tints: Floats, stripes: float, slack: float) -> Mesh:
    cover = (mesh.weights * np.isin(mesh.joints, bones)).sum(1, keepdims=True)
    tint = tints[(np.sin(stripes * mesh.positions[:, 2]) > 0).astype(int)]
    return replace(
        mesh,
        colours=mesh.colours * np.where(cover > 0.5, tint, 1),
        positions=mesh.positions + slack * cover * mesh.normals,
    )


def clutter(camera: Camera, random: np.random.Generator, beyond: float = 2.5) -> Placard:
    """A wall of boxes, discs and rods, so many metres `beyond` the origin as the camera sees it."""
    image = cv2.resize(
        random.integers(60, 230, (2, 4, 3), np.uint8), (1200, 400), interpolation=cv2.INTER_CUBIC
    )
    for kind in random.integers(3, size=260):
        colour = (random.uniform(20, 235) + random.normal(0, 30, 3)).clip(0, 255).tolist()
        start = random.integers((1200, 400))
        end = start + random.integers(-70, 70, 2)
        if kind == 0:
            cv2.rectangle(image, start.tolist(), end.tolist(), colour, cv2.FILLED)
        elif kind == 1:
            cv2.circle(image, start.tolist(), int(random.integers(3, 20)), colour, cv2.FILLED, cv2.LINE_AA)
        else:
            cv2.line(image, start.tolist(), end.tolist(), colour, int(random.integers(1, 9)), cv2.LINE_AA)
    x, y = camera.position[:2] / np.hypot(*camera.position[:2])
    world_from_wall = np.array([(-y, 0, x, -beyond * x), (x, 0, y, -beyond * y), (0, 1, 0, 2), (0, 0, 0, 1)])
    return Placard(image, world_from_wall, (12, 4))
