"""Maps humanoid bones to an avatar's nodes: by VRM's table, by the nodes' names, and by a map file."""

import os
import re
import unicodedata
from pathlib import Path

from avatar_retarget.loading.bone_names import find_bones
from avatar_retarget.loading.gltf import Gltf
from pose_core.errors import PoseError
from pose_core.humanoid import LIMBS, PARENTS, SIDES
from pose_core.io.suggestions import find
from pose_core.io.yaml_file import read_yaml

_LIMBS = (*LIMBS["arm"], *LIMBS["leg"])
REQUIRED_BONES = ("hips", "spine", "head", *(side + part for side in SIDES for part in _LIMBS))
_REQUIRED_NODES = [bone for bone in REQUIRED_BONES if not bone.endswith("Hand")]
"""Those that the file itself must have. `load_avatar` adds missing hands."""

_OLD_THUMBS = {"ThumbProximal": "ThumbMetacarpal", "ThumbIntermediate": "ThumbProximal"}
_BY_LETTERS = {bone.lower(): bone for bone in PARENTS}


def bone_nodes(gltf: Gltf) -> dict[str, int]:
    """Returns the node of each humanoid bone, parents first."""
    # A skinned mesh may be called Head, but is no bone.
    names = ["" if "skin" in node else _plain(str(node.get("name", ""))) for node in gltf.nodes]
    map_name = _map_name(gltf.path)
    mapped = _read_map(gltf, map_name, names)
    found = vrm_table(gltf) or _by_names(gltf, names, mapped)
    merged = {bone: node for bone, node in found.items() if node not in mapped.values()} | mapped
    nodes = {bone: node for bone in PARENTS if (node := merged.get(bone)) is not None}
    if missing := [bone for bone in _REQUIRED_NODES if bone not in nodes]:
        if len(missing) > 1 and any("spine" in name.lower() for name in names):
            missing = [bone for bone in missing if bone != "spine"]  # it follows from the limbs
        raise PoseError(
            f"{gltf.path} is no humanoid that POSE knows: found no {', '.join(missing)}. If it has these "
            f"bones, name them in {map_name} beside it, in lines such as `{missing[0]}: Bone.001`."
        )
    if len(set(nodes.values()) & set(range(len(names)))) < len(nodes):
        raise ValueError("its table of bones names a node twice, or one that is not there")
    return nodes


def _map_name(avatar: Path) -> str:
    """Returns the name of the map file beside the avatar. If there is none, it is the name to suggest."""
    names = [f"{start}.bones.{end}" for start in (avatar.stem, avatar.name) for end in ("yaml", "yml")]
    return next((name for name in names if os.path.lexists(avatar.with_name(name))), names[0])


def _plain(name: str) -> str:
    """Unicode normalisation, so that names which look the same are equal."""
    return unicodedata.normalize("NFKC", name[:200]).strip()


def vrm_table(gltf: Gltf) -> dict[str, int]:
    """The node of each bone that a VRM lists, by VRM 1.0's names."""
    extensions = gltf.document.get("extensions", {})
    if "VRMC_vrm" in extensions:
        return {
            bone: entry["node"] for bone, entry in extensions["VRMC_vrm"]["humanoid"]["humanBones"].items()
        }
    entries = extensions.get("VRM", {}).get("humanoid", {}).get("humanBones", ())
    renamed = {side + old: side + new for side in SIDES for old, new in _OLD_THUMBS.items()}
    return {renamed.get(e["bone"], e["bone"]): e["node"] for e in entries if e.get("node", -1) >= 0}


def _by_names(gltf: Gltf, names: list[str], mapped: dict[str, int | None]) -> dict[str, int]:
    """Mapped nodes count as well named, so that the bones between them are found too."""
    renamed = {node: bone for bone, node in mapped.items()}
    names = [renamed.get(node, name) for node, name in enumerate(names)]
    parents = [gltf.parents.get(node, -1) for node in range(len(names))]
    if set(names) >= set(REQUIRED_BONES) and not mapped:
        return {bone: names.index(bone) for bone in PARENTS if bone in names}
    return find_bones(names, parents, _REQUIRED_NODES)


def _read_map(gltf: Gltf, map_name: str, names: list[str]) -> dict[str, int | None]:
    """The map file's bones, with None for one that it leaves out on purpose."""
    path = gltf.path.with_name(map_name)
    if not os.path.lexists(path):
        return {}
    if not gltf.limits.beside(map_name):
        raise PoseError(f"{path} is no file in the avatar's folder. Put the bone map itself there.")
    lines = read_yaml(path, "bone map") or {}
    if not isinstance(lines, dict) or not all(isinstance(name, str) for name in lines.values()):
        raise PoseError(f"{path} must hold one line a bone, such as `leftHand: Bone.001`.")
    mapped: dict[str, int | None] = {}
    for key, name in lines.items():
        bone = _BY_LETTERS.get(re.sub(r"[\s_-]", "", key).lower()) or str(key)
        try:
            find(bone, PARENTS, "bone", "A humanoid")
            node = find(_plain(name), names, "node", gltf.path.name) if _plain(name) else None
            if bone in mapped or (node is not None and node in mapped.values()):
                raise PoseError(f"{bone if bone in mapped else name} is given twice. Keep one.")
            if node is not None and names.count(names[node]) > 1:
                raise PoseError(f"several nodes are called {name}. Rename one of them.")
        except PoseError as error:
            raise PoseError(f"In the bone map {path}: {error}") from None
        mapped[bone] = node
    return mapped
