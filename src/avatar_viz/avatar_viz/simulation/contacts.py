"""How the performer's hands close, and where they rest on the body."""

from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_core.humanoid import SIGNS
from pose_core.model.skeleton import Vector


@dataclass(frozen=True)
class Contact:
    """A left hand's place, in the axes of the bone that it rests on; the right hand's is its mirror image."""

    bone: str
    """With `{side}` for the hand's own side."""
    wrist: Vector
    fingers: Vector
    """The direction in which they point."""
    palm: Vector
    """The direction in which it faces."""

    def bone_from_hand(self, side: str) -> Floats:
        """(4, 4)."""
        thumb = np.cross(self.palm, self.fingers)
        axes = np.array([thumb, self.fingers, np.cross(thumb, self.fingers)])
        transform = np.eye(4)
        transform[:3] = np.column_stack([axes.T / np.linalg.norm(axes, axis=1), self.wrist])
        mirror = np.diag([1, SIGNS[side], 1, 1])
        return mirror @ transform @ mirror


CONTACTS = {
    "on_waist": Contact("hips", (-0.02, 0.21, 0.135), (0.75, -0.22, -0.55), (-0.3, -1, -0.12)),
    "on_knee": Contact("leftUpperLeg", (0.074, 0.082, -0.29), (-0.1, -0.06, -1), (-1, -0.95, 0.1)),
    "on_thigh": Contact("{side}UpperLeg", (0.132, 0.03, -0.23), (-0.17, -0.1, -1), (-1, -0.1, 0)),
}

# Rotation vectors of a left fist, in degrees.
_FIST = {
    "ThumbMetacarpal": (-25, 35, 8),
    "ThumbProximal": (-10, 5, 42),
    "ThumbDistal": (-5, 0, 65),
    **{
        finger + part: (-degrees, 0, 0)
        for finger in ("Index", "Middle", "Ring", "Little")
        for part, degrees in (("Proximal", 85), ("Intermediate", 100), ("Distal", 60))
    },
}


def fingers(side: str, grip: float) -> dict[str, Floats]:
    """Each finger bone's rotation (4,), from a flat hand at 0 to a fist at 1."""
    degrees = np.array([*_FIST.values()]) * float(grip)
    degrees[0, 2] += 14  # a T-pose spreads the thumb wider than a hand at ease does
    vectors = np.radians(degrees) * ((1, 1, 1) if side == "left" else (-1, 1, -1))
    return dict(zip((side + bone for bone in _FIST), quaternions.from_vector(vectors), strict=True))
