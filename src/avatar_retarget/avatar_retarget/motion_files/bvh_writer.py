"""Writes a person as BVH: metres, Y up, facing +Z, VRM's bone names, and a T-pose at rest."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from avatar_retarget.motion_files.axes import Y_UP, rotations_in
from avatar_retarget.motion_files.recording import Part, Recording
from pose_core.arrays import Flags, Floats
from pose_core.errors import PoseError
from pose_core.geometry import quaternions
from pose_core.humanoid import parent_indices
from pose_core.model.finger_bones import tip_offset
from pose_core.pose import Pose

MAX_FRAMES = 5_000_000
RIGID = 1e-4
"""Metres. A bone whose offset varies by more, as while the fit learns its length, gets position channels."""

_BLOCK = 2000
_ENDS = {"head": (0, 0, 0.18), "leftHand": (0, 0.1, 0), "rightHand": (0, -0.1, 0)}


def write_bvh(path: Path, take: Recording[Pose], part: Part[Pose]) -> None:
    """BVH has one frame time and no way to say "nobody", so it is sampled evenly and waits out gaps."""
    track, duration, period, gap = take.track(part), take.times[-1], take.period(), take.gap()
    count = round(duration / period) + 1
    if count > MAX_FRAMES:
        raise PoseError(f"The take spans {duration / 3600:.0f} hours, too long for BVH. Write TRC or GLB.")
    offsets = np.median(track.translations, 0)
    sliding = np.abs(track.translations - offsets).max((0, 2)) > RIGID
    # Some readers add the root's offset to its position and others do not. With zero they agree.
    offsets[0], sliding[0] = 0, True
    order: list[int] = []
    lines = ["HIERARCHY", *_joint(track.bones, offsets, sliding, 0, order)]
    lines += "MOTION", f"Frames: {count}", f"Frame Time: {period:.12f}"
    channels = np.column_stack([*[sliding] * 3, np.ones((len(sliding), 3), bool)])[order]
    row = " ".join(np.tile(["%.5f"] * 3 + ["%.3f"] * 3, (len(order), 1))[channels]) + "\n"

    with path.open("w", encoding="ascii", newline="") as file:
        file.write("\n".join(lines) + "\n")
        angles = np.zeros((1, len(order), 3))
        for first in range(0, count, _BLOCK):
            block = track.at(np.arange(first, min(first + _BLOCK, count)) * period, gap)
            angles = _euler(rotations_in(Y_UP, block.rotations[:, order]), angles[-1])
            values = np.concatenate([block.translations[:, order] @ Y_UP.T, np.degrees(angles)], -1)
            file.writelines(row % tuple(frame) for frame in values[:, channels].tolist())


def _joint(
    bones: tuple[str, ...], offsets: Floats, sliding: Flags, index: int, order: list[int]
) -> Iterator[str]:
    """The lines of a joint and all below it, whose indices are appended to `order`."""
    order.append(index)
    bone = bones[index]
    positions = "6 Xposition Yposition Zposition" if sliding[index] else "3"
    inside = [_offset(offsets[index]), f"CHANNELS {positions} Zrotation Xrotation Yrotation"]
    children = [child for child, parent in enumerate(parent_indices(bones)) if parent == index]
    for child in children:
        inside += _joint(bones, offsets, sliding, child, order)
    if not children:
        end = tip_offset(bone, offsets[index]) if "Distal" in bone else _ENDS.get(bone, (0.06, 0, 0))
        inside += "End Site", "{", "\t" + _offset(np.array(end)), "}"
    yield from (f"{'JOINT' if index else 'ROOT'} {bone}", "{", *("\t" + line for line in inside), "}")


def _offset(offset: Floats) -> str:
    return "OFFSET {:.6f} {:.6f} {:.6f}".format(*Y_UP @ offset)


def _euler(rotations: Floats, last: Floats) -> Floats:
    """Converts quaternions to ZXY Euler angles (frames, n, 3), unwrapped to go on from `last` (n, 3)."""
    m = quaternions.to_matrix(rotations)
    y = np.arctan2(-m[..., 2, 0], m[..., 2, 2])
    x = np.arctan2(m[..., 2, 1], np.hypot(m[..., 2, 0], m[..., 2, 2]))
    # Found from y, z is right even at a right angle about X, where y could be anything.
    side = m[..., :2, 0] * np.cos(y)[..., None] + m[..., :2, 2] * np.sin(y)[..., None]
    angles = np.concatenate([last[None], np.stack([np.arctan2(side[..., 1], side[..., 0]), x, y], -1)])
    # Each rotation has a second set of angles. Change over wherever that is the nearer.
    twins = angles * (1, -1, 1) + np.pi
    nearer = np.cos(twins[1:] - angles[:-1]).sum(-1) > np.cos(angles[1:] - angles[:-1]).sum(-1)
    angles[1:] = np.where(nearer.cumsum(0)[..., None] % 2, twins[1:], angles[1:])
    angles[1:] -= 2 * np.pi * np.round(np.diff(angles, axis=0) / (2 * np.pi)).cumsum(0)
    return angles[1:]
