"""An episode as a table: action and state, resampled to one clock by a zero-order hold.

The clock is the recorder's, on which each message was received. The stamps would not do: a command has that
of its picture, and a state that of the robot's own clock. A row holds only what was known at its time.
"""

from collections import defaultdict

import numpy as np

from pose_core.arrays import Floats, Ints
from pose_core.errors import PoseError
from pose_ros.bags.reader import Bag
from pose_ros.bags.storage import Record
from pose_ros.codecs.joints import decode_joints
from pose_ros.codecs.messages import Message
from robot_teleop.episodes.folder import COMMANDS, DESCRIPTION, ENABLED, STATE, TASK, TRAJECTORIES

TIMEOUT = 0.5
"""Seconds for which a measured position counts, as it does for the robot."""
MAX_ROWS = 10**6

_Samples = list[tuple[int, float]]
"""Nanoseconds and values, in the order of time."""
_OWN = COMMANDS, STATE, ENABLED, TRAJECTORIES, DESCRIPTION, TASK


def episode_table(bag: Bag, rate: float) -> dict[str, Floats]:
    """The columns by their names. What is unknown is NaN."""
    actions, states = _joint_samples(bag, COMMANDS), _joint_samples(bag, STATE)
    others: dict[str, _Samples] = {topic: [] for topic in sorted(bag.topics) if topic not in _OWN}
    for record in bag.records(list(others)):
        others[record.topic].append((record.time, len(others[record.topic])))
    # The rows begin once each of the robot's joints is measured, so that the first is whole.
    joints = list(actions or states)
    firsts = (states[joint][0][0] for joint in joints if joint in states)
    start = max((first for first in firsts if first < bag.start + TIMEOUT * 1e9), default=bag.start)
    if (rows := int((bag.end - start) / 1e9 * rate) + 1) > MAX_ROWS:
        raise PoseError(f"It would have over {MAX_ROWS:,} rows. Lower --rate, unless its clock leapt.")
    seconds = np.arange(rows) / rate
    times = start + np.round(seconds * 1e9).astype(np.int64)

    switched = [(record.time, float(flag.data)) for record, flag in bag.messages(_held(bag, ENABLED))]
    table = {"time": seconds, "enabled": _hold(switched, times)}
    measured = {joint: _hold(states.get(joint, []), times, TIMEOUT) for joint in joints}
    for joint in joints:  # until its first command, a joint is meant to stay where it is
        action = _hold(actions.get(joint, []), times)
        table[f"action_{joint}"] = np.where(np.isnan(action), measured[joint], action)
    table |= {f"state_{joint}": measured[joint] for joint in joints}
    return table | {f"index_{topic}": _hold(numbers, times) for topic, numbers in others.items()}


def _held(bag: Bag, topic: str) -> list[str]:
    return [topic] if topic in bag.topics else []


def _joint_samples(bag: Bag, topic: str) -> dict[str, _Samples]:
    """By joint, since an arm and its gripper often report apart."""

    def decode(record: Record, message: Message) -> tuple[int, dict[str, float]]:
        return record.time, decode_joints(message)

    samples: dict[str, _Samples] = defaultdict(list)
    for time, positions in bag.decoded(_held(bag, topic), decode):
        for joint, position in positions.items():
            samples[joint].append((time, position))
    return dict(samples)


def _hold(samples: _Samples, times: Ints, timeout: float = np.inf) -> Floats:
    """The newest value at each time, unless that is older than `timeout` seconds."""
    if not samples:
        return np.full(len(times), np.nan)
    received, values = map(np.array, zip(*samples, strict=True))
    newest = np.searchsorted(received, times, "right") - 1
    return np.where((newest >= 0) & (times - received[newest] <= timeout * 1e9), values[newest], np.nan)
