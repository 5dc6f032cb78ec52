"""The humans node: people's poses in; REP 155's ids, frames, joints and URDF, and RViz's markers, out."""

import math
import time

import numpy as np
from sensor_msgs.msg import JointState, MultiDOFJointState
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from pose_core.person import BONES
from pose_core.pose import Pose
from pose_ros.codecs.human_model import Human
from pose_ros.codecs.humans import TRACKED, encode_frames, encode_joint_states, urdf
from pose_ros.codecs.markers import encode_markers
from pose_ros.codecs.messages import BadMessage, Message
from pose_ros.codecs.poses import decode_poses
from pose_ros.names import body_id
from pose_ros.nodes.diagnostics import Diagnostics
from pose_ros.nodes.stage_node import LATCHED, NEWEST, STREAM, StageNode, has_subscribers
from pose_ros.nodes.types import TYPES, optional_message_class

MAX_PEOPLE = 32
MEASURE_PERIOD = 0.5
"""Seconds between checks of who is there, and of their proportions."""
URDF_TOLERANCE = 0.005
"""Metres by which a bone must change for a new URDF."""
TOPIC_LIFETIME = 5.0
"""Seconds after which the topics of a body that has left are removed."""


class HumansNode(StageNode):
    def __init__(self) -> None:
        super().__init__("humans")
        self.lower_priority()
        self._tf = self.create_publisher(TFMessage, "/tf", STREAM)
        self._markers = self.create_publisher(MarkerArray, "pose/markers", STREAM)
        ids = optional_message_class(TRACKED)
        self._tracked = [self.create_publisher(ids, "/humans/bodies/tracked", STREAM)] if ids else []
        self._bodies: dict[int, _BodyPublishers] = {}
        self._measured = -math.inf
        self._diagnostics = Diagnostics(self, wanted=self._has_subscribers)
        self.create_subscription(
            MultiDOFJointState, "pose/body", self._on_body, NEWEST, count_drops=True, only_if=self._has_work
        )
        self.create_timer(TOPIC_LIFETIME / 2, self._remove_stale_bodies)

    def _has_subscribers(self) -> bool:
        joints = (body.joints for body in self._bodies.values())
        return has_subscribers(self._tf, self._markers, *self._tracked, *joints)

    def _has_work(self) -> bool:
        return self._has_subscribers() or self._measurement_due()

    def _measurement_due(self) -> bool:
        return time.monotonic() - self._measured > MEASURE_PERIOD

    def _on_body(self, message: Message) -> None:
        poses = decode_poses(message, required=BONES)
        # A body that is all guessed only holds up a hand that is seen by itself.
        people = [pose for pose in poses.people if pose.seen[[*map(pose.bones.index, BONES)]].any()]
        self._update_bodies(people)
        for tracked in filter(has_subscribers, self._tracked):
            tracked.publish(TYPES[TRACKED](header=message.header, ids=[body_id(p.person) for p in people]))
        frames = []
        for pose in people:
            name, joints = body_id(pose.person), self._bodies[pose.person].joints
            if has_subscribers(self._tf, joints):
                human = Human.of(pose)
                if has_subscribers(joints):
                    joints.publish(encode_joint_states(TYPES, name, human, message.header))
                if has_subscribers(self._tf):
                    frames += encode_frames(TYPES, name, human, message.header)
        if frames:
            self._tf.publish(TFMessage(transforms=frames))
        if has_subscribers(self._markers):
            self._markers.publish(encode_markers(TYPES, people, message.header))
        self._diagnostics.count(poses.stamp)

    def _update_bodies(self, people: list[Pose]) -> None:
        new = {pose.person for pose in people} - self._bodies.keys()
        if len(self._bodies) + len(new) > MAX_PEOPLE:
            raise BadMessage(f"It makes more than {MAX_PEOPLE} bodies within {TOPIC_LIFETIME:g} s.")
        self._bodies |= {person: _BodyPublishers(self, person) for person in new}
        if new or self._measurement_due():
            self._measured = time.monotonic()
            for pose in people:
                self._bodies[pose.person].measure(pose, self.now())

    def _remove_stale_bodies(self) -> None:
        for person, body in list(self._bodies.items()):
            if abs(self.now() - body.seen) > TOPIC_LIFETIME:  # simulated time also goes back
                self.destroy_publisher(body.joints)
                self.destroy_publisher(body.urdf)
                del self._bodies[person]


class _BodyPublishers:
    """One person's topics."""

    def __init__(self, node: StageNode, person: int) -> None:
        self.joints = node.create_publisher(
            JointState, f"/humans/bodies/{body_id(person)}/joint_states", STREAM
        )
        self.urdf = node.create_publisher(String, f"/humans/bodies/{body_id(person)}/urdf", LATCHED)
        self.seen = 0.0
        self._offsets = np.full((len(BONES) - 1, 3), np.inf)

    def measure(self, pose: Pose, now: float) -> None:
        self.seen = now
        offsets = pose.translations[[*map(pose.bones.index, BONES[1:])]]
        if np.abs(offsets - self._offsets).max() > URDF_TOLERANCE:
            self._offsets = offsets
            self.urdf.publish(String(data=urdf(pose)))
