"""Which limbs are seen, and what becomes of those that are not."""

from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.humanoid import SIDES
from pose_core.person import BONES
from pose_estimation.fit.model import POINTS, REST, SKELETON, SPREAD, points
from pose_estimation.fit.view import View

SEEN = 0.5
"""The confidence from which a landmark counts as seen."""
LOST, FOUND = 0.15, 0.6
"""A limb is left to rest once its recent confidence falls to the first, until it rises to the second."""
NO_LEGS, SOME_LEGS, SURE_LEGS = 0.45, 0.7, 0.88
"""The network imagines legs behind a desk, at times with fair confidence. So both legs rest once the best of
their landmarks falls to the first figure; it must reach the second at the start, and the third later on."""
MEMORY = 0.1
EASING = 0.4
"""Seconds in which a limb that is out of sight comes 63% of the way to rest."""

# For each landmark: the bones that it shows, the angles that only it reveals, and the landmarks beyond it.
_LIMBS = {
    "elbow": (("UpperArm",), ("shoulder",), ()),
    "wrist": (("LowerArm", "Hand"), ("elbow", "forearm", "wrist"), ("pinky", "index")),
    "knee": (("UpperLeg",), ("hip",), ()),
    "ankle": (("LowerLeg", "Foot", "Toes"), ("knee", "ankle"), ("heel", "foot_index")),
}


def _witnesses() -> tuple[list[int], list[int], list[int]]:
    """The landmark that speaks for each bone, each coordinate (-1 for none) and each landmark."""
    bones = dict.fromkeys(BONES, "left_shoulder") | {
        "rightShoulder": "right_shoulder",
        "neck": "nose",
        "head": "nose",
    }
    angles: dict[str, int] = {}
    carriers = {point: point for point in POINTS}
    for side in SIDES:
        for landmark, (parts, joints, carried) in _LIMBS.items():
            witness = f"{side}_{landmark}"
            bones |= {side + part: witness for part in parts}
            prefixes = tuple(f"{side}_{joint}" for joint in joints)
            angles |= {name: POINTS.index(witness) for name in SKELETON.angles if name.startswith(prefixes)}
            carriers |= {f"{side}_{point}": witness for point in carried}
    return (
        [POINTS.index(point) for point in bones.values()],
        [angles.get(name, -1) for name in SKELETON.names],
        [POINTS.index(point) for point in carriers.values()],
    )


_OF_BONE, _OF_COORDINATE, _OF_POINT = map(np.array, _witnesses())
_ELBOWS, _WRISTS, _KNEES, _ANKLES = (points(name) for name in _LIMBS)
_LEGS = points("knee", "ankle")
_LIMB_POINTS = np.isin(np.arange(len(POINTS)), points(*_LIMBS))
_WAIST = SKELETON.coordinates({"hips_pitch": 1, "hips_roll": 1}) > 0
_SEATED = SKELETON.coordinates({f"{side}_{joint}_flexion": 1 for side in SIDES for joint in ("hip", "knee")})
_SIZE = SKELETON.index["size"]
_THIGH, _KNEE_HEIGHT = 0.41, 0.485


class LimbVisibility:
    def __init__(self, seats: bool) -> None:
        """`seats` says that the hips' height is known, so that unseen legs can sit when it is low."""
        self._seats = seats
        self._latest: dict[str, View] = {}
        self._legs = 0.0
        self.legless = True
        """Whether both legs are out of sight, as at a desk."""
        self.cameras = 0
        """How many have the person in view just now."""
        self._now = self._recent = np.zeros(len(POINTS))
        self._lost = _LIMB_POINTS.copy()
        self.targets, self.stiffness = REST, 1 / SPREAD**2
        """Springs that pull every coordinate gently to rest, and hold unseen limbs on their way there."""

    def update(self, views: Sequence[View], x: Floats, seconds: float) -> None:
        """Take the views of a new moment, `seconds` after the one at which the coordinates were `x`."""
        self._latest |= {view.camera: view for view in views}
        fresh = max(view.stamp for view in views) - MEMORY
        confidences = [view.confidence for view in self._latest.values() if view.stamp >= fresh]
        self._now, self.cameras = np.array(confidences).max(0), len(confidences)
        self._recent = self._now + np.exp(-seconds / MEMORY) * (self._recent - self._now)
        self._lost = _LIMB_POINTS & (self._recent < np.where(self._lost, FOUND, LOST))
        needed = SOME_LEGS if seconds == np.inf else SURE_LEGS if self.legless else NO_LEGS
        self._legs += (1 - np.exp(-seconds / EASING)) * (self._now[_LEGS].max() - self._legs)
        self.legless = bool(self._legs < needed)
        self._lost[_LEGS] |= self.legless
        self._lost[_ELBOWS] &= self._lost[_WRISTS]
        self._lost[_KNEES] &= self._lost[_ANKLES]
        resting = self._lost[_OF_COORDINATE] & (_OF_COORDINATE >= 0)
        rest, self.stiffness = REST, 1 / SPREAD**2
        if self.legless:
            resting |= _WAIST  # the spine does the leaning, or the legs would swing with it
            if self._seats:
                rest = REST + _SEATED * np.arccos(
                    np.clip((x[2] / np.exp(x[_SIZE]) - _KNEE_HEIGHT) / _THIGH, 0, 1)
                )
        self.targets = np.where(resting, rest + np.exp(-seconds / EASING) * (x - rest), REST)
        self.stiffness[resting] = 1e5

    @property
    def heeded(self) -> Floats:
        """(points,) zero for the landmarks of limbs at rest: the network only imagines those."""
        return 1.0 - self._lost[_OF_POINT]

    @property
    def whole(self) -> bool:
        """Whether every limb is in sight, with two cameras or more at work."""
        return self.cameras > 1 and not self._lost.any()

    @property
    def seen_bones(self) -> Flags:
        return ((self._now >= SEEN) & ~self._lost)[_OF_BONE]
