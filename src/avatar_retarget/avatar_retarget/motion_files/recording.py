"""Collects a take for the formats that hold one figure on one time line.

People who are never there at the same time share a part, so that somebody who steps out and comes back
under a new id stays in one file. Only those who meet need several.
"""

import logging
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from avatar_retarget.motion_files.animation_clip import AnimationClip
from pose_core.errors import PoseError
from pose_core.io.output_files import OutputFile
from pose_core.pose import Pose

log = logging.getLogger(__name__)

T = TypeVar("T")

GAP = 0.5


@dataclass
class Part(Generic[T]):
    people: list[int] = field(default_factory=list)
    frames: list[int] = field(default_factory=list)
    """Indices into the recording's times."""
    items: list[T] = field(default_factory=list)


class Recording(Generic[T]):
    def __init__(self) -> None:
        self.times: list[float] = []
        """Of every frame, empty ones too, in seconds from the first."""
        self.skipped = 0.0
        """Seconds of the video that came before the first frame."""
        self._start = 0.0
        self._people: dict[int, Part[T]] = {}

    def add(self, stamp: float, people: Mapping[int, T]) -> None:
        """A repeated stamp is passed over. After a step back, as when a bag loops, time runs on."""
        if not self.times:
            self._start = stamp
        elif stamp - self._start < self.times[-1] - 1e-4:
            self._start = stamp - self.times[-1] - self.period()
        elif stamp - self._start < self.times[-1] + 1e-4:
            return
        for person, item in people.items():
            part = self._people.setdefault(person, Part([person]))
            part.frames.append(len(self.times))
            part.items.append(item)
        self.times.append(stamp - self._start)

    def period(self) -> float:
        """The usual seconds between frames, such that a whole number of them spans the take."""
        if len(self.times) < 2:
            return 1 / 30
        steps = np.sort(np.diff(self.times))
        usual = steps[np.abs(steps / steps[(len(steps) - 1) // 2] - 1) < 0.3].mean()
        return self.times[-1] / round(self.times[-1] / usual)

    def parts(self) -> list[Part[T]]:
        if not self._people:
            raise PoseError("Nobody is in the take, so there is no motion to write.")
        parts: list[Part[T]] = []
        for own in self._people.values():
            if not (part := next((part for part in parts if part.frames[-1] < own.frames[0]), None)):
                parts.append(part := Part())
            part.people += own.people
            part.frames += own.frames
            part.items += own.items
        return parts

    def gap(self) -> float:
        """Seconds without a pose, after which a person counts as gone."""
        return max(GAP, 2.5 * self.period())

    def track(self: "Recording[Pose]", part: Part[Pose]) -> AnimationClip:
        return AnimationClip.of(np.array(self.times)[part.frames], part.items)

    def save_each(self, file: OutputFile, write: Callable[[Path, "Recording[T]", Part[T]], None]) -> None:
        """Writes the first part to `file`, and the others beside it, as in take.person3.bvh."""
        parts = self.parts()
        files = [file, *(file.for_person(part.people[0]) for part in parts[1:])]
        with ExitStack() as stack:
            for each, part in zip(files, parts, strict=True):
                write(stack.enter_context(each.drafting()), self, part)
        file.further = [each.path for each in files[1:]]
        if not file.live:
            file.remove_stale_people()
        for each, part in zip(files, parts, strict=True) if len(self._people) > 1 else ():
            log.info("%s holds person %s.", each.path, ", then ".join(map(str, part.people)))
