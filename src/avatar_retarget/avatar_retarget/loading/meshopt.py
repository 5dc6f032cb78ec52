"""A decoder for glTF's EXT_meshopt_compression, written from that extension's specification."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from pose_core.arrays import Bytes

# For 2 and for 4 bits a value: the values in each possible byte.
_FIELDS = {
    bits: [
        bytes(byte >> shift & (1 << bits) - 1 for shift in range(8 - bits, -1, -bits)) for byte in range(256)
    ]
    for bits in (2, 4)
}


def unpack(data: bytes, packing: dict[str, Any]) -> bytes:
    """`packing` is the extension's entry on the view. Damaged data raises ValueError or LookupError."""
    count, stride, mode = packing["count"], packing["byteStride"], packing["mode"]
    if data[0] != {"ATTRIBUTES": 0xA0, "TRIANGLES": 0xE1, "INDICES": 0xD1}[mode]:
        raise ValueError("its meshopt data is of an unknown version")
    if mode == "ATTRIBUTES":
        return _unfiltered(_attributes(data, count, stride), packing.get("filter", "NONE"))
    try:
        indices = _triangles(data, count // 3) if mode == "TRIANGLES" else _sequence(data, count)
    except StopIteration:
        raise ValueError("it is cut short") from None
    return np.array(indices, np.int64).astype({2: "<u2", 4: "<u4"}[stride]).tobytes()


def _attributes(data: bytes, count: int, stride: int) -> Bytes:
    """Decodes delta-coded vertex data to (count, stride). Each byte column comes in groups of 16."""
    if not 0 < stride <= 256:
        raise ValueError("its meshopt rows are too long")
    block, at = min(8192 // stride & ~15, 256), 1
    planes = [bytearray() for _ in range(stride)]
    for start in range(0, count, block):
        groups = (min(count - start, block) + 15) // 16
        for plane in planes:
            header, at = data[at : at + (groups + 3) // 4], at + (groups + 3) // 4
            modes, end = int.from_bytes(header, "little"), len(plane) + 16 * groups
            while modes:
                values, at = _group(data, at, modes & 3)
                plane += values
                modes >>= 2
            plane += bytes(end - len(plane))
    if at + max(stride, 32) != len(data):
        raise ValueError("its meshopt data has the wrong length")
    zigzag = np.array([np.frombuffer(plane, np.uint8, count) for plane in planes])
    changes = (zigzag >> 1) ^ (zigzag & 1) * np.uint8(255)
    return np.ascontiguousarray(changes.cumsum(1, np.uint8).T + np.frombuffer(data[-stride:], np.uint8))


def _group(data: bytes, at: int, mode: int) -> tuple[bytes | bytearray, int]:
    """Sixteen values of 0, 2, 4 or 8 bits, and where the next group starts."""
    if mode in (0, 3):
        return (data[at : at + 16], at + 16) if mode else (bytes(16), at)
    values = bytearray().join([_FIELDS[2 * mode][byte] for byte in data[at : at + 4 * mode]])
    at, place = at + 4 * mode, -1
    while (place := values.find(4**mode - 1, place + 1)) >= 0:  # all bits set: a whole byte follows
        values[place], at = data[at], at + 1
    return values, at


def _unfiltered(rows: Bytes, name: str) -> bytes:
    if name == "NONE":
        return rows.tobytes()
    if name == "EXPONENTIAL":
        words = rows.view("<i4")
        return np.ldexp(words << 8 >> 8, words >> 24).astype("<f4").tobytes()
    values = rows.view({4: "i1", 8: "<i2"}[rows.shape[1]])
    if name == "OCTAHEDRAL":
        xy = values[:, :2] / values[:, 2:3].clip(1)
        z = 1 - np.abs(xy).sum(1, keepdims=True)
        unit = np.hstack([xy - np.copysign(z.clip(max=0), xy), z])
        values[:, :3] = np.rint(
            unit / np.linalg.norm(unit, axis=1, keepdims=True) * np.iinfo(values.dtype).max
        )
    elif name == "QUATERNION":
        small = values[:, :3] / (values[:, 3:] | 3) / np.sqrt(2)
        largest = np.sqrt((1 - (small**2).sum(1, keepdims=True)).clip(0))
        places = ((values[:, 3:] & 3) + np.arange(4)) % 4
        np.put_along_axis(values, places, np.rint(np.hstack([largest, small]) * 32767), 1)
    else:
        raise ValueError(f"its meshopt filter {name} is unknown")
    return values.tobytes()


def _varint(stream: Iterator[int]) -> int:
    value = 0
    for shift in range(0, 35, 7):
        value |= ((byte := next(stream)) & 127) << shift
        if byte < 128:
            break
    return value


def _signed(zigzag: int) -> int:
    return ~(zigzag >> 1) if zigzag & 1 else zigzag >> 1


def _sequence(data: bytes, count: int) -> list[int]:
    stream, baselines, indices = iter(data[1:]), [0, 0], []
    for _ in range(count):
        change, which = divmod(_varint(stream), 2)
        baselines[which] += _signed(change)
        indices.append(baselines[which])
    return indices


def _triangles(data: bytes, count: int) -> list[int]:
    """Decodes triangle indices. Each code refers to FIFOs of recent edges and recent vertices."""
    stream, table = iter(data[1 + count :]), data[-16:]
    edges: deque[tuple[int, int]] = deque(maxlen=16)
    recent: deque[int] = deque(maxlen=16)
    fresh = last = 0
    indices: list[int] = []
    for code in data[1 : 1 + count]:
        edge, kind = divmod(code, 16)
        # Each new corner is "fresh", "stated", a step from the last stated one, or a place in `recent`.
        if edge < 15:
            corners, kinds = list(edges[edge]), [{0: "fresh", 13: "-", 14: "+", 15: "stated"}.get(kind, kind)]
        else:
            pair = table[kind] if kind < 14 else next(stream)
            fresh = 0 if kind >= 14 and not pair else fresh
            corners, kinds = [], ["stated" if kind == 15 else "fresh"]
            kinds += [{0: "fresh", 15: "stated"}.get(half, half - 1) for half in divmod(pair, 16)]
        new = []
        for how in kinds:
            if isinstance(how, int):
                corners.append(recent[how])
                continue
            if how == "fresh":
                corner, fresh = fresh, fresh + 1
            else:
                corner = last = last + (_signed(_varint(stream)) if how == "stated" else int(f"{how}1"))
            corners.append(corner)
            new.append(corner)
        a, b, c = corners
        recent.extendleft(new)
        edges.extendleft([(b, a), (c, b), (a, c)][edge < 15 :])
        indices += corners
    return indices
