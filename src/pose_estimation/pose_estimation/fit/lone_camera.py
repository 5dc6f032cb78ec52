"""One camera with no calibration. Its tilt, place and focal length are coordinates of the person's fit.

The camera starts on the world's X axis and looks back along it, so someone who faces it faces +X. The first
person stands at x = 0, and scale comes from their height.

The views' frame is the camera's at the start of the shot, turned upright. A world point `p` lies there at
`((p - travel) @ R) * (1, 1, exp(-zoom)) + t`. The travel is along the floor, and the zoom is the logarithm of
the focal length over a usual one. So the camera pivots about the person, whose size in the image rests on `t`
alone. That keeps the coordinates nearly independent, as a Kalman filter needs them to be.
"""

import math
from functools import lru_cache

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.geometry.vectors import rigid
from pose_core.landmarks import CameraMotion
from pose_estimation.fit.model import CAMERA, SKELETON
from pose_estimation.fit.view import View

COORDINATES = [SKELETON.index[name] for name in CAMERA]
_PITCH, _ROLL, ZOOM = (SKELETON.index[f"camera_{name}"] for name in ("pitch", "roll", "zoom"))
_SHIFT = slice(SKELETON.index["camera_x"], SKELETON.index["camera_z"] + 1)
TRAVEL = slice(SKELETON.index["camera_travel_x"], SKELETON.index["camera_travel_y"] + 1)
_QUARTER_TURNS = [np.linalg.matrix_power([(0, -1.0, 0), (1, 0, 0), (0, 0, 1)], n) for n in range(4)]
_FLIP = np.diag([-1.0, 1, 1])


def _drifts(**drifts: float) -> Floats:
    return SKELETON.coordinates({f"camera_{name}": drift for name, drift in drifts.items()})


# How far each coordinate wanders in a second. These were chosen on opencap and on rendered walks.
_STEADY = _drifts(pitch=2e-3, roll=1e-3, x=5e-4, y=1e-3, z=1e-3, zoom=2e-3, lean=0.02)
"""A still camera does not wander, but its first estimate was wrong."""
_TURNING = _drifts(pitch=5e-3, roll=5e-3, x=5e-3, y=5e-3, z=5e-3)
"""More for one in the hand, whose turn the background gives only nearly."""
_TRAVELLING = _drifts(y=0.03, travel_x=1.0, travel_y=1.0)
"""One that is carried may go anywhere, at about the same height."""
_FLOORLESS = _drifts(y=1.0)
"""With no legs in view the floor is only imagined, and stays under the feet."""
_UNKNOWN = SKELETON.coordinates(dict.fromkeys(CAMERA, 10.0))
"""At the start of a shot, the last shot's camera says nothing."""


def rotation(x: Floats) -> Floats:
    """(3, 3) world from the views' frame. It must not be changed."""
    return _rotation(x[_PITCH], x[_ROLL])


@lru_cache(1)  # One step of the fit asks for the same rotation several times.
def _rotation(pitch: float, roll: float) -> Floats:
    sin, cos, sin_roll, cos_roll = math.sin(pitch), math.cos(pitch), math.sin(roll), math.cos(roll)
    return np.array(
        [
            (sin * sin_roll, sin * cos_roll, -cos),
            (cos_roll, -sin_roll, 0),
            (-cos * sin_roll, -cos * cos_roll, -sin),
        ]
    )


def zoom_of(lens: Camera) -> float:
    return math.log(lens.matrix[0, 0] / _usual_focal_length(lens.size))


@lru_cache
def _usual_focal_length(size: tuple[int, int]) -> float:
    return float(Camera.ideal("", size).matrix[0, 0])


def turned(x: Floats, positions: Floats) -> Floats:
    """World positions (..., 3) from the camera's pivot, along the axes of the views' frame."""
    world_from_views = rotation(x)
    return positions @ world_from_views - x[TRAVEL] @ world_from_views[:2]


def turned_jacobian(x: Floats, turned: Floats, jacobian: Floats) -> Floats:
    """That of positions (n, 3) that have been `turned`, from their Jacobian in the world."""
    world_from_views = rotation(x)
    jacobian = world_from_views.T @ jacobian
    sin, cos = math.sin(x[_ROLL]), math.cos(x[_ROLL])
    jacobian[..., _PITCH] = turned @ np.array([(0, 0, sin), (0, 0, cos), (-sin, -cos, 0)])
    jacobian[:, 0, _ROLL], jacobian[:, 1, _ROLL] = turned[:, 1], -turned[:, 0]
    jacobian[..., TRAVEL] = -world_from_views[:2].T
    return jacobian


def placed(x: Floats, positions: Floats, cast_zoom: float) -> Floats:
    """Positions (..., 3) that have been `turned`, among rays that were cast through a lens of `cast_zoom`."""
    positions = positions.copy()
    positions[..., 2] *= math.exp(-x[ZOOM])
    positions += x[_SHIFT]
    positions[..., 2] *= math.exp(cast_zoom)
    return positions


def placed_jacobian(x: Floats, positions: Floats, jacobian: Floats, cast_zoom: float) -> Floats:
    jacobian = jacobian.copy()
    jacobian[:, 2, ZOOM] = -positions[:, 2]
    jacobian[:, 2] *= math.exp(cast_zoom - x[ZOOM])
    jacobian[..., _SHIFT] = (1, 0, 0), (0, 1, 0), (0, 0, math.exp(cast_zoom))
    return jacobian


def aimed(lens: Camera, motion: CameraMotion, quarter_turns: int, mirrored: bool) -> Camera:
    """The lens of one image, turned into the views' frame, and with the focal length that `motion` knows.

    The footage is upright after so many quarter turns clockwise.
    """
    matrix, turn = lens.matrix.copy(), _QUARTER_TURNS[quarter_turns] @ motion.start_from_now
    if motion.focal_length:
        matrix[0, 0], matrix[1, 1] = motion.focal_length, motion.focal_length * matrix[1, 1] / matrix[0, 0]
    turn = _FLIP @ turn @ _FLIP if mirrored else turn
    return Camera(lens.name, lens.size, matrix, lens.distortions, rigid(turn), lens.delay)


class LoneCamera:
    """What the fits of one shot share of their camera."""

    def __init__(self) -> None:
        self.latest: Floats | None = None
        """The coordinates of the last fit. A new fit takes the camera from them, and so shares its world."""
        self.cast_zoom = 0.0
        """Of the lens through which the latest rays were cast."""

    def drift(self, view: View, last_lens: Camera | None, floorless: bool) -> Floats:
        """(coordinates,) the standard deviation of each one's random walk over a second.

        `last_lens` is that of the same fit's last frame, if it has had one.
        """
        if last_lens is None:
            return _UNKNOWN if self.latest is None else _STEADY
        turning = view.lens.rotation.tolist() != last_lens.rotation.tolist()
        causes = (turning, _TURNING), (view.motion.translating, _TRAVELLING), (floorless, _FLOORLESS)
        return sum((drift for applies, drift in causes if applies), _STEADY)

    def first_guess(self, up: Floats) -> Floats:
        """The camera's coordinates, from the last fit or else from the views' up direction (3,)."""
        x = np.zeros(len(SKELETON.names))
        if self.latest is None:
            x[_PITCH], x[_ROLL] = np.arctan2(-up[2], np.hypot(up[0], up[1])), np.arctan2(-up[0], -up[1])
            x[ZOOM] = self.cast_zoom
        else:
            x[COORDINATES] = self.latest[COORDINATES]
        return x

    def set_up(self, x: Floats, shift: Floats, lift: float) -> Floats:
        """Place a pose that the rays want at `shift` (3,) in the views. `lift` puts it on the floor."""
        shift = shift / (1, 1, np.exp(self.cast_zoom))
        stretch = np.array([1, 1, np.exp(-x[ZOOM])])
        if self.latest is None:
            move = np.array([0, rotation(x)[1] @ shift, lift])
            x[_SHIFT] = shift - move @ rotation(x) * stretch
        else:
            move = rotation(x) @ ((shift - x[_SHIFT]) / stretch) + (*x[TRAVEL], 0)
        x[:3] += move
        return x

    def world_from_views(self, x: Floats | None) -> Floats:
        """(4, 4), exact at the hips. Until a body tells, the camera is taken to stand on a desk."""
        if x is None:
            return rigid(rotation(np.zeros(len(SKELETON.names))), (0, 0, 1.2))
        return rigid(rotation(x), x[:3] - rotation(x) @ placed(x, turned(x, x[:3]), self.cast_zoom))
