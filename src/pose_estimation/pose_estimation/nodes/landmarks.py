"""The landmarks node: one camera's pictures in, the people in them out."""

from functools import partial

from sensor_msgs.msg import PointCloud2

from pose_core.frame import Frame
from pose_core.landmarks import Sighting
from pose_estimation.landmarker import make_landmarker, make_live_landmarker
from pose_estimation.node_settings import RivalSettings
from pose_estimation.settings import LandmarkSettings
from pose_ros.codecs.landmarks import encode_landmarks
from pose_ros.codecs.messages import Message
from pose_ros.nodes.camera_topics import ImageSubscriber
from pose_ros.nodes.depth_topics import DepthSubscriber
from pose_ros.nodes.diagnostics import Diagnostics, Status
from pose_ros.nodes.parameters import LiveSettings, declare
from pose_ros.nodes.stage_node import STREAM, StageNode, has_subscribers
from pose_ros.nodes.types import TYPES
from pose_ros.settings import TransportSettings


class LandmarksNode(StageNode):
    def __init__(self) -> None:
        super().__init__("landmarks")
        # A node with rivals does not know how many, so it cannot tell whether a core is spare.
        make = (
            partial(make_landmarker, cameras=2)
            if declare(self, RivalSettings).rivals
            else make_live_landmarker
        )
        self._landmarker = LiveSettings(self, LandmarkSettings, make)
        transport = declare(self, TransportSettings).transport
        self._landmarks = self.create_publisher(PointCloud2, "landmarks", STREAM)
        self._people: tuple[Sighting, ...] = ()
        wanted = partial(has_subscribers, self._landmarks)
        self._diagnostics = Diagnostics(self, wanted=wanted, own=self._status)
        on_frame = DepthSubscriber(self, "image_raw", self._on_frame)
        ImageSubscriber(self, "image_raw", self.camera, transport, on_frame, wanted)

    def _on_frame(self, frame: Frame, header: Message) -> None:
        view = self._landmarker.value(frame)
        self._landmarks.publish(encode_landmarks(TYPES, view, header))
        self._people = view.people
        self._diagnostics.count(frame.stamp)

    def _status(self) -> Status:
        confidence = max((float(person.confidence.mean()) for person in self._people), default=0.0)
        return Status({"people": len(self._people), "confidence": confidence})
