"""What one view says of the people in it."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from pose_core.arrays import Floats


def _both(*parts: str) -> tuple[str, ...]:
    return tuple(f"{side}_{part}" for part in parts for side in ("left", "right"))


JOINTS = (
    "nose",
    *(f"{side}_{part}" for side in ("left", "right") for part in ("eye_inner", "eye", "eye_outer")),
    *_both("ear"),
    "mouth_left",
    "mouth_right",
    *_both("shoulder", "elbow", "wrist", "pinky", "index", "thumb"),
    *_both("hip", "knee", "ankle", "heel", "foot_index"),
)
"""MediaPipe's 33 body landmarks, in its order."""

SEEN = 0.5
"""The confidence from which a landmark counts as seen."""

CONNECTIONS = tuple(
    (JOINTS.index(a), JOINTS.index(b))
    for chain in (
        ("left_ear", "left_eye", "nose", "right_eye", "right_ear"),
        ("left_shoulder", "right_shoulder", "right_hip", "left_hip", "left_shoulder"),
        *(_both("shoulder", "elbow", "wrist", "index", "pinky", "wrist")[side::2] for side in (0, 1)),
        *(_both("hip", "knee", "ankle", "heel", "foot_index", "ankle")[side::2] for side in (0, 1)),
    )
    for a, b in pairwise(chain)
)
"""Pairs of indices into `JOINTS` that draw a stick figure."""


@dataclass(frozen=True, eq=False)
class Sighting:
    """One person in one picture. Rows follow `JOINTS`."""

    track: int
    """Stays the same for as long as this view is sure that it follows the same person."""
    pixels: Floats
    """(33, 2) in the upright picture."""
    confidence: Floats
    """(33,) from 0 to 1: that the landmark is in the picture and not hidden."""
    metric: Floats
    """(33, 3) the network's own 3D estimate: metres from the middle of the hips, X right, Y down, Z away."""
    model: str = "mediapipe"
    """The name of the `KeypointModel` of the network that gave these landmarks."""
    placed_hands: tuple[str, ...] = ()
    """The sides whose wrist and knuckles the hand network gave. Their depths hold relative to the ears."""
    clarity: float = 0.0
    """From 0 to 1: how well the network's heatmaps have lately borne this person out; 0 if that is unknown.

    Only the 2D stages read it, and messages do not carry it.
    """
    depths: Floats | None = None
    """(33,) from a depth image: metres along the optical axis to the surface at each landmark, or 0."""


@dataclass(frozen=True, eq=False)
class HandSighting:
    """One hand in one picture. Rows follow `pose_core.hand.KEYPOINTS`."""

    side: str
    """The wrist that it is at or, with no body, the hand that it looks like."""
    track: int | None
    """That of its body's `Sighting`; None for a hand seen by itself."""
    pixels: Floats
    """(21, 2) in the upright picture."""
    confidence: float
    """From 0 to 1: that it is a hand, and looks like one of this side."""
    metric: Floats
    """(21, 3) the network's own 3D estimate: metres from the hand's middle, X right, Y down, Z away."""


@dataclass(frozen=True, eq=False)
class FaceSighting:
    """One face in one picture. Rows follow `pose_core.face_mesh.POINTS`."""

    track: int | None
    """That of its body's `Sighting`; None for a face seen by itself."""
    pixels: Floats
    """(146, 2) in the upright picture."""
    confidence: float
    """From 0 to 1: that it is a face, and that nothing hides it."""
    metric: Floats
    """(146, 3) the network's own 3D estimate: metres from the face's middle, X right, Y down, Z away."""
    shapes: Floats
    """(52,) the network's weights of `pose_core.face.SHAPES`, which are not zero in a resting face."""


@dataclass(frozen=True, eq=False)
class CameraMotion:
    """How the camera itself has moved, as the background shows it. The default is a still camera."""

    shot: int = 0
    """The number of cuts so far."""
    start_from_now: Floats = field(default_factory=lambda: np.eye(3))
    """(3, 3) rotation: the optical frame at the shot's start from the present one.

    It is cumulative, so a stage may drop frames. For a still camera it is exactly the identity.
    """
    translating: bool = False
    """Whether the camera's place is changing too, as when it follows somebody."""
    focal_length: float = 0.0
    """The focal length in pixels with which the rotation was found, or 0 for that of `Camera.ideal`."""


@dataclass(frozen=True, eq=False)
class Landmarks:
    camera: str
    stamp: float
    size: tuple[int, int]
    """Width and height of the picture."""
    people: tuple[Sighting, ...]
    """Empty when the view shows nobody."""
    hands: tuple[HandSighting, ...] = ()
    """Only where hands are asked for."""
    camera_motion: CameraMotion = CameraMotion()
    """Messages carry it only with a sighting, so ignore it in a view that shows nobody."""
    faces: tuple[FaceSighting, ...] = ()
    """Only where faces are asked for."""
    world_from_camera: Floats | None = None
    """That of the `Frame`."""

    @property
    def shows_anybody(self) -> bool:
        """Whether it has a body, or a part of one."""
        return bool(self.people or self.hands or self.faces)
