"""A bag with the topics that the nodes would publish: the people, the rig and, on request, the images."""

from collections.abc import Iterator
from contextlib import contextmanager

from pose_app.outputs.output import Output
from pose_core.frame import Frame
from pose_core.io.output_files import OutputFile
from pose_core.live.person_selector import PersonSelector
from pose_core.pose import Poses
from pose_core.rig import Rig
from pose_ros.bags.cdr import TYPES, nanoseconds, serialize
from pose_ros.bags.takes import encode_take_frame
from pose_ros.bags.writer import BagWriter
from pose_ros.codecs.images import encode_compressed
from pose_ros.codecs.messages import Message, header
from pose_ros.codecs.rigs import encode_rig
from pose_ros.names import namespace, optical_frame
from pose_ros.settings import FrameSettings

_FRAMES = FrameSettings()


class BagFile(Output):
    def __init__(self, writer: BagWriter, images: bool) -> None:
        self._writer, self._images = writer, images
        self._rig: Rig | None = None
        self._written_rig: Rig | None = None
        self._selector = PersonSelector()
        self.is_worth_keeping = False

    def show_rig(self, rig: Rig | None) -> None:
        self._rig = rig

    def show_frame(self, frame: Frame) -> None:
        if self._images:
            stamped = self._header(frame.stamp, optical_frame(frame.camera))
            image = encode_compressed(TYPES, frame.picture, stamped)
            self._put(f"{namespace(frame.camera)}/image_raw/compressed", image, stamped)
            self.is_worth_keeping = True

    def write(self, bodies: Poses) -> None:
        stamped = self._header(bodies.stamp, _FRAMES.world_frame)
        if self._rig and self._rig is not self._written_rig:
            self._written_rig = self._rig
            infos, tf = encode_rig(TYPES, self._rig, self.epoch / 1e9 + bodies.stamp, _FRAMES)
            for name, info in infos.items():
                self._put(f"{namespace(name)}/camera_info", info, stamped)
            self._put("tf_static", tf, stamped)
        for topic, message in encode_take_frame(bodies, stamped, *self._selector(bodies)):
            self._put(topic, message, stamped)
        self.is_worth_keeping |= bool(bodies.people)

    def _header(self, stamp: float, frame: str) -> Message:
        stamped = header(TYPES, max(stamp, 0), frame)
        stamped.stamp.sec, stamped.stamp.nanosec = divmod(self.epoch + nanoseconds(stamped), 10**9)
        return stamped

    def _put(self, topic: str, message: Message, stamped: Message) -> None:
        self._writer.write(f"/{topic}", message.__msgtype__, nanoseconds(stamped), serialize(message))


@contextmanager
def bag_file(file: OutputFile, images: bool) -> Iterator[BagFile]:
    """A bag always grows under its own name, where a kill leaves it ready to open."""
    writer = BagWriter(file.path)
    output, file.path = BagFile(writer, images), writer.path
    try:
        yield output
    except BaseException:
        if file.live and output.is_worth_keeping:
            writer.close()
        else:
            writer.discard()
        raise
    writer.close()
