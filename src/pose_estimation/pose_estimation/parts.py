"""Parts of a person, the hands and the face, that are fitted after the body and then put on it.

A part goes through the body's steps. Its 2D tracker wraps the body's, `CameraSet` turns its sightings into
`PartView`s, each view goes to the person whose 2D track it was found on, and a `PartFusion` fits it.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from pose_core.arrays import Floats
from pose_core.landmarks import Landmarks
from pose_core.pose import Poses
from pose_estimation.association.track import Track3D
from pose_estimation.face_fusion import FaceFusion
from pose_estimation.hand_fusion import HandFusion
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


KINDS: dict[str, Callable[[int], PartFusion]] = {"hands": HandFusion, "faces": FaceFusion}
"""By their fields in `Landmarks`, and in the order in which they are put on. Each takes the first id."""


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
    """`PartFusion`s beside each `Track3D`. Parts with no body go to the first, while nobody is there."""

    def __init__(self, people: int, first_person: int) -> None:
        self._people, self._first_person = people, first_person
        self.kinds: dict[str, list[PartFusion]] = {}
        """Those of `KINDS` that are fitted."""

    def include(self, **wanted: bool) -> None:
        """Fit these `KINDS` from now on."""
        for kind, is_wanted in wanted.items():
            if is_wanted and kind not in self.kinds:
                self.kinds[kind] = [KINDS[kind](self._first_person) for _ in range(self._people)]

    def notice(self, views: Sequence[Landmarks]) -> None:
        """Include every kind that these views have."""
        self.include(**{kind: True for view in views for kind in KINDS if getattr(view, kind)})

    def reset(self) -> None:
        for fusions in self.kinds.values():
            for fusion in fusions:
                fusion.reset()

    def measure(self, observations: Sequence[CameraObservation]) -> None:
        """Only of one person: before the fit, nothing says whose the parts of several people are."""
        if all(len(each.views) < 2 for each in observations):
            for fusions in self.kinds.values():
                fusions[0].measure(observations)

    def __call__(
        self,
        bodies: Poses,
        parts: Sequence[PersonParts],
        world_from_views: Callable[[Floats | None], Floats],
        kinds: Collection[str],
    ) -> Poses:
        """The `bodies` with their parts of these `kinds` on. `parts` has one entry for each `Track3D`."""
        results = []
        for index, own in enumerate(parts):
            body = Poses(bodies.stamp, tuple(pose for pose in bodies.people if pose.person == own.person))
            if body.people or not (index or bodies.people):
                for kind in KINDS:
                    if kind in kinds and kind in self.kinds:
                        body = self.kinds[kind][index](
                            own.observations, body, world_from_views(own.coordinates)
                        )
                results.append(body)
        people = sorted((pose for each in results for pose in each.people), key=lambda pose: pose.person)
        hands = sorted((hand for each in results for hand in each.hands), key=lambda hand: hand.person)
        return replace(bodies, people=tuple(people), hands=tuple(hands))
