"""Optical flow carries a hand or a face over a frame or two, for as long as it moves as one piece."""

from dataclasses import dataclass

import numpy as np

from pose_core.arrays import Floats
from pose_core.frame import Frame, grey_crop
from pose_estimation.detection.region import Region
from pose_estimation.tracking2d.optical_flow import Bridges, lucas_kanade

PART_BRIDGES: Bridges = ((0.041, 4.0), (0.071, 2.0))
"""Up to so many seconds after a detection, flow stands in unless a landmark has left the rest by so many
pixels of the picture. On rendered bodies, 4 left the hands as exact as before, and no limit cost 3 mm."""

_SIDE = 64
_MOST_POINTS = 21
_COMPLEX = np.array([1, 1j])


@dataclass(frozen=True, eq=False)
class RigidFlow:
    """A detection's landmarks (n, 2) in its frame. Flow always starts from there."""

    frame: Frame
    region: Region
    pixels: Floats

    def carry(self, frame: Frame, bridges: Bridges) -> Floats | None:
        """The landmarks in this frame, or None if it takes the network to tell."""
        allowed = next(
            (far for seconds, far in bridges if 0 < frame.stamp - self.frame.stamp <= seconds), None
        )
        if allowed is None:
            return None
        picture_from_crop = self.region.picture_from_crop(_SIDE)
        linear, origin = picture_from_crop[:, :2], picture_from_crop[:, 2]
        some = self.pixels[:: -(-len(self.pixels) // _MOST_POINTS)]
        starts = (some - origin) @ np.linalg.inv(linear).T
        before, now = (
            grey_crop(each.picture, picture_from_crop, (_SIDE, _SIDE)) for each in (self.frame, frame)
        )
        ends, found, _ = lucas_kanade(before, now, starts, starts, levels=1)
        # As complex numbers, the similarity transform that fits best is a straight line.
        old, new = some @ _COMPLEX, (ends @ linear.T + origin) @ _COMPLEX
        middle = old.mean()
        factor = np.vdot(old - middle, new) / (np.vdot(old - middle, old - middle) + 1e-9)
        if not found.all() or np.abs(new.mean() + factor * (old - middle) - new).max() > allowed:
            return None
        moved = new.mean() + factor * (self.pixels @ _COMPLEX - middle)
        return np.column_stack([moved.real, moved.imag])
