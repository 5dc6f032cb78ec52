"""A rig in the graph: each camera's camera_info, and its place in TF."""

from collections import deque
from collections.abc import Callable, Collection, Sequence
from functools import partial

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo
from tf2_msgs.msg import TFMessage

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.rig import Rig
from pose_ros.codecs.messages import Message
from pose_ros.codecs.rigs import RigReader, encode_rig
from pose_ros.names import namespace
from pose_ros.nodes.camera_topics import subscribe_to_camera_info
from pose_ros.nodes.stage_node import LATCHED, STEADY_CLOCK, StageNode
from pose_ros.nodes.types import TYPES
from pose_ros.settings import FrameSettings

_LATCHED_BY_MANY = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_SHARED_BY_MANY = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
_OWN_NODES = {"fusion", "humans", "_NODE_NAME_UNKNOWN_"}
_POLL_PERIOD = 0.5


class RigPublisher:
    def __init__(self, node: StageNode, cameras: Sequence[str], frames: FrameSettings) -> None:
        self._node, self._frames = node, frames
        self._tf = node.create_publisher(TFMessage, "/tf_static", LATCHED)
        self._infos = {
            name: node.create_publisher(CameraInfo, f"{namespace(name)}/camera_info", LATCHED)
            for name in cameras
        }

    def publish(self, rig: Rig, moving: Collection[str] = ()) -> tuple[dict[str, Message], Message]:
        """Takes and returns what `encode_rig` does."""
        infos, tf = encode_rig(TYPES, rig, self._node.now(), self._frames, moving)
        for name, info in infos.items():
            self._infos[name].publish(info)
        self._tf.publish(tf)
        return infos, tf


class RigSubscriber:
    """Calls back once every camera is known, and again whenever one changes.

    A chain may pass through /tf, as on a robot or a pan-tilt head. That topic is busy, so it is subscribed
    to only once something other than POSE publishes there, and only if static links do not make the rig.
    """

    def __init__(
        self,
        node: StageNode,
        reader: RigReader,
        frames: FrameSettings,
        on_rig: Callable[[Rig], None],
        on_lens: Callable[[Camera], None],
    ) -> None:
        """`on_lens` gets each new lens that does not complete a rig."""
        self._node, self._reader, self._on_rig, self._on_lens = node, reader, on_rig, on_lens
        self._world = frames.world_frame
        self._subscribed_to_tf = self._is_static = False
        self._own_links: deque[tuple[str, float]] = deque(maxlen=300)
        """Child frame and x of our own latest links, to know them from a true one when they come back."""
        node.create_subscription(TFMessage, "/tf_static", self._on_static, _LATCHED_BY_MANY)
        for camera in reader.cameras:
            subscribe_to_camera_info(node, f"{namespace(camera)}/camera_info", partial(self._on_info, camera))
        node.create_timer(_POLL_PERIOD, self._poll_tf, clock=STEADY_CLOCK)

    def place(self, guess: Camera, frame: str) -> dict[str, Floats]:
        """The link from the world that puts a lone camera's frame where it is guessed to be.

        It holds the top of that frame's tree, since no frame may have two parents. If TF already has the
        camera's place there is no link: that place and the guessed lens become the rig.
        """
        if self._reader.tree.lookup(self._world, frame) is not None:
            self._reader.assume(guess, frame)
            self._report_new_rig()
            return {}
        root, root_from_frame = self._reader.tree.root(frame)
        world_from_root = guess.world_from_camera @ np.linalg.inv(root_from_frame)
        self._own_links.append((root, float(world_from_root[0, 3])))
        return {root: world_from_root}

    def _on_info(self, camera: str, message: Message) -> None:
        lens = self._reader.add_info(message, camera)
        if lens and not self._report_new_rig() and lens.matrix[0, 0] > 0:
            self._on_lens(lens)

    def _on_static(self, message: Message) -> None:
        self._reader.add_tf(message)
        self._report_new_rig()

    def _report_new_rig(self) -> bool:
        self._is_static = self._reader.is_static
        if rig := self._reader.news():
            self._on_rig(rig)
        return rig is not None

    def _on_tf(self, message: Message) -> None:
        for link in message.transforms:
            if (link.child_frame_id, link.transform.translation.x) not in self._own_links:
                self._reader.tree.add_moving(link)

    def _poll_tf(self) -> None:
        if self._subscribed_to_tf:
            self._report_new_rig()
        elif not self._is_static:
            publishers = self._node.get_publishers_info_by_topic(self._node.resolve_topic_name("/tf"))
            if {publisher.node_name for publisher in publishers} - _OWN_NODES:
                self._subscribed_to_tf = True
                self._node.create_subscription(TFMessage, "/tf", self._on_tf, _SHARED_BY_MANY)
