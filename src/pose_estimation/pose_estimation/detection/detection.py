"""What a pose network makes of one region of a picture."""

from dataclasses import dataclass

from pose_core.arrays import Floats
from pose_core.landmarks import JOINTS, Sighting
from pose_estimation.detection.region import Region

PRESENT = 0.5
"""The `Detection.presence` from which MediaPipe takes a region to hold a person."""

# Levels of `Detection.clarity`, read from the shared clips.
CLEAR = 0.6  # people mostly exceed it, and other things rarely reach it
HAZY = 0.45  # people in haze or blur; some hands too
FAINT = 0.35  # below it, no person

MAIN_JOINTS = [
    i
    for i, name in enumerate(JOINTS)
    if name.endswith(("nose", "shoulder", "elbow", "wrist", "hip", "knee", "ankle"))
]


@dataclass(frozen=True, eq=False)
class Detection:
    """The first three arrays are those of a `Sighting`."""

    pixels: Floats
    confidence: Floats
    metric: Floats
    appearance: Floats
    """See `appearance.describe`."""
    region: Region
    """Where the network would rather have looked."""
    presence: float
    """From 0 to 1: that the region holds a person. Furniture and hands often score high too."""
    clarity: float
    """From 0 to 1: how well the heatmap bears the main joints out. It is low for furniture and hands."""
    picture_from_crop: Floats | None = None
    """(2, 3) map from a square of 256 pixels around the person, in which optical flow may carry them on."""
    model: str = "mediapipe"
    """The name of the network's `KeypointModel`."""

    def sighting(self, track: int) -> Sighting:
        return Sighting(track, self.pixels, self.confidence, self.metric, self.model)
