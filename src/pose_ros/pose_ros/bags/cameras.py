"""The cameras in a bag, each as a source of frames."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.frame import Frame
from pose_ros.bags.cdr import deserialize, nanoseconds
from pose_ros.bags.depth import find_depth_topic, frames_with_depth
from pose_ros.bags.monotonic_stamps import MonotonicStamps
from pose_ros.bags.reader import Bag
from pose_ros.bags.seeking import skipping
from pose_ros.codecs.images import COMPRESSED, IMAGE, decode_frame
from pose_ros.codecs.messages import BadMessage, Message

OWN_CLOCK = 10**9
"""Nanoseconds. A camera whose stamps lag the recording by so much more than another's has its own clock."""
SMALLEST = 16
"""Pixels along an image's shorter side."""
_TRIES = 5


class BagCamera:
    """A `Source`. The bag's first image, of whichever camera, is stamped zero."""

    live = False

    def __init__(self, bag: Bag, topic: str) -> None:
        """Raises BadMessage if the topic's first few messages are no usable images."""
        self.bag, self.topic, self.name = bag, topic, ""
        self.namespace = topic.removesuffix("/compressed").rpartition("/")[0]
        self.duration: float | None = (bag.end - bag.start) / 1e9
        self._header, recorded = self._first_image()
        self.first, self.recorded = nanoseconds(self._header), recorded
        """Its first image's stamp, and when that was recorded, in nanoseconds."""
        self.epoch = self.first
        """The stamp in the bag that is zero in the frames."""
        self.place_at: Callable[[int], Floats | None] = lambda _: None
        """Its `world_from_camera` at a stamp in the bag, if `bag_rig` has found that it moves."""
        self._closed = False

    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        stamps = MonotonicStamps()
        read = partial(frames_with_depth, self.bag, self.topic, self._depth_topic, self.name)
        for frame, times in skipping(self.bag, self.topic, start - (self.first - self.epoch) / 1e9, read):
            if self._closed:
                return
            elapsed = stamps.elapsed(*times)
            if elapsed is not None and (stamp := (self.first - self.epoch + elapsed) / 1e9) >= start:
                yield replace(frame, stamp=stamp, world_from_camera=self.place_at(self.first + elapsed))

    def close(self) -> None:
        self._closed = True

    @cached_property
    def _depth_topic(self) -> str | None:
        return find_depth_topic(self.bag, self.topic, self._header)

    def _first_image(self) -> tuple[Message, int]:
        """Its header, and when it was recorded."""
        fault = BadMessage("It has no message.")
        for _, record in zip(range(_TRIES), self.bag.records([self.topic]), strict=False):
            try:
                message = deserialize(record.data, self.bag.topics[self.topic].kind)
                if min(size := decode_frame(message, "").picture.size) < SMALLEST:
                    raise BadMessage(f"{size[0]}x{size[1]} pixels are too few to show a person.")
                return message.header, record.time
            except BadMessage as error:
                fault = error
        raise fault


def bag_cameras(bag: Bag, wanted: Sequence[str] = ()) -> list[BagCamera]:
    """One for each namespace that has usable images, or just those `wanted`, by name or by topic."""
    found: defaultdict[str, list[BagCamera]] = defaultdict(list)
    faults = ""
    for topic in sorted(bag.named(IMAGE, COMPRESSED), key=lambda topic: _preference(bag, topic)):
        try:
            camera = BagCamera(bag, topic)
            found[camera.namespace].append(camera)
        except BadMessage as error:
            faults += f"{topic}: {error} "
    if not found:
        raise bag.lacks("usable pictures", faults or "Record Image or CompressedImage topics.")
    choices = {}
    for name, space in _names(sorted(found)).items():
        for camera in found[space]:
            camera.name = name
        choices[name] = found[space][0]
    by_topic = {camera.topic: camera for each in found.values() for camera in each}
    if unknown := [name for name in wanted if name not in choices | by_topic]:
        raise PoseError(f"{bag.path} has no camera {unknown[0]}; choose from: {', '.join(choices)}.")
    cameras = [(choices | by_topic)[name] for name in wanted or choices]
    _put_on_one_clock(cameras)
    return cameras


def _preference(bag: Bag, topic: str) -> tuple[bool, bool, bool]:
    """The camera's own images come before those made from them, and raw ones before their JPEGs."""
    base = topic.removesuffix("/compressed")
    return not base.endswith("/image_raw"), "rect" in base, bag.topics[topic].kind == COMPRESSED


def _names(namespaces: list[str]) -> dict[str, str]:
    """The namespaces by name: their last part or, where two share that, all parts."""
    short = [space.rpartition("/")[2] or "camera" for space in namespaces]
    shared = Counter(short)
    return {
        name if shared[name] == 1 else space.strip("/").replace("/", "_"): space
        for name, space in zip(short, namespaces, strict=True)
    }


def _put_on_one_clock(cameras: list[BagCamera]) -> None:
    lag = cameras[0].recorded - cameras[0].first
    for camera in cameras:
        if not camera.first or abs(camera.recorded - camera.first - lag) > OWN_CLOCK:
            camera.first = camera.recorded - lag
    for camera in cameras:
        camera.epoch = min(other.first for other in cameras)
