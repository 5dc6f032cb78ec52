"""The tracked people in a bag: on the topics of the fusion node, as the fit gave them."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.hand import FINGER_ANGLES
from pose_core.humanoid import SIDES
from pose_core.live.world_anchor import in_calibrated_world
from pose_core.live.world_glide import without_glide
from pose_core.person import BONES
from pose_core.pose import Poses, TrackedHand
from pose_ros.bags.cdr import TYPES, nanoseconds
from pose_ros.bags.monotonic_stamps import MonotonicStamps
from pose_ros.bags.reader import Bag
from pose_ros.bags.seeking import skipping
from pose_ros.bags.storage import Record
from pose_ros.codecs.clouds import decode_cloud
from pose_ros.codecs.faces import FACES, encode_faces
from pose_ros.codecs.glide import decode_glide
from pose_ros.codecs.hands import decode_hand, encode_hand, hand_topic
from pose_ros.codecs.joints import JOINT_STATE
from pose_ros.codecs.landmarks import BODY, HANDS, KEYPOINT, encode_keypoints
from pose_ros.codecs.messages import BadMessage, Message
from pose_ros.codecs.poses import decode_poses, encode_poses

BODIES, KEYPOINTS = "pose/body", "pose/keypoints"
KINDS = {
    BODIES: "sensor_msgs/msg/MultiDOFJointState",
    KEYPOINTS: "sensor_msgs/msg/PointCloud2",
    FACES: JOINT_STATE,
    **{hand_topic(side): JOINT_STATE for side in SIDES},
}
_OVERTAKING = 20
"""By how many frames a busy recorder may let one topic overtake another."""

T = TypeVar("T")


def encode_take_frame(poses: Poses, header: Message, selected: int | None) -> Iterator[tuple[str, Message]]:
    """The hands' own topics carry only those of the person who is `selected`."""
    yield BODIES, encode_poses(TYPES, poses, header)
    yield KEYPOINTS, encode_keypoints(TYPES, poses, header)
    if any(pose.face for pose in poses.people):
        yield FACES, encode_faces(TYPES, poses, header)
    for hand in poses.hands:
        if hand.person == selected:
            yield hand_topic(hand.side), encode_hand(TYPES, hand.side, hand.angles, header)


def take_topics(bag: Bag) -> dict[str, str]:
    """The bag's topic for each of `KINDS` that it has, in whichever namespace. Empty if it has no people."""
    bodies = [name for name in bag.named(KINDS[BODIES]) if f"/{name}".endswith(f"/{BODIES}")]
    if len(bodies) > 1:
        raise PoseError(
            f"{bag.path} holds the poses of several rigs: {', '.join(bodies)}. "
            "Keep one of them with `ros2 bag convert` or `rosbags-convert --include-topic`."
        )
    topics = {name: body.removesuffix(BODIES) + name for body in bodies for name in KINDS}
    return {name: topic for name, topic in topics.items() if topic in bag.named(KINDS[name])}


def read_poses(path: Path, start: float = 0.0) -> Iterator[Poses]:
    """With their capture stamps, which always rise. A bag with none is refused at once.

    Those between the first and `start` seconds after it may be left out.
    """
    bag = Bag(path)
    if not (topics := take_topics(bag)):
        raise bag.lacks(f"{BODIES} topic", "If it has pictures, `pose track` turns them into a take.")
    topics.pop(FACES, None)  # the bodies' message has the faces too
    take = _frames(bag, topics if len(topics) > 2 else {BODIES: topics[BODIES]}, start)
    return in_calibrated_world(take) if "/tf_static" in bag.topics else take  # with no rig, none need wait


def _frames(bag: Bag, topics: dict[str, str], start: float) -> Iterator[Poses]:
    names = {topic: name for name, topic in topics.items()}
    stamps, first = MonotonicStamps(), None
    others: deque[tuple[int, str, Message]] = deque(maxlen=12 * _OVERTAKING)

    def decode(record: Record, message: Message) -> tuple[int, int, Poses, Floats | None] | None:
        if names[record.topic] == BODIES:
            return (
                nanoseconds(message.header),
                record.time,
                decode_poses(message, BONES),
                decode_glide(message),
            )
        others.append((nanoseconds(message.header), names[record.topic], message))
        return None

    frames = skipping(bag, topics[BODIES], start, lambda time: filter(None, bag.decoded(names, decode, time)))
    for stamp, recorded, poses, glide in _delayed(frames, _OVERTAKING):
        first = stamp if first is None else first
        if (elapsed := stamps.elapsed(stamp, recorded)) is not None:
            hands: tuple[TrackedHand, ...] = ()
            # The fingers are in the bones too, which alone say whose they are.
            if len(poses.people) == 1:
                with suppress(BadMessage):
                    hands = tuple(_hands([(name, message) for at, name, message in others if at == stamp]))
            poses = replace(poses, stamp=(first + elapsed) / 1e9, hands=hands)
            yield poses if glide is None else without_glide(poses, glide)


def _delayed(items: Iterable[T], count: int) -> Iterator[T]:
    """Each item once `count` more have been read."""
    waiting: deque[T] = deque()
    for item in items:
        waiting.append(item)
        if len(waiting) > count:
            yield waiting.popleft()
    yield from waiting


def _hands(messages: list[tuple[str, Message]]) -> Iterator[TrackedHand]:
    """From one frame's keypoints and joint states, which hold each side's hands in the same order."""
    for cloud in [message for name, message in messages if name == KEYPOINTS][:1]:
        columns = decode_cloud(cloud, KEYPOINT.names or ())
        people, joints = columns["person"], columns["joint"]
        points = np.column_stack([columns[axis] for axis in "xyz"])
        for side, numbers in HANDS.items():
            states = [message for name, message in messages if name == hand_topic(side)]
            for wrist, state in zip(np.flatnonzero(joints == numbers[0]), states, strict=False):
                rows, angles = slice(wrist, wrist + len(numbers)), decode_hand(state, side)
                if not (np.array_equal(joints[rows], numbers) and angles.keys() >= set(FINGER_ANGLES)):
                    raise BadMessage("A hand is not whole.")
                alone = not np.any((people == people[wrist]) & (joints == BODY[0]))
                seen = bool(columns["confidence"][wrist])
                yield TrackedHand(int(people[wrist]), side, points[rows], angles, seen, alone)
