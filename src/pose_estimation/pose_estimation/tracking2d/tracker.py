"""Tracking by detection: follows people through one camera's frames."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

from pose_core.frame import Frame
from pose_core.landmarks import Landmarks, Sighting
from pose_estimation.detection.detection import CLEAR, FAINT, HAZY, PRESENT, Detection
from pose_estimation.tracking2d.coasting import is_moving
from pose_estimation.tracking2d.masking import apart, only, without
from pose_estimation.tracking2d.optical_flow import Bridges
from pose_estimation.tracking2d.search import DetectPeople, PersonSearch, Read, prominence
from pose_estimation.tracking2d.tiles import BURST
from pose_estimation.tracking2d.track import ALIKE, Track2D, owner

# These times are choices between delay and CPU time, and were not tuned to footage.
SEARCH_INTERVAL = 0.2
"""Seconds between searches while nobody is followed, or somebody is waited for."""
IDLE_INTERVAL = 1.0
"""Seconds between searches beside those who are followed: for one more, or for a likelier one."""
PATIENCE = 1.5
"""The most seconds for which a lost person is waited for, before somebody else may take their place."""
MEMORY = 5.0
"""Seconds for which a lost person keeps their track number."""
_RIVALRY = 5.0  # seconds after an arrival in which a rival is looked for twice more
_SETTLED = 0.1  # seconds in which a new crop finds its place
_JUMP = 0.07  # seconds in which somebody who vanished is looked for everywhere: three frames
_SEEK = 0.5  # seconds: a larger step back in time starts afresh

RIVAL = 0.6
"""Somebody with this share of another's prominence may well be the more prominent in another view."""
_BACKGROUND = 0.4  # of the greatest prominence, as pose2sim's bystander has: no reason to end the search
_SMALL = 0.1  # a radius, in the picture's longer side, below which only tiles find a person
_MUDDLED = 0.75  # of a person's mean clarity; it falls lower where the network mixes up two people
_FLATTERED = 0.75  # a mask in a person's shape raises the clarity of anything, from 0.3 to 0.4
_ALIKE_ACROSS_CUT = 0.65  # in cuts between the shared clips, one person gives 0.7 or more, and two up to 0.54
_TURNS = 1.2, -1.2, math.pi  # radians; the network corrects a crop's angle by about half of the first


class Tracker:
    """Each frame is read where the last one showed each person; the detector runs only for the missing."""

    _frame: Frame
    _last_shown: Frame
    """The last frame that showed somebody."""

    def __init__(
        self, detect: DetectPeople, read: Read, bridges: Bridges = (), people: int = 1, rivals: bool = False
    ) -> None:
        """With `bridges`, optical flow stands in on frames of calm motion, and steadies the others.

        `rivals` is for a view that is fused with others. It follows one more than `people` where the
        choice is close, and leaves to the other views somebody whom its network cannot read.
        """
        self._detect, self._read, self._bridges = detect, read, bridges
        self._wanted, self._most, self._is_lone = people, people + rivals, not rivals
        self._numbers, self._turns = itertools.count(), itertools.cycle(_TURNS)
        self._tracks: list[Track2D] = []
        self._earlier: list[Track2D] = []
        """Those of earlier shots."""
        self._seen: dict[Track2D, Sighting] = {}
        """Those who have been found in the present frame."""
        self._stamp, self._size = -math.inf, (0, 0)

    def __call__(self, frame: Frame, cut: bool = False) -> Landmarks:
        stamp, size = frame.stamp, frame.picture.size
        if cut or stamp < self._stamp - _SEEK or size != self._size:
            self._start_shot(frame)
        self._before, self._frame = self._frame, frame
        self._stamp, self._size, self._seen = stamp, size, {}
        for track in self._tracks:
            if sighting := track.flow.carry(frame, self._bridges):
                self._seen[track] = sighting
        self._tracks = [track for track in self._tracks if track in self._seen or self._is_remembered(track)]

        due = (
            self._is_due(SEARCH_INTERVAL)
            if any(map(self._is_awaited, self._tracks))
            else self._is_due_when_empty()
        )
        for track in sorted(self._tracks, key=lambda track: -track.motion.nearness):
            if track not in self._seen and (due or self._is_awaited(track)):
                self._follow(track, due)
        if self._is_lone and self._tracks and all(map(self._has_vanished, self._tracks)):
            self._find_after_jump()
        if due:
            self._look_around()

        for track in self._tracks:
            if track not in self._seen and not track.coasted:
                track.lose(stamp)
        shown = self._seen | {t: t.coasted.sighting(t.number) for t in self._tracks if t.coasted}
        self._last_shown = frame if shown else self._last_shown
        people = [replace(shown[t], clarity=t.clarity) for t in sorted(shown, key=lambda t: t.number)]
        return Landmarks(frame.camera, stamp, size, tuple(people))

    def _start_shot(self, frame: Frame) -> None:
        """Forget all places, and keep only what people look like."""
        self._earlier = [t for t in self._earlier + self._tracks if abs(frame.stamp - t.stamp) <= MEMORY]
        self._tracks, self._seen = [], {}
        self._frame = self._last_shown = frame
        self._opened_at = frame.stamp
        self._search = PersonSearch(self._detect, self._read)
        self._first_frames = itertools.repeat(True, 4)
        """These are all searched, which covers every tile."""
        self._searched_at = self._adopted_at = self._reconsidered_at = -math.inf

    # Following those who are known

    def _follow(self, track: Track2D, due: bool) -> None:
        """Take the network's detection if it is good, or else coast, or else take it all the same."""
        was_coasting = track.coasted is not None
        if was_coasting and not due and self._stamp - track.stamp > PATIENCE and self._coast(track):
            return
        detection, clarity = self._read_again(track)
        if (detection and clarity >= track.least_clarity(detection)) or (
            not self._coast(track) and detection
        ):
            self._take(track, detection)

    def _read_again(self, track: Track2D) -> tuple[Detection | None, float]:
        """The best detection where they were, and the best clarity. Those in front are read already."""
        stamp, picture = self._stamp, self._frame.picture
        neighbours = [other for other in self._neighbours(track) if not other.lost_for(stamp)]
        before = [other for other in neighbours if other.is_before(track)]
        rest = [other.last for other in neighbours if other not in before]
        behind = [other for other in neighbours if track.is_before(other)]
        rivals = [other for other in self._tracks if other not in behind]

        def is_theirs(detection: Detection) -> bool:
            """Nobody loses a detection to somebody behind them, who would be hidden."""
            taken = any(other.coincides(detection) for other in self._seen if other not in behind)
            return not taken and owner(rivals, detection, stamp) is track

        masked = None
        if track.lost_for(stamp) and (hiding := [other.last for other in neighbours if other not in behind]):
            detections = [self._read(without(picture, hiding), track.expected(stamp))]
        else:
            alone = apart(picture, track.last, [other.last for other in before], rest)
            detections = [plain := self._read(alone, track.region)]
            found, present = is_theirs(plain), plain.presence >= PRESENT
            if found and present and plain.clarity > max(_MUDDLED * track.clarity, FAINT):
                return plain, plain.clarity
            if track.proven and plain.clarity < HAZY and track.likeness(plain) >= ALIKE:
                # Their colours are there, but no clear body: they may have fallen over faster than the crop.
                detections.append(self._read(alone, track.region.turned(next(self._turns))))
            if found or present:
                # Somebody is there, but unclear or in other colours: the network may be mixing up two people.
                detections.append(masked := self._read(only(picture, track.last), track.region))
        own = [(d, d.clarity * (_FLATTERED if d is masked else 1)) for d in detections if is_theirs(d)]
        best = max(own, key=lambda each: each[0].clarity * track.likeness(each[0]), default=(None, 0.0))
        return best[0], max((clarity for _, clarity in own), default=0.0)

    def _coast(self, track: Track2D) -> bool:
        """Flow cannot tell two people apart, so nobody coasts beside another."""
        allowed = self._is_lone and not self._neighbours(track)
        return track.coast(self._before, self._frame, allowed)

    def _take(self, track: Track2D, detection: Detection) -> None:
        track.update(detection, self._stamp, crowded=bool(self._neighbours(track)))
        sighting = detection.sighting(track.number)
        if self._bridges and detection.picture_from_crop is not None and track.age > _SETTLED:
            sighting = track.flow.settle(sighting, detection.picture_from_crop, self._frame)
        self._seen[track] = sighting

    # Searching for the others

    def _look_around(self) -> None:
        """Look for the lost, and for newcomers while there is room."""
        awaited = [track for track in self._tracks if track not in self._seen and self._is_awaited(track)]
        present = [*self._seen, *awaited]
        for track in awaited:
            self._searched_at = self._stamp
            if track not in self._seen:
                self._recover(self._search.near(self._frame, self._known(), track.region))
        # Those who came together are soon found, so the search slows down after the last arrival.
        settled_for = self._stamp - self._adopted_at
        contested = len(present) < self._most and not awaited and settled_for < _RIVALRY
        if self._has_room(present):
            if awaited or not self._seen or self._is_due(min(settled_for / 4, IDLE_INTERVAL)):
                self._admit(present)
        elif contested and self._is_due(_RIVALRY / 2.5):
            self._admit(present)
        elif not 0 <= self._stamp - max(self._reconsidered_at, self._adopted_at) < IDLE_INTERVAL:
            self._reconsider(present)

    def _admit(self, present: list[Track2D]) -> None:
        """Take in one person after another, since each may keep the detector from seeing the next."""
        self._searched_at, is_first = (
            self._stamp,
            self._adopted_at == -math.inf and self._stamp - self._opened_at < IDLE_INTERVAL,
        )
        while len(present) < self._most:
            has_room, count = self._has_room(present), len(self._seen)
            strangers = self._recover(self._search.anywhere(self._frame, self._known()))
            if has_room:
                likely = [each for each in strangers if self._is_person(each, is_first)]
                if not likely and len(self._seen) == count:
                    most = BURST if all(map(self._is_small, present)) else 1
                    strangers = self._recover(self._search.in_tiles(self._frame, self._known(), most))
                    likely = [each for each in strangers if self._is_person(each, is_first)]
            else:
                likely = self._clear(strangers, RIVAL * min(map(self._prominence, present)))
            if likely and len(self._seen) == count:
                self._adopt(likely)
            if len(self._seen) == count:
                break
            present = list(dict.fromkeys([*present, *self._seen]))
        absent = sorted((t for t in self._tracks if t not in present), key=lambda track: -track.stamp)
        self._tracks = [*present, *absent][: max(self._most, len(present))]

    def _is_person(self, detection: Detection, is_first: bool) -> bool:
        """Furniture can look like a hazy person. So a hazy figure must move, or open the shot."""
        if detection.clarity >= CLEAR:
            return True
        hazy = detection.clarity >= HAZY and detection.presence > 0.99
        return hazy and (is_first or is_moving(detection, self._frame.picture, self._before.picture))

    def _reconsider(self, present: list[Track2D]) -> None:
        """A clear person takes over from a doubtful one, so that no coat stand or far bystander bars them."""
        for track in present:
            if track in self._seen and track.stamp != self._stamp:
                continue  # optical flow stood in for this frame; wait for the network
            if not track.proven:
                least = 0.0
            elif track.coasted:
                if self._stamp - track.stamp <= PATIENCE:
                    continue  # the clear person may be a passer-by who hides them
                least = self._prominence(track)
            elif self._is_small(track):
                least = self._prominence(track) / _BACKGROUND
            else:
                continue
            self._reconsidered_at = self._stamp
            strangers = self._recover(self._search.anywhere(self._frame, self._known(but=track)))
            if clear := self._clear([d for d in strangers if track.region.distance(d.region) > 0.5], least):
                self._tracks.remove(track)
                self._seen.pop(track, None)
                self._adopt(clear)
            return

    def _find_after_jump(self) -> None:
        """In a jump cut the background stays, and somebody appears where there was not even a bystander."""

        def is_new(detection: Detection) -> bool:
            before = self._read(self._last_shown.picture, detection.region)
            return detection.clarity >= HAZY and (before.presence < PRESENT or before.clarity < HAZY)

        found = list(filter(is_new, self._recover(self._search.anywhere(self._frame))))
        if not (found or self._seen):
            found = list(filter(is_new, self._recover(self._search.in_tiles(self._frame, (), BURST))))
        found = [each for each in found if each.clarity >= CLEAR or _lookalike(self._tracks, each)]
        if found and not self._seen:
            self._start_shot(self._frame)
            self._adopt(found)

    def _recover(self, detections: list[Detection]) -> list[Detection]:
        """Give the lost their detections. What is left shows nobody who is known."""
        strangers = []
        for detection in detections:
            if any(track.coincides(detection) for track in self._seen):
                continue
            track = owner(
                [track for track in self._tracks if track not in self._seen], detection, self._stamp
            )
            if not track:
                strangers.append(detection)
            elif not track.coasted or detection.clarity >= track.least_clarity(detection):
                track.region = detection.region
                self._take(track, detection)
        return strangers

    def _adopt(self, detections: list[Detection]) -> None:
        """Follow somebody from an earlier shot under their old number, or else the most prominent person."""
        self._earlier = [track for track in self._earlier if abs(self._stamp - track.stamp) <= MEMORY]
        detections = [each for each in detections if _lookalike(self._earlier, each)] or detections
        detection = max(detections, key=lambda each: each.clarity * self._prominence(each))
        if earlier := _lookalike(self._earlier, detection):
            self._earlier.remove(earlier)
        self._tracks.append(
            Track2D(earlier.number if earlier else next(self._numbers), detection, self._stamp)
        )
        self._adopted_at = self._stamp
        self._take(self._tracks[-1], detection)

    # What the present frame holds

    def _neighbours(self, track: Track2D) -> list[Track2D]:
        return [other for other in self._tracks if other is not track and track.touches(other, self._stamp)]

    def _known(self, but: Track2D | None = None) -> list[Detection]:
        return [track.last for track in self._seen if track is not but]

    def _prominence(self, person: Track2D | Detection) -> float:
        return prominence(person.region, self._size)

    def _clear(self, detections: list[Detection], least_prominence: float) -> list[Detection]:
        return [d for d in detections if d.clarity >= CLEAR and self._prominence(d) > least_prominence]

    def _has_room(self, present: list[Track2D]) -> bool:
        sizes = list(map(self._prominence, present))
        return len(present) < self._most and sum(s >= _BACKGROUND * max(sizes) for s in sizes) < self._wanted

    def _is_small(self, track: Track2D) -> bool:
        return track.region.radius < _SMALL * max(self._size)

    def _has_vanished(self, track: Track2D) -> bool:
        """Somebody who leaves or is hidden fades first. One who vanishes at once may have been cut away."""
        missing = track not in self._seen and not track.coasted
        return missing and track.lost_for(self._stamp) < _JUMP and track.last.clarity >= HAZY

    def _is_remembered(self, track: Track2D) -> bool:
        return track.lost_for(self._stamp) <= MEMORY and track.clarity >= FAINT

    def _is_awaited(self, track: Track2D) -> bool:
        return track.lost_for(self._stamp) <= min(PATIENCE, track.age)

    def _is_due_when_empty(self) -> bool:
        """An empty room in which nothing moves is searched seldom."""
        if next(self._first_frames, False) or self._is_due(IDLE_INTERVAL):
            return True
        return self._is_due(SEARCH_INTERVAL) and self._search.has_changed(self._frame)

    def _is_due(self, interval: float) -> bool:
        return not 0 < self._stamp - self._searched_at < interval - 1e-3


def _lookalike(tracks: Sequence[Track2D], detection: Detection) -> Track2D | None:
    """Re-identification by colours alone."""
    best = max(tracks, key=lambda track: track.likeness(detection), default=None)
    return best if best and best.likeness(detection) >= _ALIKE_ACROSS_CUT else None
