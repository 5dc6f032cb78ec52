"""Gives each hand to the person on whose body its camera saw it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pose_core.arrays import Floats
from pose_core.pose import Poses
from pose_estimation.association.track import Track3D
from pose_estimation.hand_fusion import HandFusion
from pose_estimation.settings import FusionSettings
from pose_estimation.sync.delay_buffer import CameraObservation


@dataclass(frozen=True, eq=False)
class Claim:
    """The hands in one moment's shots that may be one follower's."""

    person: int
    shots: list[CameraObservation]
    coordinates: Floats | None
    """Those of the body's fit, if there is one."""

    @classmethod
    def of(cls, follower: Track3D, shots: Sequence[CameraObservation]) -> "Claim":
        own = []
        for shot in shots:
            others = {view.track for view in shot.views if not follower.knows(view)}
            own.append(replace(shot, views=(), hands=tuple(h for h in shot.hands if h.track not in others)))
        return cls(follower.person, own, follower.fit.coordinates if follower.fit else None)


class EverybodysHands:
    """A `HandFusion` beside each follower. Hands with no body go to the first, while nobody else is there."""

    def __init__(self, settings: FusionSettings) -> None:
        self._pairs = [HandFusion(settings.first_person) for _ in range(settings.people)]

    def reset(self) -> None:
        for pair in self._pairs:
            pair.reset()

    def measure(self, shots: Sequence[CameraObservation]) -> None:
        """See `HandFusion.measure`. Before the fit, nothing says whose the hands of several people are."""
        if all(len(shot.views) < 2 for shot in shots):
            self._pairs[0].measure(shots)

    def __call__(
        self, bodies: Poses, claims: Sequence[Claim], world_from_views: Callable[[Floats | None], Floats]
    ) -> Poses:
        """The `bodies` with their fingers. Takes a claim from each follower."""
        parts = []
        for claim, pair in zip(claims, self._pairs, strict=True):
            own = tuple(body for body in bodies.people if body.person == claim.person)
            if own or (pair is self._pairs[0] and not bodies.people):
                parts.append(pair(claim.shots, Poses(bodies.stamp, own), world_from_views(claim.coordinates)))
        people = sorted((pose for part in parts for pose in part.people), key=lambda pose: pose.person)
        hands = sorted((hand for part in parts for hand in part.hands), key=lambda hand: hand.person)
        return Poses(bodies.stamp, tuple(people), tuple(hands))
