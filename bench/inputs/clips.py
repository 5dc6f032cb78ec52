"""Shorter and longer clips from a real one, with its own codec settings."""

from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import TypeVar

import av

T = TypeVar("T")


def recut(source: Path, folder: Path, frames: int | None = None, repeats: int = 1) -> Path:
    """The first `frames` of a clip, `repeats` times over, under the same name in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    with av.open(str(folder / source.name), "w", options={"movflags": "faststart"}) as target:
        offset = 0
        for repeat in range(repeats):
            with av.open(str(source)) as clip:
                if not repeat:
                    stream = target.add_stream_from_template(clip.streams.video[0], opaque=True)
                packets = [packet for packet in clip.demux(video=0) if packet.size]
                if frames:  # a trimmed clip starts with packets that are decoded but not shown
                    del packets[frames + sum((packet.pts or 0) < 0 for packet in packets) :]
                for packet in packets:
                    packet.pts, packet.dts = (packet.pts or 0) + offset, (packet.dts or 0) + offset
                    packet.stream = stream
                offset += sum(packet.duration or 0 for packet in packets)
                target.mux(packets)
    return folder / source.name


def count_frames(path: Path) -> int:
    """By decoding, since headers overstate it."""
    with av.open(str(path)) as clip:
        return sum(1 for _ in clip.decode(video=0))


def to_and_fro(frames: Sequence[T], count: int | None = None) -> list[T]:
    """Forwards and backwards in turn, so that there is no jump: `count` frames, or one whole round."""
    round_trip = [*frames, *frames[-2:0:-1]]
    return list(islice(cycle(round_trip), count or len(round_trip)))


def name_of(video: Path) -> str:
    """For the cache: several takes have a videos/cam01.mp4."""
    return "-".join(video.with_suffix("").parts[-3:])
