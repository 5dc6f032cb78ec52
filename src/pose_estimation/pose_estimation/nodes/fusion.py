"""The fusion node: every camera's landmarks in, everybody's fitted pose out."""

import logging
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sensor_msgs.msg import JointState, MultiDOFJointState, PointCloud2
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from pose_core.cameras.camera import Camera
from pose_core.humanoid import SIDES
from pose_core.landmarks import Landmarks
from pose_core.live.person_selector import PersonSelector
from pose_core.pose import Pose, Poses
from pose_core.rig import Rig, read_rig
from pose_estimation.camera_monitor.monitor import ViewHealth
from pose_estimation.fusion import Fusion
from pose_estimation.node_settings import SilenceSettings
from pose_estimation.nodes.inlet import Inlet
from pose_estimation.settings import FusionSettings
from pose_estimation.sync.clock_offset import ClockOffsetEstimator
from pose_estimation.sync.synchronizer import PATIENCE, ApproximateTimeSynchronizer, OneCamera
from pose_ros.codecs.hands import encode_hand, hand_topic
from pose_ros.codecs.landmarks import encode_keypoints
from pose_ros.codecs.messages import Captures, Message, header
from pose_ros.codecs.poses import encode_poses
from pose_ros.codecs.rigs import RigReader
from pose_ros.codecs.transforms import encode_tf
from pose_ros.names import first_person
from pose_ros.nodes.diagnostics import Diagnostics, Status
from pose_ros.nodes.parameters import Live, declare
from pose_ros.nodes.rig_topics import RigSubscriber
from pose_ros.nodes.stage_node import STREAM, StageNode, has_subscribers
from pose_ros.nodes.types import TYPES
from pose_ros.settings import CameraListSettings, FrameSettings, RigSettings

LEFT_BEHIND = 5.0
"""Seconds. A view so much older than the last pose shows that the time line has been set back."""

log = logging.getLogger(__name__)


class FusionNode(StageNode):
    def __init__(self) -> None:
        super().__init__("fusion")
        cameras, path = declare(self, CameraListSettings).cameras, declare(self, RigSettings).rig
        self._cameras, self._frames = cameras, declare(self, FrameSettings)
        self._world = self._frames.world_frame
        settings = Live(self, FusionSettings, self._checked, self._configure, only=("height", "mirror")).value
        self._timeout = Live(self, SilenceSettings, lambda silence: silence.timeout, self._set_timeout)
        rig = read_rig(Path(path)).paired(cameras) if path else None
        self._fusion, self._grouper = Fusion(settings, rig), ApproximateTimeSynchronizer(cameras)
        self._one_camera = None if rig else OneCamera(cameras, self._fusion.reset)
        self._stamp = self._newest = -math.inf
        self._captures = Captures()
        self._people: tuple[Pose, ...] = ()
        self._seats = PersonSelector()

        self._body = self.create_publisher(MultiDOFJointState, "pose/body", STREAM)
        self._keypoints = self.create_publisher(PointCloud2, "pose/keypoints", STREAM)
        self._hands = {side: self.create_publisher(JointState, hand_topic(side), STREAM) for side in SIDES}
        self._tf = self.create_publisher(TFMessage, "/tf", STREAM) if len(cameras) == 1 else None
        self._patience = self.create_one_shot_timer(PATIENCE, lambda: self._fit(self._grouper.flush()))
        self._silence = self.create_one_shot_timer(self._timeout.value, self._on_silence)
        timeline = ClockOffsetEstimator()
        self._inlets = [Inlet(self, camera, timeline, self._on_view) for camera in cameras]
        reader = RigReader(cameras, self._frames, rig)
        self._places = RigSubscriber(self, reader, self._frames, self._on_rig, self._on_lens)
        self._diagnostics = Diagnostics(self, own=self._status, cameras=self._camera_statuses)
        self.create_service(Trigger, "~/reset", self._on_reset)

    def _checked(self, settings: FusionSettings) -> FusionSettings:
        settings.check_mirror(self._cameras)
        first = settings.first_person or first_person(self.get_namespace(), self._frames.frame_prefix)
        return replace(settings, first_person=first)

    def _configure(self, settings: FusionSettings) -> None:
        self._fusion.configure(settings)

    def _set_timeout(self, timeout: float) -> None:
        self._silence.timer_period_ns = round(timeout * 1e9)
        if not self._silence.is_canceled():
            self._silence.reset()

    def _on_reset(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._fusion.reset()
        response.success, response.message = True, "The body will be measured anew."
        return response

    def _on_lens(self, lens: Camera) -> None:
        if self._one_camera:
            log.info("Camera %s's lens is known from its camera_info.", lens.name)
            self._fusion.set_lens(lens)

    def _on_rig(self, rig: Rig) -> None:
        log.info("Tracking with the rig from camera_info and TF: %s.", ", ".join(rig.names))
        self._one_camera = None
        self._fusion.set_rig(rig)

    def _on_view(self, view: Landmarks, capture: Message) -> None:
        if view.stamp < self._stamp - LEFT_BEHIND:
            self._fusion.reset()
        self._captures.add(capture)
        self._newest = view.stamp
        self._silence.reset()
        if views := self._grouper.add(view, self.elapsed()):
            self._patience.cancel()
            self._fit(views)
        elif self._patience.is_canceled():
            self._patience.reset()

    def _fit(self, views: list[Landmarks]) -> None:
        if self._one_camera:
            views = self._one_camera(views, self.elapsed())
        if sized := [view for view in views if any(view.size)]:
            poses = self._fusion(sized)
        elif views and not any(any(inlet.size) for inlet in self._inlets):  # no camera has shown anybody yet
            poses = Poses(views[-1].stamp, ())
        else:
            return
        if poses.stamp == self._stamp:  # a late camera's views inform the fit, but make no new moment
            return
        self._stamp = poses.stamp
        stamped = self._captures.header(TYPES, poses.stamp, self._world)
        self._publish(poses, stamped)
        self._diagnostics.count(poses.stamp)
        if self._tf and (guess := self._fusion.camera):
            frame = self._captures.newest.frame_id
            if frame and (link := self._places.place(guess, frame)) and has_subscribers(self._tf):
                self._tf.publish(encode_tf(TYPES, link, stamped))

    def _on_silence(self) -> None:
        stamp = max(self._stamp, self._newest) + self._timeout.value
        self._publish(Poses(stamp, ()), header(TYPES, stamp, self._world))

    def _publish(self, poses: Poses, stamped: Message) -> None:
        self._people = poses.people
        if has_subscribers(self._body):
            self._body.publish(encode_poses(TYPES, poses, stamped))
        if has_subscribers(self._keypoints):
            self._keypoints.publish(encode_keypoints(TYPES, poses, stamped))
        seated = self._seats(poses)
        for hand in poses.hands:
            if hand.person in seated and has_subscribers(self._hands[hand.side]):
                self._hands[hand.side].publish(encode_hand(TYPES, hand.side, hand.angles, stamped))

    def _status(self) -> Status:
        seen = max((float(pose.seen.mean()) for pose in self._people), default=0.0)
        return Status({"people": len(self._people), "bones_seen": seen, "calibrated": not self._one_camera})

    def _camera_statuses(self) -> Iterator[Status]:
        for inlet in self._inlets:
            health = self._fusion.health.get(inlet.camera, ViewHealth())
            yield inlet.status(health, self._fusion.misses.get(inlet.camera) if self._people else None)
