"""A bag's topics and messages, be it a folder or one file."""

import logging
import re
import shutil
import weakref
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import TypeVar

import zstandard

from pose_core.errors import PoseError
from pose_ros.bags.cdr import deserialize
from pose_ros.bags.paths import METADATA, PACKED, parts
from pose_ros.bags.storage import McapFile, Record, SqliteFile, Topic, check_record
from pose_ros.codecs.messages import BadMessage, Message

T = TypeVar("T")
MOST_LISTED = 40

log = logging.getLogger(__name__)


class Bag:
    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise PoseError(f"There is no bag {path}. Check the path.")
        self.path = path = path.parent if path.name == METADATA else path
        self._files = [(file, self._open(file)) for file in _files_of(path)]
        self.topics: dict[str, Topic] = {}
        for _, storage in self._files:
            for name, topic in storage.topics.items():
                self.topics[name] = Topic(topic.kind, topic.count + self._count(name))
        spans = [s.span for _, s in self._files if any(topic.count for topic in s.topics.values())]
        self.start, self.end = min(spans, default=(0, 0))[0], max((last for _, last in spans), default=0)
        """When the first and last message were recorded, in nanoseconds."""

    def named(self, *kinds: str) -> list[str]:
        """The topics of those types that hold any message."""
        return sorted(name for name, topic in self.topics.items() if topic.kind in kinds and topic.count)

    def records(self, topics: Collection[str], start: int = 0) -> Iterator[Record]:
        """In the order in which they were recorded, from that time on."""
        for file, storage in self._files:
            with _reading(file):
                for record in storage.records(topics, start) if topics else ():
                    if record.data.startswith(zstandard.FRAME_HEADER):  # rosbag2 can pack each message
                        check_record(zstandard.frame_content_size(record.data))
                        record = record._replace(data=zstandard.decompress(record.data))
                    yield record

    def messages(self, topics: Collection[str]) -> Iterator[tuple[Record, Message]]:
        return self.decoded(topics, lambda record, message: (record, message))

    def decoded(
        self, topics: Collection[str], decode: Callable[[Record, Message], T], start: int = 0
    ) -> Iterator[T]:
        """What `decode` makes of each message. Bad ones are skipped, and reported at the end."""
        skipped, cause = 0, ""
        for record in self.records(topics, start):
            try:
                item = decode(record, deserialize(record.data, self.topics[record.topic].kind))
            except BadMessage as error:
                skipped, cause = skipped + 1, f"{record.topic}. {error}"
            else:
                yield item
        if skipped:
            log.warning("Skipped %d messages in %s, the last on %s", skipped, self.path, cause)

    def lacks(self, what: str, remedy: str) -> PoseError:
        """The error for a bag with no usable topic, which lists what it does hold."""
        lines = [f"  {name}  {topic.kind}  {topic.count}" for name, topic in sorted(self.topics.items())]
        if len(lines) > MOST_LISTED:
            lines[MOST_LISTED:] = [f"  and {len(lines) - MOST_LISTED} more"]
        held = "\n".join(["It holds (topic, type, messages):", *lines]) if lines else "It is empty."
        return PoseError(f"{self.path} has no {what}. {remedy} {held}")

    def _count(self, topic: str) -> int:
        return self.topics[topic].count if topic in self.topics else 0

    def _open(self, file: Path) -> McapFile | SqliteFile:
        if file.suffix.lower() == ".bag":
            raise PoseError(f"{file} is a ROS 1 bag. Convert it: rosbags-convert --src {file} --dst FOLDER")
        with _reading(file):
            plain = self._unpacked(file) if file.suffix == PACKED else file
            return SqliteFile(plain) if plain.suffix.lower() == ".db3" else McapFile(plain)

    def _unpacked(self, file: Path) -> Path:
        """A plain copy, which lasts as long as this bag."""
        copy = Path(mkdtemp(), file.stem)
        weakref.finalize(self, shutil.rmtree, copy.parent, ignore_errors=True)
        with file.open("rb") as packed:
            try:
                with copy.open("wb") as plain:
                    zstandard.ZstdDecompressor().copy_stream(packed, plain)
            except OSError as error:
                raise PoseError(
                    f"it cannot be unpacked into {copy.parent.parent} ({error.strerror}). "
                    "Free some space, or set TMPDIR to a larger disk"
                ) from None
        return copy


def _files_of(path: Path) -> list[Path]:
    files = parts(path) if path.is_dir() else [path]
    if not files:
        raise PoseError(f"{path} holds no .mcap or .db3 file. Name a bag's own folder, or one of its files.")
    if len({re.sub(r"_\d+\.[\w.]+$", "", file.name) for file in files}) > 1:
        raise PoseError(f"{path} holds several bags, such as {files[0].name}. Name one of them.")
    return [file for file in files if file.stat().st_size] or files  # a kill can leave the last one empty


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise PoseError(f"Cannot read {file}. Check its permissions.") from None
    except PoseError as error:
        raise PoseError(f"Cannot read {file}: {error}.") from None
    except Exception as error:  # damage surfaces as anything, from any of four libraries
        cause = str(error)[:100] or type(error).__name__
        raise PoseError(f"{file} is no bag, or is damaged ({cause}). Copy or record it again.") from None
