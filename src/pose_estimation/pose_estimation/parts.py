"""Parts of a person, such as the hands, that are fitted after the body and then put on it.

A part goes through the body's steps. Its 2D tracker wraps the body's, `CameraSet` turns its sightings into
`PartView`s, each view goes to the person whose 2D track it was found on, and a `PartFusion` fits it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from pose_core.arrays import Floats
from pose_core.pose import Poses
from pose_estimation.association.track import Track3D
from pose_estimation.sync.delay_buffer import CameraObservation


class PartFusion(Protocol):
    """Fits one kind of part of one person."""

    def reset(self) -> None: ...

    def measure(self, observations: Sequence[CameraObservation]) -> None:
        """Learn the part's proportions from observations that are fused later."""

    def __call__(
        self, observations: Sequence[CameraObservation], bodies: Poses, world_from_views: Floats
    ) -> Poses:
        """Add the part to `bodies`, which hold this person or nobody. `world_from_views` is (4, 4)."""


@dataclass(frozen=True, eq=False)
class PersonParts:
    """The parts in one frame that may be one tracked person's."""

    person: int
    observations: list[CameraObservation]
    coordinates: Floats | None
    """Those of the body's fit, if there is one."""

    @classmethod
    def of(cls, track: Track3D, observations: Sequence[CameraObservation]) -> "PersonParts":
        own = []
        for each in observations:
            others = {view.track for view in each.views if not track.knows(view)}
            own.append(replace(each, views=(), parts=tuple(p for p in each.parts if p.track not in others)))
        return cls(track.person, own, track.fit.coordinates if track.fit else None)


class MultiPersonPartFusion:
    """A `PartFusion` beside each `Track3D`. Parts with no body go to the first, while nobody is there."""

    def __init__(self, make: Callable[[], PartFusion], people: int) -> None:
        self._fusions = [make() for _ in range(people)]

    def reset(self) -> None:
        for fusion in self._fusions:
            fusion.reset()

    def measure(self, observations: Sequence[CameraObservation]) -> None:
        """Only of one person: before the fit, nothing says whose the parts of several people are."""
        if all(len(each.views) < 2 for each in observations):
            self._fusions[0].measure(observations)

    def __call__(
        self, bodies: Poses, parts: Sequence[PersonParts], world_from_views: Callable[[Floats | None], Floats]
    ) -> Poses:
        """The `bodies` with their parts on. `parts` has one entry for each `Track3D`."""
        results = []
        for own, fusion in zip(parts, self._fusions, strict=True):
            body = Poses(bodies.stamp, tuple(pose for pose in bodies.people if pose.person == own.person))
            if body.people or (fusion is self._fusions[0] and not bodies.people):
                results.append(fusion(own.observations, body, world_from_views(own.coordinates)))
        people = sorted((pose for each in results for pose in each.people), key=lambda pose: pose.person)
        hands = sorted((hand for each in results for hand in each.hands), key=lambda hand: hand.person)
        return replace(bodies, people=tuple(people), hands=tuple(hands))
