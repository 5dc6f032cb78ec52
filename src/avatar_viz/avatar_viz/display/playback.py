"""A jitter buffer: interpolates poses that arrive unevenly, and holds the last one if none arrive."""

from collections import deque
from statistics import median

from pose_core.geometry.easing import smoothstep
from pose_core.pose import Pose, Poses

TIMEOUT = 0.6
"""Seconds without a pose after which tracking counts as stopped."""
HOLD_TIME = 1.0
"""Seconds for which somebody who is lost stays beside those who are still tracked."""
BLEND_TIME = 0.3
"""Seconds in which a held figure blends back to its person."""

WAITING = "Waiting for somebody to step into view"
LOST = "Nobody in view: holding the last pose"
STOPPED = "Tracking has stopped: holding the last pose"


class Playback:
    """Plays just far enough behind the newest pose to have one on either side.

    A host that draws each pose at its own stamp therefore sees exactly that pose.
    """

    def __init__(self) -> None:
        self.notice = WAITING
        """What the user should be told; empty while all is well."""
        self._inbox: deque[Poses] = deque(maxlen=30)
        self._history: deque[Poses] = deque(maxlen=30)
        self._delays: deque[float] = deque(maxlen=30)
        self.playhead = 0.0
        """The stamp that is being shown."""
        self._lag = self._drawn = self._received = 0.0
        self._shown: dict[int, Pose] = {}
        self._held: dict[int, float] = {}
        self._rejoining: dict[int, tuple[float, Pose]] = {}

    def add(self, poses: Poses) -> None:
        """From any thread."""
        self._inbox.append(poses)

    @property
    def rate(self) -> float:
        """Poses a second; zero if not known."""
        span = self._history[-1].stamp - self._history[0].stamp if self._history else 0
        return (len(self._history) - 1) / span if span else 0.0

    @property
    def delay(self) -> float:
        """Seconds from capture to the drawing that first had the pose."""
        return median(self._delays) if self._delays else 0.0

    def people(self, now: float) -> list[Pose]:
        """Returns everybody's pose as it should be drawn at `now`."""
        self._receive(now)
        if self._history and now - self._received > TIMEOUT:
            self._history.clear()
            self._delays.clear()
        tracked = self._between() if self._history else {}
        for person in self._shown.keys() - tracked.keys():
            self._held.setdefault(person, now)
        for person, pose in tracked.items():
            self._shown[person] = self._rejoined(pose, now)
        for person, since in list(self._held.items()):
            if tracked and not 0 <= now - since < HOLD_TIME:
                del self._held[person], self._shown[person]
                self._rejoining.pop(person, None)
        self.notice = "" if tracked else WAITING if not self._shown else LOST if self._history else STOPPED
        return list(self._shown.values())

    def _receive(self, now: float) -> None:
        if self._inbox:
            # How old the newest pose had grown is how far behind the playhead has to stay.
            age = self._drawn - self._history[-1].stamp if self._history else None
            while self._inbox:
                poses = self._inbox.popleft()
                if self._history and poses.stamp < self._history[-1].stamp:  # a recording has looped
                    self._history.clear()
                    age = None
                self._history.append(poses)
            self._received = now
            self._delays.append(now - poses.stamp)
            if age is None or abs(age - self._lag) > TIMEOUT:
                self._lag, self.playhead = now - poses.stamp, poses.stamp
            else:
                self._lag += (0.3 if age > self._lag else 0.05) * (age - self._lag)
        self._drawn = now
        self.playhead = max(self.playhead, now - self._lag)

    def _between(self) -> dict[int, Pose]:
        """Returns the poses at the playhead, interpolated between the two nearest frames."""
        before = after = self._history[0]
        for after in self._history:
            if after.stamp >= self.playhead:
                break
            before = after
        return people_between(before, after, self.playhead)

    def _rejoined(self, pose: Pose, now: float) -> Pose:
        """Somebody who comes back, under their old id or a new one, takes over a held figure."""
        person = pose.person
        if person in self._held or (self._held and person not in self._shown):
            held = person if person in self._held else next(iter(self._held))
            del self._held[held]
            self._rejoining.pop(held, None)
            self._rejoining[person] = now, self._shown.pop(held)
        if person in self._rejoining:
            since, origin = self._rejoining[person]
            if 0 <= now - since < BLEND_TIME:
                return _towards(origin, pose, smoothstep((now - since) / BLEND_TIME))
            del self._rejoining[person]
        return pose


def people_between(before: Poses, after: Poses, stamp: float) -> dict[int, Pose]:
    """The people of `after` by id, moved back to `stamp` if that lies between the two."""
    people = {pose.person: pose for pose in after.people}
    for pose in before.people:
        if pose.person in people and before.stamp <= stamp < after.stamp:
            fraction = (stamp - before.stamp) / (after.stamp - before.stamp)
            people[pose.person] = _towards(pose, people[pose.person], fraction)
    return people


def _towards(a: Pose, b: Pose, fraction: float) -> Pose:
    return a.towards(b, fraction) if a.bones == b.bones else b
