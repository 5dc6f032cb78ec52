"""Writes a new MCAP bag that is whole after each flush, so that a kill costs only what came since."""

import json
import struct
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

from mcap.writer import MCAP0_MAGIC, Writer

from pose_core.errors import PoseError
from pose_core.io.files import cannot_write, replacing, sync
from pose_core.io.output_files import periodically
from pose_ros.bags.cdr import definition
from pose_ros.bags.paths import METADATA, is_new, is_one_file, new_name, parts
from pose_ros.bags.reader import Bag

LATCHED_TOPICS = ("/tf_static", "/camera_info", "/robot/enabled")
"""Topics that end so are marked for `ros2 bag play` to latch, as their publishers do."""

_ENDING = struct.pack("<BQI", 0x0F, 4, 0) + struct.pack("<BQQQI", 0x02, 20, 0, 0, 0) + MCAP0_MAGIC
"""MCAP's Data End record, a Footer that points to no summary, and the closing magic."""
_QOS = (
    "- {history: 1, depth: 10, reliability: 1, durability: %d, deadline: {sec: 0, nsec: 0}, "
    "lifespan: {sec: 0, nsec: 0}, liveliness: 1, liveliness_lease_duration: {sec: 0, nsec: 0}, "
    "avoid_ros_namespace_conventions: false}"
)


class BagWriter:
    """`NAME.mcap` is one file; any other path is a folder as rosbag2 makes it. Any thread may write.

    If the name is taken, `path` becomes the next free one. With `resume`, a bag's folder gets one more file.
    """

    def __init__(self, path: Path, resume: bool = False) -> None:
        self.path, self._lock = path, threading.Lock()
        self._channels: dict[str, int] = {}
        self._schemas: dict[str, int] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self._first: int | None = None
        self._last = 0
        with self._writing():
            self._file = self._create_file(resume)
            self._mcap: Any = Writer(cast(IO[bytes], self._file))
            self._mcap.start("ros2", "POSE")
        self.flush()
        self._flushing = ExitStack()
        self._flushing.enter_context(periodically(self._save))

    def write(self, topic: str, kind: str, time: int, data: bytes) -> None:
        """`time` is in nanoseconds. It is held from going back, which some readers refuse."""
        with self._writing():
            if self._file.failure:
                raise self._file.failure
            if kind not in self._schemas:
                self._schemas[kind] = self._mcap.register_schema(kind, "ros2msg", definition(kind).encode())
            if topic not in self._channels:
                metadata = {"offered_qos_profiles": _qos(topic)}
                self._channels[topic] = self._mcap.register_channel(
                    topic, "cdr", self._schemas[kind], metadata
                )
            self._last = max(self._last, time)
            self._first = self._last if self._first is None else self._first
            self._mcap.add_message(self._channels[topic], self._last, data, self._last)
            self._counts[topic, kind] += 1

    def flush(self) -> None:
        with self._writing():
            self._mcap.flush()
            self._describe()

    def close(self) -> None:
        self._flushing.close()
        with self._writing(), self._file.raw:
            self._mcap.finish()
            self._file.flush(ending=b"")
            self._describe()
        sync(self._file.path)

    def discard(self) -> None:
        """Remove what this writer has made."""
        self._flushing.close()
        self._file.raw.close()
        self._file.path.unlink()
        if self.path.is_dir() and not parts(self.path):
            (self.path / METADATA).unlink(missing_ok=True)
            with suppress(OSError):
                self.path.rmdir()

    def _save(self) -> None:
        with suppress(PoseError):  # the next write reports it
            self.flush()
        sync(self._file.path)

    def _create_file(self, resume: bool) -> "_WholeFile":
        while not resume:
            self.path = new_name(self.path)
            try:
                return _WholeFile(self._next_file(resume))
            except FileExistsError:
                if is_new(self.path):  # otherwise another run took the name just now
                    raise
        return _WholeFile(self._next_file(resume))

    def _next_file(self, resume: bool) -> Path:
        if is_one_file(self.path):
            return self.path
        self.path.mkdir(parents=True, exist_ok=True)
        if earlier := parts(self.path) if resume else []:
            bag = Bag(self.path)
            self._counts.update({(name, topic.kind): topic.count for name, topic in bag.topics.items()})
            self._first, self._last = bag.start if bag.topics else None, bag.end
        return self.path / f"{self.path.resolve().name.lstrip('.')}_{len(earlier)}.mcap"

    def _describe(self) -> None:
        """A folder's metadata.yaml. It is written as JSON, which is YAML too and far quicker to make."""
        if is_one_file(self.path):
            return
        topics = [
            {
                "topic_metadata": {"name": name, "type": kind, "serialization_format": "cdr"}
                | {"offered_qos_profiles": _qos(name)},
                "message_count": count,
            }
            for (name, kind), count in self._counts.items()
        ]
        information = {
            "version": 4,
            "storage_identifier": "mcap",
            "relative_file_paths": [file.name for file in parts(self.path)],
            "starting_time": {"nanoseconds_since_epoch": self._first or 0},
            "duration": {"nanoseconds": self._last - (self._first or 0)},
            "message_count": self._counts.total(),
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
        }
        with replacing(self.path / METADATA) as draft:
            text = json.dumps({"rosbag2_bagfile_information": information}, indent=2, ensure_ascii=False)
            draft.write_text(text, encoding="utf-8")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except OSError as error:
            raise cannot_write(self.path, error.strerror) from None


def _qos(topic: str) -> str:
    return _QOS % (1 if topic.endswith(LATCHED_TOPICS) else 2)


class _WholeFile:
    """Each flush appends what was written and then an ending, which the next flush writes over."""

    def __init__(self, path: Path) -> None:
        self.path, self.raw = path, path.open("xb", buffering=0)
        self.failure: OSError | None = None
        self._size, self._waiting = 0, bytearray()

    def write(self, data: bytes) -> None:
        self._waiting += data

    def tell(self) -> int:
        return self._size + len(self._waiting)

    def flush(self, ending: bytes = _ENDING) -> None:
        left = memoryview(self._waiting + ending)
        try:
            self.raw.seek(self._size)
            while left:
                left = left[self.raw.write(left) :]
        except OSError as error:
            self.failure = error
            with suppress(OSError):  # the last ending had room, so the file can be whole again
                self.raw.truncate(self.raw.seek(self._size) + len(_ENDING))
                self.raw.write(_ENDING)
            raise
        self._size, self._waiting = self.tell(), bytearray()
