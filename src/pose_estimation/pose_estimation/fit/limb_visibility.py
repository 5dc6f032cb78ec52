"""Which limbs are seen, and what becomes of those that are not."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np

from pose_core.arrays import Flags, Floats
from pose_core.humanoid import SIDES
from pose_core.landmarks import SEEN
from pose_core.person import BONES
from pose_estimation.fit.model import POINTS, REST, SIZE, SKELETON, SPREAD, points
from pose_estimation.fit.residuals.prior import PriorResiduals
from pose_estimation.fit.view import View

LOST, FOUND = 0.1, 0.2
"""A limb is ignored once its recent confidence falls to the first, until it rises to the second."""
NO_LEGS, SOME_LEGS, SURE_LEGS = 0.45, 0.7, 0.88
"""The network imagines legs behind a desk, at times with fair confidence. So both legs rest once the best of
their landmarks falls to the first figure; it must reach the second at the start, and the third later on."""
UPRIGHT, STROLL = 0.5, 0.35
"""Unseen legs rest only while the cosine of the trunk's lean is above the first, and the hips are slower than
the second in metres a second. Otherwise, as in a plank or under a long coat, the prior poses them."""
ARM_DAMPING, LEG_DAMPING = 15.0, 2.0
"""The stiffness times seconds that holds an unseen limb back. An arm follows the prior's guess in about
0.4 s, and a leg quickly enough to walk."""
SETTLING = 1.0
"""Seconds over which that is judged, so that a quick lean at a desk is no walk."""
MEMORY = 0.1
EASING = 0.4
"""Seconds in which a limb that is out of sight at a desk comes 63% of the way to rest."""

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
_LEGS = points("knee", "ankle")
_LIMB_POINTS = np.isin(np.arange(len(POINTS)), points(*_LIMBS))
_WAIST = SKELETON.coordinates({"hips_pitch": 1, "hips_roll": 1, "hips_tumble": 1}) > 0
"""With the legs at rest the spine does the leaning, or they would swing with it."""
_SEATED = SKELETON.coordinates({f"{side}_{joint}_flexion": 1 for side in SIDES for joint in ("hip", "knee")})
_BELOW_WAIST = _WAIST | np.isin(_OF_COORDINATE, _LEGS)
_DAMPING = np.where(_BELOW_WAIST, LEG_DAMPING, ARM_DAMPING)
_UPPER = np.isin(_OF_COORDINATE, points("elbow", "knee"))
_THIGH, _KNEE_HEIGHT = 0.41, 0.485


class LimbVisibility:
    def __init__(self, seats: bool) -> None:
        """`seats` says that the hips' height is known, so that unseen legs can sit when it is low."""
        self._seats = seats
        self._latest: dict[str, View] = {}
        self._legs, self._legs_unseen, self._sedentary = 0.0, True, 0.0
        self.legless = True
        """Whether both legs are out of sight, as at a desk."""
        self.cameras = 0
        """How many have the person in view just now."""
        self._now = self._recent = np.zeros(len(POINTS))
        self._lost = _LIMB_POINTS.copy()
        self.heeded = 1.0 - self._lost[_OF_POINT]
        """(points,) zero for the landmarks of limbs at rest: the network only imagines those."""
        self._springs = 1 / SPREAD**2
        self.targets, self.stiffness = REST, self._springs
        """Springs that pull every coordinate gently to rest, and hold unseen limbs on their way there."""

    def observe(self, views: Sequence[View], seconds: float) -> None:
        """Take the views of a new frame, `seconds` after the last. The first comes after infinitely many."""
        self._latest |= {view.camera: view for view in views}
        fresh = max(view.stamp for view in views) - MEMORY
        confidences = [view.confidence for view in self._latest.values() if view.stamp >= fresh]
        self._now, self.cameras = reduce(np.maximum, confidences), len(confidences)
        # A limb is heeded as soon as it shows, and given up only slowly.
        self._recent = np.maximum(
            self._now, self._now + math.exp(-seconds / MEMORY) * (self._recent - self._now)
        )
        self._lost = _LIMB_POINTS & (self._recent < np.where(self._lost, FOUND, LOST))
        needed = SOME_LEGS if seconds == np.inf else SURE_LEGS if self._legs_unseen else NO_LEGS
        self._legs += (1 - math.exp(-seconds / EASING)) * (float(self._now[_LEGS].max()) - self._legs)
        self._legs_unseen = bool(self._legs < needed)
        if self._legs_unseen and self._sedentary > 0.5:
            self._lost[_LEGS] = True
        self.heeded = 1.0 - self._lost[_OF_POINT]

    def update(self, prior: PriorResiduals, x: Floats, seconds: float) -> None:
        """Then take the prior's view of that frame, and the coordinates of the last."""
        sedentary = prior.uprightness > UPRIGHT and math.hypot(*prior.velocity) < STROLL
        self._sedentary += (1 - math.exp(-seconds / SETTLING)) * (sedentary - self._sedentary)
        self.legless = self._legs_unseen and self._sedentary > 0.5
        unseen = self._lost | (self._now < LOST)
        if not (self.legless or np.count_nonzero(unseen)):
            self.targets, self.stiffness = REST, self._springs
            return
        guessed = unseen[_OF_COORDINATE] & (_OF_COORDINATE >= 0)
        guessed[_UPPER] &= unseen[_OF_COORDINATE[_UPPER] + 2]  # a wrist or an ankle reveals the whole limb
        damping = guessed * _DAMPING / seconds
        self.stiffness = self._springs + damping
        self.targets = REST + (x - REST) * damping / (self.stiffness + 1e-9)
        if self.legless:
            rest = REST + _WAIST * 2 * np.pi * np.round(x / (2 * np.pi))
            if self._seats:
                rest += _SEATED * np.arccos(np.clip((x[2] / np.exp(x[SIZE]) - _KNEE_HEIGHT) / _THIGH, 0, 1))
            resting = _BELOW_WAIST | guessed  # the prior would guess gestures for an arm under the desk
            self.targets = np.where(resting, rest + np.exp(-seconds / EASING) * (x - rest), self.targets)
            self.stiffness[resting] = 1e5

    @property
    def whole(self) -> bool:
        """Whether every limb is in sight, with two cameras or more at work."""
        return self.cameras > 1 and not self._lost.any()

    @property
    def seen_bones(self) -> Flags:
        seen = (self._now >= SEEN) & ~self._lost
        if self._legs_unseen:
            seen[_LEGS] = False
        return seen[_OF_BONE]
