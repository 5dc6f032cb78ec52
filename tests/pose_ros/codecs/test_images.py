import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pose_core.frame import JpegPicture, RgbPicture
from pose_ros.codecs.images import decode_frame, encode_compressed, encode_image
from pose_ros.codecs.messages import BadMessage, header
from tests.support.ros.probe import TYPES, through_the_wire

HEADER = header(TYPES, 12.5, "left_optical_frame")
COLOURS = np.kron([[[200, 40, 40], [40, 200, 40]], [[40, 40, 200], [128, 128, 128]]], np.ones((16, 24, 1)))
COLOURS = COLOURS.astype(np.uint8)
MIDDLES = np.ix_([8, 24], [12, 36])


def image(encoding, width, height, step, data):
    fields = {"height": height, "width": width, "encoding": encoding, "is_bigendian": 0, "step": step}
    return TYPES["sensor_msgs/msg/Image"](header=HEADER, data=np.frombuffer(data, np.uint8), **fields)


def compressed(data, form=""):
    return TYPES["sensor_msgs/msg/CompressedImage"](HEADER, form, np.frombuffer(data, np.uint8))


@given(arrays(np.uint8, st.tuples(st.integers(1, 9), st.integers(1, 9), st.just(3))))
def test_raw_pictures_come_back_exactly(pixels):
    frame = decode_frame(through_the_wire(encode_image(TYPES, RgbPicture(pixels[::-1]), HEADER)), "left")
    assert (frame.camera, frame.stamp) == ("left", 12.5)
    assert np.array_equal(frame.picture.rgb(), pixels[::-1])


@pytest.mark.parametrize("padding", [0, 7])
@pytest.mark.parametrize(
    ("encoding", "conversion"),
    [
        ("rgb8", None),
        ("bgr8", cv2.COLOR_RGB2BGR),
        ("rgba8", cv2.COLOR_RGB2RGBA),
        ("bgra8", cv2.COLOR_RGB2BGRA),
        ("mono8", cv2.COLOR_RGB2GRAY),
        ("yuyv", cv2.COLOR_RGB2YUV_YUYV),
        ("yuv422_yuy2", cv2.COLOR_RGB2YUV_YUYV),
        ("uyvy", cv2.COLOR_RGB2YUV_UYVY),
        ("yuv422", cv2.COLOR_RGB2YUV_UYVY),
    ],
)
def test_every_drivers_encoding_gives_the_same_colours(encoding, conversion, padding):
    sent = COLOURS if conversion is None else cv2.cvtColor(COLOURS, conversion)
    rows = np.pad(sent.reshape(32, -1), ((0, 0), (0, padding)), constant_values=255)
    picture = decode_frame(
        through_the_wire(image(encoding, 48, 32, rows.shape[1], rows.tobytes())), "c"
    ).picture
    expected = np.dstack([sent] * 3) if encoding == "mono8" else COLOURS
    for pixels in (picture.rgb(), picture.crop(np.eye(2, 3), (48, 32))):
        assert np.abs(pixels[MIDDLES].astype(int) - expected[MIDDLES]).max() <= 2


def test_a_jpeg_passes_through_byte_for_byte():
    jpeg = cv2.imencode(".jpg", COLOURS)[1].tobytes()
    message = through_the_wire(encode_compressed(TYPES, JpegPicture(jpeg), HEADER))
    assert message.format == "bgr8; jpeg compressed bgr8"
    assert decode_frame(message, "c").picture.data == jpeg


def test_compression_keeps_red_red():
    ours = encode_compressed(TYPES, RgbPicture(COLOURS), HEADER)
    png = compressed(cv2.imencode(".png", COLOURS[..., ::-1])[1].tobytes(), "rgb8; png compressed bgr8")
    for message in (ours, png):
        pixels = decode_frame(message, "c").picture.rgb()
        assert np.abs(pixels[MIDDLES].astype(int) - COLOURS[MIDDLES]).max() <= 6


@pytest.mark.parametrize(
    ("message", "words"),
    [
        (image("16UC1", 2, 2, 4, bytes(8)), "one of: rgb8"),
        (image("rgb8", 4, 4, 12, bytes(47)), "47 bytes"),
        (image("rgb8", 4, 4, 4, bytes(48)), "rows of 4"),
        (image("yuyv", 3, 2, 6, bytes(12)), "even width"),
        (image("rgb8", 0, 0, 0, b""), "0x0"),
        (compressed(b""), "not a JPEG"),
        (compressed(cv2.imencode(".png", COLOURS)[1].tobytes()[:40]), "damaged"),
        (compressed(b"\x89PNG\r\n\x1a\n" + bytes(8) + (60000).to_bytes(4) * 2), "megapixels"),
    ],
)
def test_a_malformed_picture_is_refused_with_its_cause(message, words):
    with pytest.raises(BadMessage, match=words):
        decode_frame(message, "c")


@given(
    st.sampled_from(["rgb8", "bgra8", "mono8", "uyvy"]),
    *[st.integers(0, 6)] * 2,
    st.integers(0, 30),
    st.binary(),
)
def test_any_image_is_either_refused_or_whole(encoding, width, height, step, data):
    try:
        picture = decode_frame(image(encoding, width, height, step, data * 20), "c").picture
    except BadMessage:
        return
    assert picture.rgb().shape == (height, width, 3)
