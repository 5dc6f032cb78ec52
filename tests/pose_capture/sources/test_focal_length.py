from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from pose_capture.sources.media.focal_length import KEY
from pose_core.io.mp4 import boxes, find_boxes
from tests.support.clips import colour_card, frames_of, write_clip

EXPECTED = 26 * np.hypot(160, 96) / 43.267


def box(kind, *parts):
    content = b"".join(parts)
    return (8 + len(content)).to_bytes(4) + kind + content


def add_metadata(path, value, data_type, in_track):
    """As an iPhone writes it. FFmpeg puts `moov` last, so no offset into the file changes."""
    data = path.read_bytes()
    keys = box(
        b"keys", (2).to_bytes(8), box(b"mdta", b"com.apple.quicktime.make"), box(b"mdta", KEY.encode())
    )
    items = [(1, 1, b"Apple"), (2, data_type, value)]
    values = [
        box(key.to_bytes(4), box(b"data", kind.to_bytes(4), bytes(4), text)) for key, kind, text in items
    ]
    meta = box(b"meta", box(b"hdlr", bytes(8), b"mdta", bytes(14)), keys, box(b"ilst", *values))
    (moov,) = find_boxes(BytesIO(data), 0, len(data), b"moov")
    children = [
        box(each.kind, data[each.start : each.end], meta * (in_track and each.kind == b"trak"))
        for each in boxes(BytesIO(data), moov.start, moov.end)
    ]
    path.write_bytes(data[: moov.start - 8] + box(b"moov", *children, meta * (not in_track)))


@pytest.mark.parametrize("in_track", [True, False])
@pytest.mark.parametrize(
    ("value", "data_type", "expected"),
    [
        (b"26", 1, EXPECTED),
        (b"26.00mm", 1, EXPECTED),
        (b"\0\0\0\x1a", 21, EXPECTED),
        (b"0", 1, 0),
        (b"nan", 1, 0),
    ],
)
def test_a_phones_video(tmp_path, in_track, value, data_type, expected):
    path = write_clip(tmp_path / "a.mov", [colour_card()] * 2)
    assert next(frames_of(path)).focal_length == 0
    add_metadata(path, value, data_type, in_track)
    assert [frame.focal_length for frame in frames_of(path)] == pytest.approx([expected] * 2, rel=1e-3)


def test_a_photo_taken_upright(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 26
    Image.fromarray(colour_card()).save(tmp_path / "1.jpg", exif=exif)
    Image.fromarray(np.rot90(colour_card())).save(tmp_path / "2.jpg")
    assert [frame.focal_length for frame in frames_of(tmp_path)] == pytest.approx([EXPECTED, 0], rel=1e-3)


@given(st.lists(st.sampled_from([0, 1, 4, 8, 12, 16, 2**32 - 1]).map(lambda n: n.to_bytes(4)), max_size=12))
def test_a_walk_over_damaged_boxes_only_goes_forward(words):
    data = b"".join(words)
    edges = [edge for each in boxes(BytesIO(data), 0, len(data)) for edge in (each.start, each.end)]
    assert edges == sorted(edges)
