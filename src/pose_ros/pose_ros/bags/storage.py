"""One file of a bag, MCAP or sqlite3. Each call opens it anew, so threads can read side by side."""

import io
import logging
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mcap import records
from mcap.exceptions import EndOfFile
from mcap.reader import SeekingReader
from mcap.stream_reader import StreamReader, breakup_chunk
from mcap.writer import MCAP0_MAGIC

from pose_core.errors import PoseError

MAX_RECORD = 256_000_000
"""Bytes of a message, or of a chunk of them, once unpacked. The largest raw image has 144 MB."""

log = logging.getLogger(__name__)


def check_record(size: int) -> None:
    if size > MAX_RECORD:
        raise PoseError(
            f"a message or chunk in it is over {MAX_RECORD // 10**6} MB, or it is damaged. "
            "Record it again, without topics that large"
        )


class Record(NamedTuple):
    time: int
    """When it was recorded, in nanoseconds."""
    topic: str
    data: bytes


@dataclass(frozen=True)
class Topic:
    kind: str
    count: int


class McapFile:
    """Read through its index or, if it was cut off before it got one, from front to back."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.topics: dict[str, Topic] = {}
        with path.open("rb") as file:
            reader = SeekingReader(file)
            file.seek(-len(MCAP0_MAGIC), io.SEEK_END)
            self._has_ending = file.read() == MCAP0_MAGIC and file.tell() > 8
            summary = reader.get_summary() if self._has_ending else None
        self._indexed = False
        if summary and summary.chunk_indexes and summary.channels and (totals := summary.statistics):
            self._indexed = True
            check_record(max(chunk.uncompressed_size for chunk in summary.chunk_indexes))
            for number, channel in summary.channels.items():
                kind = _kind(channel, summary.schemas)
                self._count(channel.topic, kind, totals.channel_message_counts.get(number, 0))
            self.span = totals.message_start_time, totals.message_end_time
        else:
            self._survey()

    def records(self, topics: Collection[str], start: int) -> Iterator[Record]:
        if not self._indexed:
            yield from (
                record for _, record in self._scan() if record.topic in topics and record.time >= start
            )
            return
        with self._path.open("rb") as file:
            reader = SeekingReader(file, validate_crcs=True)
            for _, channel, message in reader.iter_messages(topics, starting_at=start):
                yield Record(message.log_time, channel.topic, message.data)

    def _count(self, topic: str, kind: str, count: int) -> None:
        self.topics[topic] = Topic(kind, count + self.topics.get(topic, Topic(kind, 0)).count)

    def _survey(self) -> None:
        counts: Counter[tuple[str, str]] = Counter()
        first, last = 2**63, 0
        for kind, record in self._scan():
            counts[record.topic, kind] += 1
            first, last = min(first, record.time), max(last, record.time)
        for (topic, kind), count in counts.items():
            self._count(topic, kind, count)
        self.span = min(first, last), last
        if self._is_cut_off:
            log.warning("%s was cut off. Its first %.1f s are read.", self._path, (last - self.span[0]) / 1e9)

    def _scan(self) -> Iterator[tuple[str, Record]]:
        schemas: dict[int, records.Schema] = {}
        channels: dict[int, records.Channel] = {}
        self._is_cut_off = True
        with _WholeReads(io.FileIO(self._path)) as file, self._up_to_the_cut(channels):
            for item in _unpacked(StreamReader(file, emit_chunks=True, validate_crcs=True)):
                if isinstance(item, records.Schema):
                    schemas[item.id] = item
                elif isinstance(item, records.Channel):
                    channels[item.id] = item
                elif isinstance(item, records.Message):
                    channel = channels[item.channel_id]
                    yield _kind(channel, schemas), Record(item.log_time, channel.topic, item.data)
            self._is_cut_off = False

    @contextmanager
    def _up_to_the_cut(self, channels: Collection[int]) -> Iterator[None]:
        """A kill leaves half a chunk at the end of a file. A power cut may also leave zeros inside it."""
        try:
            yield
        except Exception as error:  # each decompressor has errors of its own
            is_torn = channels and not self._has_ending and not isinstance(error, PoseError)
            if not (is_torn or isinstance(error, EndOfFile)):
                raise


def _unpacked(reader: StreamReader) -> Iterator[records.McapRecord]:
    for item in reader.records:
        if isinstance(item, records.Chunk):
            check_record(item.uncompressed_size)
            yield from breakup_chunk(item, validate_crc=True)
        else:
            yield item


def _kind(channel: records.Channel, schemas: dict[int, records.Schema]) -> str:
    name = schemas[channel.schema_id].name if channel.schema_id in schemas else "unknown"
    return name if channel.message_encoding == "cdr" else f"{name} as {channel.message_encoding}"


class _WholeReads(io.BufferedReader):
    """Half a record counts as none."""

    def read(self, size: int | None = -1) -> bytes:
        check_record(size or 0)
        if len(data := super().read(size)) < (size or 0):
            raise EndOfFile
        return data


class SqliteFile:
    def __init__(self, path: Path) -> None:
        self._uri = f"{path.absolute().as_uri()}?mode=ro"
        counts = (
            "SELECT name, type, count(messages.id) FROM topics LEFT JOIN messages ON topic_id = topics.id"
        )
        with closing(sqlite3.connect(self._uri, uri=True)) as database:
            rows = database.execute(f"{counts} GROUP BY name")
            self.topics = {name: Topic(kind, count) for name, kind, count in rows}
            totals = "SELECT min(timestamp), max(timestamp), max(length(data)) FROM messages"
            first, last, largest = database.execute(totals).fetchone()
        check_record(largest or 0)
        self.span = first or 0, last or 0

    def records(self, topics: Collection[str], start: int) -> Iterator[Record]:
        query = (
            "SELECT timestamp, name, data FROM messages JOIN topics ON topic_id = topics.id "
            f"WHERE timestamp >= ? AND name IN ({','.join('?' * len(topics))}) ORDER BY timestamp"
        )
        with closing(sqlite3.connect(self._uri, uri=True, check_same_thread=False)) as database:
            for row in database.execute(query, (start, *topics)):
                yield Record(*row)
