"""Reads a BVH file as it is written, in its own axes, units and names. It knows nothing of humanoids."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.geometry import quaternions
from pose_core.io.text_files import read_text

log = logging.getLogger(__name__)

MAX_BYTES, MAX_HEADER = 300_000_000, 1_000_000
MAX_JOINTS, MAX_DEPTH = 1000, 100
MAX_TRANSFORMS = 10_000_000
"""Frames times joints: ten minutes of 130 joints at 120 frames a second."""
FRAME_TIMES = (1e-4, 10.0)

_CHANNELS = [f"{axis}{kind}" for kind in ("position", "rotation") for axis in "xyz"]
_MOTION = re.compile(r"\bMOTION\s+Frames\s*:?\s*(\S+)\s+Frame\s*Time\s*:?\s*(\S+)", re.IGNORECASE)


@dataclass
class Joint:
    name: str
    """Empty for an End Site."""
    parent: int
    offset: Floats = field(default_factory=lambda: np.zeros(3))
    channels: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Bvh:
    joints: list[Joint]
    """Parents first."""
    frame_time: float
    translations: Floats
    """(frames, joints, 3) from the parent."""
    rotations: Floats
    """(frames, joints, 4)."""


def parse_bvh(path: Path) -> Bvh:
    try:
        return _parse(path, read_text(path, "BVH file", MAX_BYTES))
    except ValueError as error:
        raise PoseError(f"{path} is not a valid BVH file: {error}. Mend it, or export it again.") from None


def _parse(path: Path, text: str) -> Bvh:
    if not (motion := _MOTION.search(text, 0, MAX_HEADER)):
        raise ValueError("it has no MOTION part with Frames and Frame Time")
    joints = _hierarchy(iter(re.findall(r"[{}]|[^\s{}]+", text[: motion.start()])))
    promised, frame_time = _number(motion[1], "Frames"), _number(motion[2], "Frame Time")
    if not FRAME_TIMES[0] <= frame_time <= FRAME_TIMES[1]:
        raise ValueError(f"Frame Time is {motion[2]}, not from {FRAME_TIMES[0]} to {FRAME_TIMES[1]} seconds")

    lines = text[motion.end() :].split("\n")
    rows = {n: line for n, line in enumerate(lines, text.count("\n", 0, motion.end()) + 1) if line.strip()}
    if not rows:
        raise ValueError("it has no frames")
    if len(rows) * len(joints) > MAX_TRANSFORMS:
        most = MAX_TRANSFORMS // len(joints)
        raise PoseError(f"{path} has {len(rows)} frames; its skeleton may have {most}. Cut it into parts.")
    values = _values(rows, sum(len(joint.channels) for joint in joints))
    if len(rows) != promised:
        log.warning("%s says that it has %d frames, but holds %d.", path, promised, len(rows))
    return Bvh(joints, frame_time, *_transforms(joints, values))


def _hierarchy(words: Iterator[str]) -> list[Joint]:
    if next(words, "").upper() != "HIERARCHY":
        raise ValueError("it does not begin with HIERARCHY")
    joints: list[Joint] = []
    unclosed: list[int] = []
    for word in words:
        keyword, joint = word.upper(), joints[unclosed[-1]] if unclosed else None
        if keyword in ("ROOT", "JOINT", "END"):
            name = " ".join(iter(lambda: next(words, "{"), "{"))
            joints.append(Joint("" if keyword == "END" else name, unclosed[-1] if unclosed else -1))
            unclosed.append(len(joints) - 1)
            if len(joints) > MAX_JOINTS or len(unclosed) > MAX_DEPTH:
                raise ValueError(f"it has over {MAX_JOINTS} joints, or nests them over {MAX_DEPTH} deep")
        elif joint and keyword == "OFFSET":
            joint.offset = np.array([_number(next(words, ""), f"the OFFSET of {joint.name}") for _ in "xyz"])
        elif joint and keyword == "CHANNELS":
            count = _number(next(words, ""), f"CHANNELS of {joint.name}")
            joint.channels = [next(words, "").lower() for _ in range(min(int(count), len(_CHANNELS) + 1))]
            if count != len(set(joint.channels) & set(_CHANNELS)):
                raise ValueError(f"{joint.name} has channels other than Xposition to Zrotation, once each")
        elif joint and keyword == "}":
            unclosed.pop()
        else:
            raise ValueError(
                f"{word!r:.40} is out of place {f'in {joint.name}' if joint else 'in HIERARCHY'}"
            )
    if unclosed:
        raise ValueError(f"the brace of {joints[unclosed[-1]].name} is never closed")
    return joints


def _number(word: str, where: str) -> float:
    if (
        re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", word[:400])
        and abs(float(word)) < 1e9
    ):
        return float(word)
    raise ValueError(f"{where} has {word!r:.40} where a number such as 1.5 belongs")


def _values(rows: dict[int, str], channels: int) -> Floats:
    """(frames, channels), from the lines by their numbers."""
    try:
        values = np.loadtxt(list(rows.values()), ndmin=2, comments=None)
        if values.shape[1] == channels and np.abs(values).max() < 1e9:
            return values
    except ValueError:
        pass
    for number, line in rows.items():  # slowly, to say where the fault is
        if len(words := line.split()) != channels:
            raise ValueError(f"line {number} has {len(words)} values for {channels} channels")
        for word in words:
            _number(word, f"line {number}")
    raise ValueError("its frames are not rows of numbers")


def _transforms(joints: list[Joint], values: Floats) -> tuple[Floats, Floats]:
    """Each joint's frames lie together in memory, since the work that follows goes joint by joint."""
    translations = np.array([joint.offset for joint in joints])[:, None].repeat(len(values), 1).swapaxes(0, 1)
    rotations = np.empty((len(joints), len(values), 4)).swapaxes(0, 1)
    columns = iter(values.T.copy())
    for index, joint in enumerate(joints):
        rotation, moved = quaternions.IDENTITY, {}
        for channel, column in zip(joint.channels, columns, strict=False):
            axis = "xyz".index(channel[0])
            if channel.endswith("position"):
                moved[axis] = column
            elif column.any():
                half, turn = np.radians(column) / 2, np.zeros((len(values), 4))
                turn[:, axis], turn[:, 3] = np.sin(half), np.cos(half)
                rotation = quaternions.multiply(rotation, turn)
        rotations[:, index] = rotation
        if moved:
            # Most tools write positions in place of the offset. Some write small shifts from it.
            offset, given = joint.offset[list(moved)], np.column_stack(list(moved.values()))
            shifts = joint.parent >= 0 and np.abs(given).sum() < 0.2 * np.abs(given - offset).sum()
            translations[:, index, list(moved)] = given + offset * shifts
    return translations, rotations
