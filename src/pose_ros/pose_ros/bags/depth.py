"""A bag's colour frames, each with the aligned depth image that was recorded beside it."""

import logging
from collections.abc import Iterator
from contextlib import suppress

from pose_core.frame import Frame
from pose_core.live.depth_pairing import DepthPairing
from pose_ros.bags.cdr import deserialize, nanoseconds
from pose_ros.bags.reader import Bag
from pose_ros.bags.storage import Record
from pose_ros.codecs.depth import decode_depth, depth_topics, is_aligned
from pose_ros.codecs.images import COMPRESSED, IMAGE, decode_frame
from pose_ros.codecs.messages import BadMessage, Message, seconds

Times = tuple[int, int]
"""A frame's stamp, and when it was recorded, in nanoseconds."""

log = logging.getLogger(__name__)


def find_depth_topic(bag: Bag, topic: str, header: Message) -> str | None:
    """The depth that is aligned with the images of `topic`, of which one has this `header`."""
    for candidate in depth_topics(topic, bag.named(IMAGE, COMPRESSED)):
        with suppress(BadMessage):
            message = deserialize(next(bag.records([candidate])).data, bag.topics[candidate].kind)
            decode_depth(message)
            if is_aligned(candidate, message.header, topic, header):
                log.info("The depth on %s is used.", candidate)
                return candidate
            log.info("The depth on %s is not aligned with %s.", candidate, topic)
    return None


def frames_with_depth(
    bag: Bag, topic: str, depth_topic: str | None, name: str, start: int = 0
) -> Iterator[tuple[Frame, Times]]:
    pairing: DepthPairing[Times] = DepthPairing()

    def decode(record: Record, message: Message) -> list[tuple[Frame, Times]]:
        if record.topic == depth_topic:
            return pairing.add_depth(seconds(message.header), decode_depth(message))
        return pairing.add_frame(decode_frame(message, name), (nanoseconds(message.header), record.time))

    for ready in bag.decoded([topic, depth_topic or topic], decode, start):
        yield from ready
    yield from pairing.flush()
