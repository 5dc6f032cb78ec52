"""Retargeting onto other figures, measured on their skins: planted feet, hands that meet, and its cost."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

import pose_app
from avatar_retarget.avatar import Avatar, load_avatar
from avatar_retarget.ik.body_geometry import TRUNK
from avatar_retarget.motion_files.bvh_reader import read_bvh
from avatar_retarget.retargeter import Retargeter
from avatar_viz import moves
from bench.harness import DATA, need, print_table
from bench.inputs.gestures import MEETING, TOUCHING, gesture
from pose_core.arrays import Flags, Floats
from pose_core.humanoid import FINGERS, SIDES
from pose_core.pose import Pose, Poses


def with_legs(avatar: Avatar, factor: float) -> Avatar:
    """Thighs and shanks so many times as long."""
    translations = avatar.rest.translations.copy()
    translations[[bone.endswith(("LowerLeg", "Foot")) for bone in avatar.rest.bones]] *= factor
    ankle = replace(avatar.rest, translations=translations.copy()).position("leftFoot")
    translations[0, 2] += avatar.rest.position("leftFoot")[2] - ankle[2]
    return replace(avatar, rest=replace(avatar.rest, translations=translations))


def follow(avatar: Avatar, take: Sequence[Poses]) -> list[Pose]:
    retarget = Retargeter(avatar.rest, avatar.geometry)
    return [retarget(bodies).people[0] for bodies in take]


def flesh(avatar: Avatar, *starts: str) -> Flags:
    """Which vertices of `Avatar.surface` belong to the bones whose names start so."""
    chosen = np.array([bone.startswith(starts) for bone in avatar.rest.bones])
    return np.concatenate([chosen[mesh.strongest()] for mesh in avatar.meshes])


def footing(avatar: Avatar, take: Sequence[Poses], stance: Flags) -> tuple[Floats, float]:
    """A foot's speed along the floor in each frame of `stance` (frames, 2), and the deepest sinking.

    A foot that rolls has a part that stands still, so its speed is that of the slowest vertex of its sole.
    """
    poses, seconds = follow(avatar, take), np.diff([bodies.stamp for bodies in take])
    transforms = np.array([avatar.world_from_mesh(pose) for pose in poses])
    at_rest, speeds, lowest = avatar.surface(avatar.rest), [], 0.0
    points, joints, weights = (
        np.concatenate([getattr(mesh, name) for mesh in avatar.meshes])
        for name in ("positions", "joints", "weights")
    )
    for side, down in zip(SIDES, stance.T, strict=True):
        sole = flesh(avatar, f"{side}Foot", f"{side}Toes") & (at_rest[:, 2] < 0.02)
        ones = np.column_stack([points[sole], np.ones(sole.sum())])
        paths = np.array(
            [np.einsum("vk,vkij,vj->vi", weights[sole], each[joints[sole], :3], ones) for each in transforms]
        )
        slides = np.linalg.norm(np.diff(paths[..., :2], axis=0), axis=2).min(1) / seconds
        speeds.append(slides[down[1:] & down[:-1]])
        lowest = min(lowest, paths[..., 2].min())
    return np.concatenate(speeds), -lowest


def handling(avatar: Avatar, pose: Pose) -> tuple[float, float]:
    """The gap between the skins of the hands, and how deep the deepest vertex of one is in torso or head."""
    surface, trunk = avatar.surface(pose), flesh(avatar, *TRUNK)
    left, right = (surface[flesh(avatar, *(side + part for part in ("Hand", *FINGERS)))] for side in SIDES)
    firsts = np.cumsum([0, *(len(mesh.positions) for mesh in avatar.meshes)])
    triangles = np.concatenate(
        [mesh.triangles + first for mesh, first in zip(avatar.meshes, firsts, strict=False)]
    )
    # Arms and legs close the trunk's openings, but a hand that is in one of them does not count.
    walls = surface[triangles[trunk[triangles].any(1)]]
    hands = np.vstack([side[:: len(side) // 60 + 1] for side in (left, right)])
    inside = [point for point in hands if _winding(walls - point) > 0.6]
    marks = np.vstack([surface[trunk], walls.mean(1)])
    return KDTree(left).query(right)[0].min(), KDTree(marks).query(inside)[0].max() if inside else 0.0


def _winding(triangles: Floats) -> float:
    """About 1 if triangles (t, 3, 3) enclose the origin, and 0 if not, even if they leave holes."""
    a, b, c = (triangles / np.linalg.norm(triangles, axis=2, keepdims=True)).swapaxes(0, 1)
    return np.arctan2((a * np.cross(b, c)).sum(1), 1 + (a * b + b * c + c * a).sum(1)).sum() / (2 * np.pi)


def timed(poses: Sequence[Pose], rate: float = 30) -> list[Poses]:
    return [Poses(index / rate, (pose,)) for index, pose in enumerate(poses)]


def marked(take: Sequence[Poses]) -> Flags:
    """(frames, 2) when each foot is said to be planted."""
    people = [bodies.people[0] for bodies in take]
    return np.array([[pose.planted[pose.bones.index(f"{side}Foot")] for side in SIDES] for pose in people])


def true_stance(reference: Path, take: Sequence[Poses]) -> Flags:
    """(frames, 2) when each ankle moves under 0.25 m/s in a laboratory's recording of the take."""
    table, stamps = np.genfromtxt(reference, delimiter=",", names=True), [bodies.stamp for bodies in take]
    ankles = np.array([[table[f"{side}_ankle_{axis}"] for axis in "xyz"] for side in SIDES])
    speeds = np.linalg.norm(np.gradient(ankles, table["time"], axis=2), axis=1)
    return np.array([np.interp(stamps, table["time"], speed) < 0.25 for speed in speeds]).T


def takes(rest: Pose) -> Iterator[tuple[str, list[Poses]]]:
    walk = moves.walk(rest, 3)
    yield "scripted walk", timed([walk.pose_at(t) for t in np.arange(0, walk.duration, 1 / 30)])
    yield "CMU walk 12_01", list(read_bvh(DATA / "bvh" / "cmu_12_01_walk.bvh").poses())[4::4]
    for name in ("walk", "squat"):
        tracked: list[Poses] = []
        pose_app.track(DATA / "opencap" / name / "video.mp4", on_poses=tracked.append)
        yield f"opencap {name}", [bodies for bodies in tracked if bodies.people]


def milliseconds(avatar: Avatar, take: Sequence[Poses]) -> float:
    retarget = Retargeter(avatar.rest, avatar.geometry)
    fresh = [Poses(bodies.stamp, (replace(bodies.people[0]),)) for bodies in take]  # nothing cached
    began = time.process_time()
    for bodies in fresh:
        retarget(bodies)
    return 1000 * (time.process_time() - began) / len(take)


def foot_rows(avatar: Avatar) -> Iterator[list[str]]:
    for name, take in takes(avatar.rest):
        reference = DATA / "opencap" / name.split()[1] / "reference.csv"
        stance = true_stance(reference, take) if name.startswith("opencap") else marked(take)
        for legs in (0.7, 1.3):
            speeds, sunk = footing(figure := with_legs(avatar, legs), take, stance)
            numbers = 100 * speeds.mean(), 100 * np.median(speeds), 100 * speeds.max(), 1000 * sunk
            yield [name, f"{legs}", *(f"{n:.1f}" for n in numbers), f"{milliseconds(figure, take):.2f}"]


def hand_rows(avatars: dict[str, Avatar]) -> Iterator[list[str]]:
    for name in MEETING | TOUCHING:
        take = timed(gesture(name))
        results = (handling(avatar, follow(avatar, take)[-1]) for avatar in avatars.values())
        cells = [
            f"{1000 * depth:.0f}" + f", gap {1000 * gap:.0f}" * (name in MEETING) for gap, depth in results
        ]
        yield [name, *cells, f"{milliseconds(avatars['default'], take[-1:] * 50):.2f}"]


def main() -> None:
    need(DATA)
    avatars = {"default": load_avatar()}
    header = ["take", "legs", "slide cm/s", "median", "worst frame", "sinking mm", "ms a frame"]
    print_table("Planted feet", header, foot_rows(avatars["default"]))
    for name in (
        "CesiumMan.glb",
        "Godette_vrm_v4.vrm",
        "mesh2motion_human_male.glb",
        "valid_AIAN_F_1_Casual.glb",
    ):
        avatars[name.split("_")[0].removesuffix(".glb")] = load_avatar(DATA / "avatars" / name)
    print_table("Hands: mm inside torso or head", ["gesture", *avatars, "ms a frame"], hand_rows(avatars))


if __name__ == "__main__":
    main()
