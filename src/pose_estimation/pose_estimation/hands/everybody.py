"""Gives each hand to the person on whose body its camera saw it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pose_core.arrays import Floats
from pose_core.pose import Poses
from pose_estimation.fit.person import PersonFit
from pose_estimation.hands.fusion import HandFusion
from pose_estimation.holdback import Shot
from pose_estimation.identity import Follower
from pose_estimation.settings import FusionSettings


class EverybodysHands:
    """A `HandFusion` beside each follower. Hands with no body go to the first, while nobody else is there."""

    def __init__(self, settings: FusionSettings) -> None:
        self._pairs = [HandFusion(settings.first_person) for _ in range(settings.people)]

    def reset(self) -> None:
        for pair in self._pairs:
            pair.reset()

    def measure(self, shots: Sequence[Shot]) -> None:
        """See `HandFusion.measure`. Before the fit, nothing says whose the hands of several people are."""
        if all(len(shot.views) < 2 for shot in shots):
            self._pairs[0].measure(shots)

    def __call__(
        self,
        shots: Sequence[Shot],
        bodies: Poses,
        followers: Sequence[Follower],
        world_from_views: Callable[[PersonFit | None], Floats],
    ) -> Poses:
        """The `bodies` with their fingers. The `followers` fitted them to the same shots."""
        parts = []
        for follower, pair in zip(followers, self._pairs, strict=True):
            own = tuple(body for body in bodies.people if body.person == follower.person)
            if own or (pair is self._pairs[0] and not bodies.people):
                theirs = [_hands_of(follower, shot) for shot in shots]
                parts.append(pair(theirs, Poses(bodies.stamp, own), world_from_views(follower.fit)))
        people = sorted((pose for part in parts for pose in part.people), key=lambda pose: pose.person)
        hands = sorted((hand for part in parts for hand in part.hands), key=lambda hand: hand.person)
        return Poses(bodies.stamp, tuple(people), tuple(hands))


def _hands_of(follower: Follower, shot: Shot) -> Shot:
    """The shot without the hands of other bodies."""
    others = {view.track for view in shot.views if not follower.knows(view)}
    return replace(shot, hands=tuple(hand for hand in shot.hands if hand.track not in others))
