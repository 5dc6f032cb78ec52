"""The fusion node: every camera's landmarks in, everybody's fitted pose out."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from sensor_msgs.msg import JointState, MultiDOFJointState, PointCloud2
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from pose_core.cameras.camera import Camera
from pose_core.humanoid import SIDES
from pose_core.landmarks import Landmarks
from pose_core.live.person_selector import PersonSelector
from pose_core.live.world_glide import WorldGlide
from pose_core.pose import PROVISIONAL_WORLD, Poses
from pose_core.rig import Rig, read_rig
from pose_estimation.camera_monitor.monitor import ViewHealth
from pose_estimation.fusion import Fusion
from pose_estimation.live_calibration import LiveCalibration
from pose_estimation.live_fusion import LiveFusion
from pose_estimation.node_settings import SilenceSettings
from pose_estimation.nodes.body_regions import BodyRegions
from pose_estimation.nodes.landmarks_subscriber import LandmarksSubscriber
from pose_estimation.settings import FusionSettings
from pose_estimation.sync.clock_offset import ClockOffsetEstimator
from pose_ros.codecs.faces import FACES, encode_faces
from pose_ros.codecs.glide import add_glide
from pose_ros.codecs.hands import encode_hand, hand_topic
from pose_ros.codecs.landmarks import encode_keypoints
from pose_ros.codecs.messages import Captures, Message
from pose_ros.codecs.poses import encode_poses
from pose_ros.codecs.rigs import RigReader
from pose_ros.codecs.transforms import encode_tf
from pose_ros.names import first_person
from pose_ros.nodes.diagnostics import Diagnostics, Status
from pose_ros.nodes.parameters import LiveSettings, declare
from pose_ros.nodes.rig_topics import RigPublisher, RigSubscriber
from pose_ros.nodes.stage_node import STREAM, StageNode, has_subscribers
from pose_ros.nodes.types import TYPES
from pose_ros.settings import CameraListSettings, FrameSettings, RigSettings

log = logging.getLogger(__name__)


class FusionNode(StageNode):
    def __init__(self) -> None:
        super().__init__("fusion")
        cameras, path = declare(self, CameraListSettings).cameras, declare(self, RigSettings).rig
        self._cameras, self._frames = cameras, declare(self, FrameSettings)
        settings = LiveSettings(
            self, FusionSettings, self._checked, self._configure, only=("height", "mirror")
        ).value
        timeout = LiveSettings(
            self, SilenceSettings, lambda silence: silence.timeout, self._set_timeout
        ).value
        rig = read_rig(Path(path)).paired(cameras) if path else None
        self._fusion = Fusion(settings, rig)
        self._live = LiveFusion(self._fusion, cameras, timeout)
        self._from_people = LiveCalibration(self._fusion, cameras, ThreadPoolExecutor(1))
        self._rig_publisher: RigPublisher | None = None
        """Only once the node has found a rig itself. Any other rig's frames belong to whoever sends them."""
        self._published_rig: Rig | None = None
        self._captures, self._first_camera_frame = Captures(), ""
        self._poses = Poses(0.0, ())
        self._glide = WorldGlide(self._poses)
        self._selector = PersonSelector()

        self._body = self.create_publisher(MultiDOFJointState, "pose/body", STREAM)
        self._keypoints = self.create_publisher(PointCloud2, "pose/keypoints", STREAM)
        self._hands = {side: self.create_publisher(JointState, hand_topic(side), STREAM) for side in SIDES}
        self._faces = self.create_publisher(JointState, FACES, STREAM)
        self._regions = BodyRegions(self)
        self._tf = self.create_publisher(TFMessage, "/tf", STREAM) if len(cameras) == 1 else None
        self._timer = self.create_one_shot_timer(timeout, self._on_timer)
        clocks = ClockOffsetEstimator()
        self._subscribers = [LandmarksSubscriber(self, camera, clocks, self._on_view) for camera in cameras]
        self._reader = RigReader(cameras, self._frames, rig)
        self._rig_subscriber = RigSubscriber(self, self._reader, self._frames, self._on_rig, self._on_lens)
        self._diagnostics = Diagnostics(self, own=self._status, cameras=self._camera_statuses)
        self.create_service(Trigger, "~/reset", self._on_reset)

    def _checked(self, settings: FusionSettings) -> FusionSettings:
        settings.check_mirror(self._cameras)
        first = settings.first_person or first_person(self.get_namespace(), self._frames.frame_prefix)
        return replace(settings, first_person=first)

    def _configure(self, settings: FusionSettings) -> None:
        self._fusion.configure(settings)

    def _set_timeout(self, timeout: float) -> None:
        self._live.timeout = timeout
        self._set_timer()

    def _on_reset(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._fusion.reset()
        response.success, response.message = True, "The body will be measured anew."
        return response

    def _on_lens(self, lens: Camera) -> None:
        if not self._fusion.cameras.rig:
            log.info("Camera %s's lens is known from its camera_info.", lens.name)
            self._fusion.set_lens(lens)

    def _on_rig(self, rig: Rig) -> None:
        log.info("Tracking with the rig from camera_info and TF: %s.", ", ".join(rig.names))
        if not self._fusion.cameras.rig:
            self._glide = WorldGlide(self._poses)
        self._fusion.set_rig(rig)

    def _on_view(self, view: Landmarks, capture: Message) -> None:
        self._captures.add(capture)
        view = replace(view, world_from_camera=self._reader.place_at(view.camera, view.stamp))
        is_uncalibrated = not self._fusion.cameras.rig
        if self._from_people.add(view) and is_uncalibrated:
            self._rig_publisher = RigPublisher(self, self._cameras, self._frames)
        if view.camera == self._cameras[0]:
            self._first_camera_frame = capture.frame_id
        self._publish(self._live.add(view, self.elapsed()))
        self._set_timer()

    def _on_timer(self) -> None:
        self._publish(self._live.tick(self.elapsed()))
        self._set_timer()

    def _set_timer(self) -> None:
        if (due := self._live.due) is not None:
            self._timer.timer_period_ns = max(round((due - self.elapsed()) * 1e9), 1)
            self._timer.reset()

    def _publish(self, poses: Poses | None) -> None:
        if poses is None:
            return
        if not self._fusion.cameras.rig:  # Poses must agree with TF, so a rig will bring its own world.
            poses = replace(poses, world=PROVISIONAL_WORLD)
        self._publish_rig()
        stamped = self._captures.header(TYPES, poses.stamp, self._frames.world_frame)
        poses, glide = self._glide(poses)
        self._poses = poses
        if has_subscribers(self._body):
            body = encode_poses(TYPES, poses, stamped)
            if glide is not None:
                add_glide(TYPES, body, glide)
            self._body.publish(body)
        if has_subscribers(self._faces):
            self._faces.publish(encode_faces(TYPES, poses, stamped))
        self._publish_regions()
        if has_subscribers(self._keypoints):
            self._keypoints.publish(encode_keypoints(TYPES, poses, stamped))
        selected = self._selector(poses)
        for hand in poses.hands:
            if hand.person in selected and has_subscribers(self._hands[hand.side]):
                self._hands[hand.side].publish(encode_hand(TYPES, hand.side, hand.angles, stamped))
        if self._tf and (guess := self._fusion.camera) and (frame := self._captures.newest.frame_id):
            link = self._rig_subscriber.place(guess, frame)
            if link and has_subscribers(self._tf):
                self._tf.publish(encode_tf(TYPES, link, stamped))
        self._diagnostics.count(poses.stamp)

    def _publish_regions(self) -> None:
        """REP 155 knows one image, so this is the first camera's."""
        tracks = [track for track in self._fusion.association.tracks if track.person >= 0]
        self._regions.keep([track.person for track in tracks])
        for track in tracks if self._poses.people else ():
            for view in (view for view in track.chosen if view.camera == self._cameras[0]):
                stamped = self._captures.header(TYPES, view.stamp, self._first_camera_frame)
                self._regions.publish(track.person, view.sighting, view.lens.size, stamped)

    def _publish_rig(self) -> None:
        """In the poses' world. A rig from tags is repeated, so that late subscribers get no older one."""
        if not (self._rig_publisher and self._fusion.cameras.rig):
            return
        rig = self._fusion.anchor.rig_in_recording(self._fusion.cameras.rig)
        if rig is not self._published_rig:
            self._published_rig = rig
            self._reader.expect(*self._rig_publisher.publish(rig))

    def _status(self) -> Status:
        seen = max((float(pose.seen.mean()) for pose in self._poses.people), default=0.0)
        calibrated = self._fusion.cameras.rig is not None
        figures = {"people": len(self._poses.people), "bones_seen": seen, "calibrated": calibrated}
        return Status(figures, self._from_people.status)

    def _camera_statuses(self) -> Iterator[Status]:
        misses = self._fusion.misses if self._poses.people else {}
        for each in self._subscribers:
            yield each.status(self._fusion.health.get(each.camera, ViewHealth()), misses.get(each.camera))
