"""Follows people through one camera's frames."""

import itertools
import math
from dataclasses import replace

from pose_core.frame import Frame
from pose_core.landmarks import Landmarks, Sighting
from pose_estimation.detection.detection import CLEAR, FAINT, HAZY, Detection
from pose_estimation.tracking2d.camera_motion.cuts import NO_CHANGE, Change
from pose_estimation.tracking2d.masking import apart, only, without
from pose_estimation.tracking2d.optical_flow import Bridges
from pose_estimation.tracking2d.search import Detect, PersonSearch, Read, prominence
from pose_estimation.tracking2d.track import Track2D, owner

SEARCH_INTERVAL = 0.2
"""Seconds between searches while nobody is followed, or somebody is waited for."""
IDLE_INTERVAL = 1.0
"""Seconds between searches beside those who are followed: for one more, or for a likelier one."""
PATIENCE = 1.5
"""The most seconds for which a lost person is waited for, before somebody else may take their place."""
MEMORY = 5.0
"""Seconds for which a lost person keeps their track number."""
RIVAL = 0.6
"""Somebody with this share of another's prominence may well be the more prominent in another view."""
_BACKGROUND = 0.4  # of the greatest prominence: such a person is followed, but does not end the search
_RIVALRY = 5.0  # seconds after an arrival in which a rival is looked for twice more
_MUDDLED = 0.75  # of the person's mean clarity
_SETTLED = 0.1  # seconds in which a new crop finds its place
_SEEK = 0.5  # seconds: a larger step back in time starts afresh


class Tracker:
    """Each frame is read where the last one showed each person; the detector runs only for the missing."""

    def __init__(
        self, detect: Detect, read: Read, bridges: Bridges = (), people: int = 1, rivals: bool = False
    ) -> None:
        """With `bridges`, optical flow stands in on frames of calm motion, and steadies the others.

        With `rivals`, one more than `people` is followed where the choice is close, and left to fusion.
        """
        self._search, self._read = PersonSearch(detect, read), read
        self._bridges, self._wanted, self._most = bridges, people, people + rivals
        self._tracks = itertools.count()
        self._people: list[Track2D] = []
        self._searched_at = self._adopted_at = self._stamp = -math.inf
        self._size = (0, 0)
        self._seen: dict[Track2D, Sighting] = {}
        """Those who have been found in the present frame."""

    def __call__(self, frame: Frame, change: Change = NO_CHANGE) -> Landmarks:
        stamp, size = frame.stamp, frame.picture.size
        if change.cut or stamp < self._stamp - _SEEK or size != self._size:
            self._people, self._searched_at = [], -math.inf
        self._frame, self._stamp, self._size, self._seen = frame, stamp, size, {}
        for person in self._people:
            if sighting := person.flow.carry(frame, self._bridges):
                self._seen[person] = sighting
        self._people = [
            p for p in self._people if p in self._seen or (p.lost_for(stamp) <= MEMORY and p.clarity >= FAINT)
        ]

        due = self._is_due(SEARCH_INTERVAL)
        for person in sorted(self._people, key=lambda person: -person.motion.nearness):
            if person not in self._seen and (due or self._is_awaited(person)):
                self._follow(person, frame)
        if due:
            self._look_around(frame)
        for person in self._people:
            if person not in self._seen:
                person.lose(stamp)
        return Landmarks(frame.camera, stamp, size, tuple(sorted(self._seen.values(), key=lambda s: s.track)))

    def _follow(self, person: Track2D, frame: Frame) -> None:
        """Find the person where they were. Those in front have been read already."""
        stamp = frame.stamp
        neighbours = [other for other in self._neighbours(person) if not other.lost_for(stamp)]
        before = [other for other in neighbours if other.is_before(person)]
        rest = [other.last for other in neighbours if other not in before]
        behind = [other for other in neighbours if person.is_before(other)]
        rivals = [other for other in self._people if other not in behind]

        def is_theirs(detection: Detection) -> bool:
            """Nobody loses a detection to somebody behind them, who would be hidden."""
            taken = any(other.coincides(detection) for other in self._seen if other not in behind)
            return not taken and owner(rivals, detection, stamp) is person

        if person.lost_for(stamp) and (hiding := [o.last for o in neighbours if o not in behind]):
            detections = [self._read(without(frame.picture, hiding), person.expected(stamp))]
        else:
            picture = apart(frame.picture, person.last, [o.last for o in before], rest)
            detections = [plain := self._read(picture, person.region)]
            found = is_theirs(plain)
            if found and plain.presence >= 0.5 and plain.clarity > _MUDDLED * person.clarity:
                return self._take(person, plain)
            if found or plain.presence >= 0.5:
                # Somebody is there, but unclear or in other colours: the network may be mixing up two people.
                detections.append(self._read(only(frame.picture, person.last), person.region))
        if own := list(filter(is_theirs, detections)):
            self._take(person, max(own, key=lambda detection: detection.clarity * person.likeness(detection)))

    def _look_around(self, frame: Frame) -> None:
        """Look for the lost, and for newcomers while there is room."""
        awaited = [p for p in self._people if p not in self._seen and self._is_awaited(p)]
        present = [*self._seen, *awaited]
        for person in awaited:
            self._searched_at = frame.stamp
            if person not in self._seen:
                self._return(self._search.near(self._unexplained(frame), person.region))
        # Those who came together are soon found, so the search slows down after the last arrival.
        settled_for = frame.stamp - self._adopted_at
        contested = len(present) < self._most and not awaited and settled_for < _RIVALRY
        if self._has_room(present):
            if awaited or not self._seen or self._is_due(min(settled_for / 4, IDLE_INTERVAL)):
                self._admit(frame, present)
        elif contested and self._is_due(_RIVALRY / 2.5):
            self._admit(frame, present)
        elif self._is_due(IDLE_INTERVAL):
            for person in [p for p in self._seen if not p.proven and p.stamp == frame.stamp][:1]:
                self._searched_at = frame.stamp
                self._reconsider(person, frame)

    def _admit(self, frame: Frame, present: list[Track2D]) -> None:
        """Take in one person after another, since each may keep the detector from seeing the next."""
        self._searched_at = frame.stamp
        while len(present) < self._most:
            has_room, known = self._has_room(present), len(self._seen)
            found = self._return(self._search.anywhere(self._unexplained(frame), thoroughly=has_room))
            likely = [r for r in found if r.clarity >= CLEAR or (r.clarity >= HAZY and r.presence > 0.99)]
            if not has_room:
                least = RIVAL * min(prominence(person.region, self._size) for person in present)
                likely = [
                    r for r in likely if r.clarity >= CLEAR and prominence(r.region, self._size) > least
                ]
            if likely and len(self._seen) == known:
                self._adopt(likely)
            if len(self._seen) == known:
                break
            present = list(dict.fromkeys([*present, *self._seen]))
        absent = sorted((p for p in self._people if p not in present), key=lambda p: -p.stamp)
        self._people = [*present, *absent][: max(self._most, len(present))]

    def _reconsider(self, doubtful: Track2D, frame: Frame) -> None:
        """A clear person takes over from something that never was, so that a coat stand keeps nobody out."""
        found = self._return(self._search.anywhere(self._unexplained(frame, but=doubtful)))
        if clear := [r for r in found if doubtful.region.distance(r.region) > 0.5 and r.clarity >= CLEAR]:
            self._people.remove(doubtful)
            del self._seen[doubtful]
            self._adopt(clear)

    def _return(self, detections: list[Detection]) -> list[Detection]:
        """Give the lost their detections. What is left shows nobody who is known."""
        strangers = []
        for detection in detections:
            if any(person.coincides(detection) for person in self._seen):
                continue
            if person := owner([p for p in self._people if p not in self._seen], detection, self._stamp):
                person.region = detection.region
                self._take(person, detection)
            else:
                strangers.append(detection)
        return strangers

    def _adopt(self, detections: list[Detection]) -> None:
        """Follow the most prominent of these, under a new number."""
        detection = max(detections, key=lambda r: r.clarity * prominence(r.region, self._size))
        self._people.append(Track2D(next(self._tracks), detection, self._stamp))
        self._adopted_at = self._stamp
        self._take(self._people[-1], detection)

    def _take(self, person: Track2D, detection: Detection) -> None:
        person.update(detection, self._stamp, crowded=bool(self._neighbours(person)))
        sighting = detection.sighting(person.track)
        if self._bridges and detection.picture_from_crop is not None and person.age > _SETTLED:
            sighting = person.flow.settle(sighting, detection.picture_from_crop, self._frame)
        self._seen[person] = sighting

    def _neighbours(self, person: Track2D) -> list[Track2D]:
        return [other for other in self._people if other is not person and person.touches(other, self._stamp)]

    def _unexplained(self, frame: Frame, but: Track2D | None = None) -> Frame:
        return replace(frame, picture=without(frame.picture, [p.last for p in self._seen if p is not but]))

    def _has_room(self, present: list[Track2D]) -> bool:
        sizes = [prominence(person.region, self._size) for person in present]
        return len(present) < self._most and sum(s >= _BACKGROUND * max(sizes) for s in sizes) < self._wanted

    def _is_awaited(self, person: Track2D) -> bool:
        return person.lost_for(self._stamp) <= min(PATIENCE, person.age)

    def _is_due(self, interval: float) -> bool:
        return not 0 < self._stamp - self._searched_at < interval - 1e-3
