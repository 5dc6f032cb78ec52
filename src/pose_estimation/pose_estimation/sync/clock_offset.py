"""Clock offset estimation by a minimum filter over transit times. It puts all cameras on one time line.

Stamps that are already on it stay as they are to the last bit, and so do a recording's. What is left after
this, a few milliseconds or a camera's own delay, the fit finds from the person's motion.
"""

import logging
from collections import defaultdict, deque
from dataclasses import dataclass, field
from statistics import median

MAX_DISAGREEMENT = 1.0
"""Seconds that no network explains. It is twice the longest delay that a camera may have."""
MAX_TRANSIT = 0.02
"""Seconds that the quickest message may really spend on a local network. It is under one frame at 30 Hz."""
DEADBAND = 0.002
"""Seconds by which a host's offset must change, so that stamps do not jitter. A hand moves 1 cm at most."""
WINDOW = 150
"""Messages among which the quickest is looked for: 5 s at 30 Hz, in which clocks drift under 1 ms."""
MIN_SAMPLES = 8
"""Messages in a row that show a clock to be off, and not a message to be late: a quarter second at 30 Hz."""
MAX_SPREAD = 0.15
"""Seconds, a few frames, within which a wrong clock keeps its distance and an overloaded camera does not."""
MAX_AGE = 0.5
"""Seconds for which a camera's last view tells what time it is. It equals fusion's default timeout."""

log = logging.getLogger(__name__)


class HostClock:
    """How far another host's clock is behind ours, by the quickest of its recent messages."""

    def __init__(self) -> None:
        self.offset = 0.0
        self._transits: deque[float] = deque(maxlen=WINDOW)
        self._late: list[float] = []

    def add(self, transit: float) -> bool:
        """Take a message's arrival by our clock, less its sending by theirs. False if it is in doubt."""
        if self._transits and transit > min(self._transits) + MAX_DISAGREEMENT:
            self._late.append(transit)
            if len(self._late) < MIN_SAMPLES:
                return False
            self._transits.clear()  # their clock was set back
            self._transits.extend(self._late)
        self._late.clear()
        self._transits.append(transit)
        least = min(self._transits)
        if len(self._transits) < MIN_SAMPLES and abs(least) > MAX_DISAGREEMENT:
            return False  # The first messages may have waited for the link.
        # Until there are many, a message that seems a little old may only have been slow.
        if -DEADBAND <= least <= (MAX_TRANSIT if len(self._transits) > WINDOW / 3 else MAX_DISAGREEMENT):
            self.offset = 0.0
        elif abs(least - self.offset) > DEADBAND:
            self.offset = least
        return True


@dataclass
class _Camera:
    host: HostClock = field(default_factory=HostClock)
    shift: float = 0.0
    """For stamps that are not on their own host's clock."""
    stamp: float = 0.0
    heard: float = -float("inf")
    gaps: deque[float] = field(default_factory=lambda: deque(maxlen=MIN_SAMPLES))
    logged_offset: float = 0.0


class ClockOffsetEstimator:
    def __init__(self) -> None:
        self._cameras: dict[str, _Camera] = defaultdict(_Camera)

    def offset(self, camera: str) -> float:
        """Seconds that are added to its stamps."""
        return self._cameras[camera].host.offset + self._cameras[camera].shift

    def __call__(self, name: str, stamp: float, transit: float, now: float, steady: float) -> float | None:
        """The stamp on our time line, or None for a view to leave out while its time is in doubt.

        `transit` is as for `HostClock.add`, `now` is our clock, and `steady` one that is never set or paused.
        """
        camera = self._cameras[name]
        if not camera.host.add(transit):
            return None
        # A busy host takes the cameras in turn, however long each turn lasts.
        since = min(steady - MAX_AGE, camera.heard)
        others = [c for c in self._cameras.values() if c is not camera and c.heard > since]
        if any(abs(stamp + camera.host.offset - other.stamp) < MAX_DISAGREEMENT / 2 for other in others):
            camera.shift = 0.0
        camera.stamp, camera.heard = stamp + self.offset(name), steady
        # Of cameras that disagree, the one nearest to our own clock is right.
        leader = min([camera, *others], key=lambda other: abs(other.stamp - now))
        if abs(leader.stamp - camera.stamp) > MAX_DISAGREEMENT:
            camera.gaps.append(leader.stamp + steady - leader.heard - camera.stamp)
            # A recording that loops takes its cameras back one by one, which is over at once.
            if len(camera.gaps) < MIN_SAMPLES or max(camera.gaps) - min(camera.gaps) > MAX_SPREAD:
                return None
            camera.shift += median(camera.gaps)
            camera.stamp = stamp + self.offset(name)
        camera.gaps.clear()
        if abs((offset := self.offset(name)) - camera.logged_offset) > MAX_DISAGREEMENT / 10:
            camera.logged_offset = offset
            log.warning("The clock of camera %s is %+.2f s off; its stamps are corrected.", name, -offset)
        return camera.stamp
