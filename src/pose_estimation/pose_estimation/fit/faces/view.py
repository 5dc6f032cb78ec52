"""What one camera says of one face: how the head is turned, and the shapes."""

from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.face import MIRRORED_SHAPES
from pose_core.face_mesh import rows
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import lengths
from pose_core.landmarks import FaceSighting
from pose_estimation.detection.face_detection import EYES_APART
from pose_estimation.detection.hand_detection import pixels_per_metre
from pose_estimation.fit.camera_rays import CameraRays, cast

PITCH_GAIN, PITCH_BIAS = 1.3, -0.15
"""The mesh shows a nod too small, and the head too low. These were fitted to renders of three avatars."""
HALF_TRUSTED = 30
"""The pixels between the outer corners of the eyes at which a face's landmarks count half."""

# Points that no expression moves, on MediaPipe's canonical face: centimetres forward, left and up.
_MIDDLE = {10: (4.48, 0, 8.26), 168: (5.24, 0, 3.27), 195: (6.77, 0, 1.06), 4: (7.59, 0, -0.46)}
_PAIRS = {
    (263, 33): (3.17, 4.45, 2.66),
    (362, 133): (3.76, 1.86, 2.59),
    (454, 234): (-2.44, 7.66, 0.67),
    (251, 21): (0.10, 7.09, 5.43),
    (297, 67): (3.73, 3.52, 8.01),
}
_LEFT, _RIGHT = zip(*_PAIRS, strict=True)
_RIGID, _RIGID_MIRRORED = rows(*_MIDDLE, *_LEFT, *_RIGHT), rows(*_MIDDLE, *_RIGHT, *_LEFT)
_CANONICAL = np.array([*_MIDDLE.values(), *_PAIRS.values(), *((x, -y, z) for x, y, z in _PAIRS.values())])
_CANONICAL -= _CANONICAL.mean(0)
_UPPER_LIDS = rows(385, 386, 387, 158, 159, 160).reshape(2, 3)
_LOWER_LIDS = rows(380, 374, 373, 153, 145, 144).reshape(2, 3)
_OUTER_CORNERS, _INNER_CORNERS = rows(263, 33), rows(362, 133)


@dataclass(frozen=True, eq=False)
class FaceView(CameraRays):
    """Rows follow `face_mesh.POINTS`. Everything else is for the person's own left, also in a mirror."""

    rotation: Floats
    """(3, 3) the views' frame from the head's."""
    shapes: Floats
    """(52,) as the network gives them."""
    openings: Floats
    """(2,) the eye aspect ratios, left and right: each eye's height over its width."""
    readability: float
    """The sighting's confidence."""
    sharpness: float
    """From 0 to 1: what its landmarks count for beside those of a close-up."""
    track: int | None
    """That of its body in this camera; None if it was seen with no body."""

    @classmethod
    def of(cls, face: FaceSighting, camera: Camera, stamp: float, mirrored: bool = False) -> "FaceView":
        rigid = _RIGID_MIRRORED if mirrored else _RIGID
        rays, inside, shape, axes = cast(
            camera, face.pixels, np.ones(len(face.pixels)), face.metric, rigid, mirrored
        )
        rotation = _head_rotation(shape[rigid], -axes[2])
        heights = lengths(shape[_UPPER_LIDS] - shape[_LOWER_LIDS]).mean(1)
        openings = (heights / (lengths(shape[_OUTER_CORNERS] - shape[_INNER_CORNERS]) + 1e-9)).ravel()
        shapes, openings = (
            (face.shapes[MIRRORED_SHAPES], openings[::-1]) if mirrored else (face.shapes, openings)
        )
        area = (EYES_APART * pixels_per_metre(face.pixels, face.metric)) ** 2
        sharpness = area / (area + HALF_TRUSTED**2)
        return cls(
            camera,
            stamp,
            rays,
            inside,
            shape,
            axes,
            rotation,
            shapes,
            openings,
            face.confidence,
            sharpness,
            face.track,
        )

    @property
    def usable(self) -> bool:
        """Whether the numbers are sound."""
        return bool(self.sharpness > 0 and self.has_depth and np.isfinite(self.rays).all())

    @property
    def facing(self) -> float:
        """The cosine of the face's turn away from the camera."""
        return float(-self.axes[2] @ self.rotation[:, 0])

    @property
    def quality(self) -> float:
        """From 0 to 1: how well it shows the expression."""
        return self.readability * self.sharpness * self.facing


def _head_rotation(rigid: Floats, to_camera: Floats) -> Floats:
    """Orthogonal Procrustes lays the canonical points on these (n, 3). Then the pitch is put right."""
    rotation = quaternions.from_matrix(rigid.T @ _CANONICAL)
    facing, _, pitch = to_camera @ quaternions.to_matrix(rotation)
    correction = quaternions.from_vector(np.array([0, (PITCH_GAIN - 1) * pitch + PITCH_BIAS * facing, 0]))
    return quaternions.to_matrix(quaternions.multiply(rotation, correction))
