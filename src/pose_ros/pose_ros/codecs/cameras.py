"""A camera's lens as `sensor_msgs/CameraInfo`."""

from dataclasses import replace

import numpy as np

from pose_core.cameras.camera import Camera
from pose_ros.codecs.messages import BadMessage, Message, Types


def encode_camera_info(types: Types, lens: Camera | tuple[int, int], header: Message) -> Message:
    """Of a camera, or of an image size alone: all zeros is how ROS says "not calibrated"."""
    known = isinstance(lens, Camera)
    camera = lens if isinstance(lens, Camera) else Camera("", lens, np.zeros((3, 3)))
    terms = np.trim_zeros(camera.distortions, "b")
    rational = len(terms) > 5
    count = next(count for count in (5, 8, 12, 14) if count >= len(terms))
    whole = types["sensor_msgs/msg/RegionOfInterest"](
        x_offset=0, y_offset=0, height=0, width=0, do_rectify=False
    )
    return types["sensor_msgs/msg/CameraInfo"](
        header=header,
        width=int(camera.size[0]),
        height=int(camera.size[1]),
        distortion_model="rational_polynomial" if rational else "plumb_bob",
        d=np.concatenate([terms, np.zeros(count - len(terms))]),
        k=camera.matrix.astype(float).reshape(-1),
        r=np.eye(3).reshape(-1) * known,
        p=np.column_stack([camera.matrix, np.zeros(3)]).reshape(-1),
        binning_x=0,
        binning_y=0,
        roi=whole,
    )


def decode_camera_info(message: Message, name: str) -> Camera | None:
    """The lens of the images as they are sent, after cropping and binning. None if not calibrated."""
    matrix, terms = np.array(message.k, float).reshape(3, 3), np.array(message.d, float)
    if matrix[0, 0] == 0:
        return None
    if terms.any() and message.distortion_model not in ("plumb_bob", "rational_polynomial"):
        raise BadMessage(
            f"The distortion model is {message.distortion_model!r}. "
            "Calibrate the camera as plumb_bob or rational_polynomial, or send rectified pictures."
        )
    if len(terms) not in (0, 4, 5, 8, 12, 14) or not np.isfinite([*matrix.flat, *terms]).all():
        raise BadMessage("The lens needs finite numbers, and 4, 5, 8, 12 or 14 distortion terms.")
    roi, binning = message.roi, np.maximum([message.binning_x, message.binning_y], 1)
    width, height = (np.array([roi.width or message.width, roi.height or message.height]) // binning).tolist()
    if min(matrix[1, 1], width, height) <= 0:
        raise BadMessage("The vertical focal length and the picture's size must be positive.")
    matrix[:2, 2] -= (roi.x_offset, roi.y_offset) + (binning - 1) / 2
    matrix[:2] /= binning[:, None]
    return Camera(name, (width, height), matrix, terms if len(terms) else np.zeros(5))


def flipped(camera: Camera) -> Camera:
    """The lens that gives the same image mirrored. Its horizontal focal length changes sign."""
    mirror = np.array([[-1, 0, camera.size[0] - 1], [0, 1, 0], [0, 0, 1]])
    return replace(camera, matrix=mirror @ camera.matrix)
