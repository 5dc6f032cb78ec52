"""Takes with known truth, and BVH files written the ways other tools write them."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from avatar_retarget.avatar import load_avatar
from avatar_retarget.retargeter import Retargeter
from pose_app.options import PLAY, Options
from pose_app.outputs import writing
from pose_app.summary import Summary
from pose_core.body import body_links
from pose_core.hand import finger_links
from pose_core.humanoid import SIDES, parent_indices
from pose_core.model.kinematics import Kinematics
from pose_core.model.skeleton import Skeleton
from pose_core.person import BONES, person_links
from pose_core.pose import Pose, Poses

_FINGERS = [link for side in SIDES for link in finger_links(side) if "Tip" not in link.name]
_LINKS = person_links()[: len(BONES)] + _FINGERS
REST = Pose.t_pose(tuple(link.name for link in _LINKS), np.array([link.offset for link in _LINKS], float))
_SKELETON = Skeleton(body_links(REST)[: len(BONES)] + _FINGERS)
_KINEMATICS = Kinematics(_SKELETON)

EPOCH = 1_800_000_000.0
RATE = 25


def dancer(time, person=0, fingers=True):
    """Every joint swings through the middle of its range at its own pace, while the whole figure spins."""
    rng = np.random.default_rng(person)
    count = len(_SKELETON.names)
    low, high = np.nan_to_num([_SKELETON.lower, _SKELETON.upper], posinf=0, neginf=0)
    x = (low + high) / 4 + (high - low) / 5 * np.sin(
        rng.uniform(2, 5, count) * time + rng.uniform(0, 6, count)
    )
    x[_SKELETON.index["hips_yaw"]], x[_SKELETON.index["hips_pitch"]] = 3 * time, 0.2 * np.sin(time)
    _KINEMATICS.move(x)
    kept = len(REST.bones) if fingers else len(BONES)
    translations = REST.translations[:kept].copy()
    translations[0] = 0.4 * time, person, 0.9
    pose = Pose.t_pose(REST.bones[:kept], translations, person)
    return replace(pose, rotations=_KINEMATICS.rotations()[:kept])


def comings_and_goings():
    """Four seconds on a wall clock. Person 0 is there early, and 7 late; 3 meets them both.

    Frames 10 to 12 were dropped. Person 0's legs grow at first, as while the fit learns their length.
    """
    stays = {0: range(5, 40), 3: range(30, 70), 7: range(60, 90)}
    take = []
    for frame in [*range(10), *range(13, 100)]:
        people = [dancer(frame / RATE, person) for person, stay in stays.items() if frame in stay]
        if frame in range(5, 20):
            people[0].translations[BONES.index("leftLowerLeg")] *= 0.9 + frame / 200
        take.append(Poses(EPOCH + frame / RATE, tuple(people)))
    return take


def moments_of(take, people):
    """(frame number, pose) wherever one of those people is."""
    return [
        (round((moment.stamp - take[0].stamp) * RATE), pose)
        for moment in take
        for pose in moment.people
        if pose.person in people
    ]


def retargeter():
    """As the outputs make it, for the default avatar."""
    avatar = load_avatar()
    return Retargeter(avatar.rest, avatar.geometry)


def export(take, *paths, **settings):
    with writing(Summary(list(paths)), Options(PLAY, settings), paced=False) as outputs:
        for moment in take:
            for output in outputs:
                output.write(moment)


def degrees_apart(first, second):
    """The largest angle between rotation matrices (..., 3, 3)."""
    return np.degrees(
        Rotation.from_matrix((first @ second.swapaxes(-1, -2)).reshape(-1, 3, 3)).magnitude().max()
    )


def foreign_bvh(poses, name=str, unit=1.0, order="ZXY", axes="YZX", rest=None):
    """The text of a BVH file, written with SciPy's rotations.

    `axes` names POSE's axes that are the file's X, Y and Z. `rest` (n, 3, 3) turns each bone's own axes.
    """
    bones, parents = poses[0].bones, parent_indices(poses[0].bones)
    to_file = np.eye(3)[["XYZ".index(axis) for axis in axes]]
    rest = np.tile(np.eye(3), (len(bones), 1, 1)) if rest is None else rest
    frames = np.array([pose.world_from_bone for pose in poses])
    turns = to_file @ frames[..., :3, :3] @ rest @ to_file.T
    places = frames[..., :3, 3] @ to_file.T / unit
    columns = [places[:, 0]]

    def joint(index):
        parent = parents[index]
        above = turns[:, parent] if index else np.eye(3)
        columns.append(
            Rotation.from_matrix(above.swapaxes(-1, -2) @ turns[:, index]).as_euler(order, degrees=True)
        )
        offset = above[0].T @ (places[0, index] - places[0, parent]) if index else (0, 0, 0)
        channels = " ".join(f"{axis}rotation" for axis in order)
        yield from (
            f"{'JOINT' if index else 'ROOT'} {name(bones[index])}",
            "{",
            "OFFSET {} {} {}".format(*offset),
        )
        yield f"CHANNELS {'3' if index else '6 Xposition Yposition Zposition'} {channels}"
        for child in (child for child, other in enumerate(parents) if other == index):
            yield from joint(child)
        yield "}"

    lines = ["HIERARCHY", *joint(0), "MOTION", f"Frames: {len(poses)}", f"Frame Time: {1 / RATE}"]
    return "\n".join(lines + [" ".join(f"{value:.6f}" for value in row) for row in np.hstack(columns)]) + "\n"
