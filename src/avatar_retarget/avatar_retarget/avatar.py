"""Loads a skinned humanoid from a glTF or VRM file, in POSE's axes and with POSE's bones."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from avatar_retarget.face.face_rig import FaceRig, morph_targets
from avatar_retarget.ik.body_geometry import BodyGeometry, Skin, measure_geometry, sole_level
from avatar_retarget.loading.bone_map import bone_nodes
from avatar_retarget.loading.expressions import read_expressions
from avatar_retarget.loading.face import read_face
from avatar_retarget.loading.gltf import DAMAGE, Gltf
from avatar_retarget.loading.material import Materials
from avatar_retarget.loading.mesh import Mesh, read_meshes
from avatar_retarget.loading.rest_pose import world_from_scene
from avatar_retarget.loading.spring_bones import Spring, read_springs
from pose_core.arrays import Floats, Ints
from pose_core.errors import PoseError
from pose_core.geometry.vectors import rigid, unit
from pose_core.humanoid import PARENTS, SIDES, parent_indices
from pose_core.io.files import as_path
from pose_core.pose import Pose

log = logging.getLogger(__name__)

DEFAULT_AVATAR = Path(__file__).parent / "assets" / "default.glb"


@dataclass(frozen=True, eq=False)
class Avatar:
    rest: Pose
    """The T-pose, with its soles on the floor."""
    geometry: BodyGeometry
    """The size and shape of its skin around those bones, for retargeting."""
    meshes: tuple[Mesh, ...]
    """As they were modelled, which need not be in the T-pose. Their joints index `rest.bones`."""
    bone_from_mesh: Floats
    """(n, 4, 4)."""
    gltf: Gltf
    """Its file, on which exports put their animation."""
    nodes: dict[str, int]
    """Each bone's node in that file."""
    world_from_node: Floats
    """(nodes, 4, 4) the file's nodes, standing as `rest` does."""
    world_from_file: Floats
    """(4, 4) brings the file to metres, turns it to face forward and stands it on the floor."""
    face: FaceRig
    springs: tuple[Spring, ...]

    @cached_property
    def secondary_nodes(self) -> list[int]:
        """The eyes and the spring bones, parents first. `SecondaryMotion` moves them."""
        moving = {*self.face.look_at.eyes, *(spring.node for spring in self.springs)}
        return sorted(moving, key=lambda node: (len(self.gltf.ancestors(node)), node))

    @cached_property
    def joint_of_node(self) -> Ints:
        """(nodes,) the joint that carries each node, counting the bones and then the `secondary_nodes`."""
        return _carriers(self.gltf, [*self.nodes.values(), *self.secondary_nodes])

    def on_own_bones(self, pose: Pose) -> Pose:
        """The pose with this avatar's bones. Those that it lacks stay at rest on their parents."""
        rest = self.rest
        if pose.bones != rest.bones:
            ours = [index for index, bone in enumerate(rest.bones) if bone in pose.bones]
            theirs = [pose.bones.index(rest.bones[index]) for index in ours]
            translations, rotations = rest.translations.copy(), rest.rotations.copy()
            translations[0], rotations[ours] = pose.translations[0], pose.rotations[theirs]
            pose = replace(rest, translations=translations, rotations=rotations)
        return pose

    def world_from_mesh(self, pose: Pose) -> Floats:
        """Returns the bones' skinning matrices (n, 4, 4)."""
        return self.on_own_bones(pose).world_from_bone @ self.bone_from_mesh

    def surface(self, pose: Pose) -> Floats:
        """Linear blend skinning on the CPU, for measurements. Returns all vertices (v, 3) in the world."""
        transforms, meshes = self.world_from_mesh(pose), self.meshes
        if pose.face:
            weights = self.face.morph_weights(self.face.weights(pose.face.shapes))
            meshes = tuple(mesh.morphed(weights) for mesh in meshes)
        return np.concatenate([mesh.placed(mesh.blend(transforms)) for mesh in meshes])


def load_avatar(path: Path | str | None = None) -> Avatar:
    """Read a humanoid glTF, GLB or VRM (docs/avatars-and-files.md); with no path, POSE's own."""
    try:
        with np.errstate(divide="raise", over="raise", invalid="raise"):
            avatar = _assemble(Gltf(as_path(path or DEFAULT_AVATAR)))
    except OSError as error:
        raise PoseError(f"Cannot read the avatar {path}: {error.strerror}. Check its path.") from None
    except DAMAGE as error:
        raise PoseError(f"{path} is no whole glTF or GLB file ({error!s:.200}). Export it again.") from None
    if broken := avatar.gltf.broken:
        parts, cause = ", ".join(broken), next(iter(broken.values()))
        log.warning("%s is damaged, and is shown without %s (%.200s). Export it again.", path, parts, cause)
    return avatar


class _Part(NamedTuple):
    mesh: Mesh
    joints: list[int]
    """The node of each of the mesh's joints."""
    binds: Floats
    """(j, 4, 4) where each of them puts the mesh: first in the file's scene, and later in the T-pose."""
    skinned: bool


def _assemble(gltf: Gltf) -> Avatar:
    nodes = bone_nodes(gltf)
    materials = Materials(gltf)
    expressions = read_expressions(gltf, materials)
    parts = list(_parts(gltf, materials, morph_targets(expressions)))
    if not parts:
        raise PoseError(f"{gltf.path} holds a skeleton but no triangles. Export it with its meshes.")
    nodes = _with_hands(gltf, nodes, parts)
    bones, own = tuple(nodes), list(nodes.values())
    carriers = _carriers(gltf, own)
    try:
        standing = world_from_scene(bones, gltf.scene_from_node[own, :3, 3])
    except PoseError as error:
        raise PoseError(f"Cannot use {gltf.path}: {error}") from None
    world_from_node = standing[carriers] @ gltf.scene_from_node
    parts = [part._replace(binds=standing[carriers[part.joints]] @ part.binds) for part in parts]

    # Joints that are no humanoid bones hand their vertices to the bone that carries them.
    world_from_mesh, meshes, skins = _bind_pose(parts, bones, own), [], []
    places = world_from_node[own, :3, 3]
    firm = own + [child for child, parent in gltf.parents.items() if parent in own]
    for mesh, joints, binds, _ in parts:
        on_bones, placing = replace(mesh, joints=carriers[mesh.nodes]), mesh.blend(binds)
        meshes.append(on_bones.moved(np.linalg.solve(on_bones.blend(world_from_mesh), placing)))
        loose = ~np.isin(joints, firm)[mesh.strongest()]
        levers = np.einsum("vkij,vj->vki", world_from_mesh[on_bones.joints, :, :3], meshes[-1].positions)
        levers += (world_from_mesh[:, :, 3] - np.pad(places, ((0, 0), (0, 1))))[on_bones.joints]
        levers *= mesh.weights[..., None]
        skins.append(
            Skin(mesh.placed(placing), on_bones.strongest(), loose, mesh.triangles, on_bones.joints, levers)
        )
    if not all(np.isfinite(mesh.positions).all() for mesh in meshes):
        raise ValueError("some of its numbers are not finite")

    world_from_mesh[:, :3, 3] -= places
    translations = places - places[list(parent_indices(bones))]
    translations[0] = 0, 0, -sole_level(bones, places, skins, standing[0, 2, 3])
    world_from_node[:, :3, 3] += translations[0]
    world_from_file = rigid(np.eye(3), translations[0]) @ standing[0]
    rest = Pose.t_pose(bones, translations)
    geometry = measure_geometry(rest, [skin._replace(points=skin.points + translations[0]) for skin in skins])
    face = read_face(gltf, nodes["head"], expressions, meshes)
    posed = {node for bone in (*own, *face.look_at.eyes) for node in (bone, *gltf.ancestors(bone))}
    springs = tuple(read_springs(gltf, world_from_node, world_from_file, posed))
    return Avatar(
        rest,
        geometry,
        tuple(meshes),
        world_from_mesh,
        gltf,
        nodes,
        world_from_node,
        world_from_file,
        face,
        springs,
    )


def _with_hands(gltf: Gltf, nodes: dict[str, int], parts: list[_Part]) -> dict[str, int]:
    """Gives an arm that ends at its forearm a hand bone, which moves no vertex, at the likely wrist."""
    for side in (side for side in SIDES if f"{side}Hand" not in nodes):
        forearm, own = nodes[f"{side}LowerArm"], list(nodes.values())
        shoulder, elbow = gltf.scene_from_node[[nodes[f"{side}UpperArm"], forearm], :3, 3]
        is_carried = _carriers(gltf, own) == own.index(forearm)
        skin = [m.placed(m.blend(binds))[is_carried[joints][m.strongest()]] for m, joints, binds, _ in parts]
        points = np.concatenate(skin) - elbow
        points = points if len(points) else (elbow - shoulder)[None]
        direction = unit(points.mean(0))
        # The skin may end at the wrist, or go on as a hand. A forearm is about 0.9 upper arms long.
        length = min((points @ direction).max(), 0.9 * np.linalg.norm(elbow - shoulder))
        nodes = nodes | {f"{side}Hand": gltf.add_node(f"{side}Hand", forearm, elbow + length * direction)}
    return {bone: nodes[bone] for bone in PARENTS if bone in nodes}


def _carriers(gltf: Gltf, own: list[int]) -> Ints:
    """For each node, the index of the nearest bone at or above it; the hips where there is none."""
    carriers = np.zeros(len(gltf.nodes), int)
    carriers[own] = range(len(own))
    for child, parent in gltf.parents.items():
        if child not in own:
            carriers[child] = carriers[parent]
    return carriers


def _parts(gltf: Gltf, materials: Materials, targets: list[tuple[int, int]]) -> Iterator[_Part]:
    for index in gltf.shown():
        if "mesh" in (node := gltf.nodes[index]):
            skin = gltf.document["skins"][node["skin"]] if "skin" in node else {}
            joints = skin.get("joints", [index])
            gltf.limits.spend(16 * len(joints), "numbers")
            binds = gltf.scene_from_node[joints]
            if "inverseBindMatrices" in skin:
                inverses = gltf.accessor(skin["inverseBindMatrices"])[: len(joints)]
                binds = binds @ inverses.reshape(-1, 4, 4).swapaxes(1, 2)
            own = {target: place for place, (holder, target) in enumerate(targets) if holder == index}
            for mesh in read_meshes(gltf, index, joints, materials, own):
                yield _Part(mesh, joints, binds, bool(skin))


def _bind_pose(parts: list[_Part], bones: tuple[str, ...], own: list[int]) -> Floats:
    """Returns the transforms (n, 4, 4) from the main skin's bind pose to the T-pose.

    Keeping the meshes in that pose spares the shoulders a second, lossy bending.
    """
    main = max(parts, key=lambda part: (part.skinned, len(set(own) & set(part.joints))))
    bound = dict(zip(main.joints, main.binds, strict=True)) if main.skinned else {}
    transforms = np.tile(next((bound[node] for node in own if node in bound), np.eye(4)), (len(own), 1, 1))
    for index, (node, parent) in enumerate(zip(own, parent_indices(bones), strict=True)):
        transforms[index] = bound.get(node, transforms[parent])
    return transforms
