import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pose_core.errors import PoseError
from pose_core.frame import JpegPicture, RgbPicture, YuvPicture
from tests.support.clips import colour_card
from tests.support.streams import jpeg


def as_yuv(rgb, turns=0, **conversion):
    stored = av.VideoFrame.from_ndarray(np.ascontiguousarray(np.rot90(rgb, -turns)), format="rgb24")
    return YuvPicture.of(stored.reformat(format="yuv420p", **conversion), turns)


def centred_on(point, scale, angle, side):
    linear = scale * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return np.column_stack([linear, point - linear.sum(1) * (side - 1) / 2])


@pytest.mark.parametrize("span", ["MPEG", "JPEG"])
@pytest.mark.parametrize("standard", ["ITU601", "ITU709"])
def test_colours_follow_the_videos_matrix_and_range(standard, span):
    for colour in [(230, 30, 30), (30, 230, 30), (30, 30, 230), (5, 5, 5), (250, 250, 250)]:
        picture = as_yuv(
            np.full((16, 16, 3), colour, np.uint8), dst_colorspace=standard, dst_color_range=span
        )
        assert picture.rgb()[8, 8].tolist() == pytest.approx(colour, abs=3)


@given(st.floats(0.5, 9), st.floats(-4, 4), st.integers(0, 3), st.booleans())
def test_a_spot_is_where_the_map_says_at_any_scale_and_turn(scale, angle, turns, planar):
    spot = np.array([171.3, 120.6])
    y, x = np.indices((250, 334))
    glow = 250 * np.exp(-((x - spot[0]) ** 2 + (y - spot[1]) ** 2) / (2 * (3 * scale) ** 2))
    rgb = glow.round().astype(np.uint8)[..., None].repeat(3, 2)
    picture = as_yuv(rgb, turns) if planar else RgbPicture(rgb)
    moments = cv2.moments(picture.crop(centred_on(spot, scale, angle, 24), (24, 24))[..., 1])
    assert picture.size == (334, 250)
    assert (moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]) == pytest.approx(
        (11.5, 11.5), abs=0.06
    )


@given(
    st.floats(0.5, 3),
    st.floats(-4, 4),
    st.integers(0, 3),
    st.tuples(st.integers(20, 40), st.integers(20, 40)),
)
def test_a_crop_of_planes_equals_a_crop_of_rgb(scale, angle, turns, size):
    card, where = colour_card((320, 192)), centred_on(np.array([150, 100]), scale, angle, 30)
    crops = [picture.crop(where, size, extend=True) for picture in (as_yuv(card, turns), RgbPicture(card))]
    assert np.abs(crops[0] - crops[1].astype(float)).mean() < 2.5


def test_fine_stripes_do_not_alias():
    stripes = np.tile(np.array([0, 255], np.uint8)[None, :, None], (400, 200, 3))
    assert np.ptp(RgbPicture(stripes).crop(centred_on(np.array([200, 200]), 4.3, 0.1, 32), (32, 32))) < 5


@pytest.mark.parametrize("form", [RgbPicture, as_yuv])
@pytest.mark.parametrize("centre", [(-900, 40), (40, 900), (5000, -5000)])
def test_outside_is_black_unless_extended(form, centre):
    picture, where = form(np.full((64, 96, 3), 200, np.uint8)), centred_on(np.array(centre), 5, 0.3, 16)
    assert picture.crop(where, (16, 16)).max() == 0
    assert picture.crop(where, (16, 16), extend=True).min() > 195


def test_a_jpeg_knows_its_size_and_pixels():
    picture = JpegPicture(jpeg(colour_card((161, 97))))
    assert picture.size == (161, 97)
    assert np.abs(picture.rgb() - colour_card((161, 97)).astype(float)).mean() < 2


@given(st.integers(0, 2000), st.binary(max_size=40))
def test_a_damaged_jpeg_is_refused_or_keeps_its_size(kept, noise):
    picture = JpegPicture(jpeg(colour_card())[:kept] + noise)
    try:
        width, height = picture.size
    except PoseError as error:
        assert "JPEG" in str(error)
    else:
        assert picture.rgb().shape == (height, width, 3)


def test_a_huge_jpeg_is_refused_from_its_header():
    data = jpeg(colour_card())
    at = data.index(b"\xff\xc0") + 5
    with pytest.raises(PoseError, match="60000x60000"):
        JpegPicture(data[:at] + (60000).to_bytes(2) * 2 + data[at + 4 :]).rgb()
