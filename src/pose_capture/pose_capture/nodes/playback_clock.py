"""The camera node's time: simulated time under `use_sim_time`, and otherwise a clock that never steps."""

import time
from collections.abc import Callable
from threading import Event

from pose_core import clock

POLL = 0.005
"""Seconds between two looks at simulated time, which may run at any speed."""
_STEP = 0.001  # seconds; a smaller change of the system clock is not told from the error of reading it


class PlaybackClock:
    def __init__(self, simulated_time: Callable[[], float | None]) -> None:
        """`simulated_time` gives None without `use_sim_time`, and zero until `/clock` is heard."""
        self.stopped = Event()
        """Set it to end every wait."""
        self._simulated_time = simulated_time
        self._offset = self._latest = 0.0

    @property
    def simulated(self) -> bool:
        return self._simulated_time() is not None

    def now(self) -> float:
        simulated = self._simulated_time()
        return clock.now() if simulated is None else simulated

    def wait_until(self, due: float) -> bool:
        """Returns False at once if the clock is stopped, or has run back as when a simulation is reset."""
        while True:
            before, self._latest = self._latest, self.now()
            if self.stopped.is_set() or self._latest < before:
                return False
            if self._latest >= due:
                return True
            self.stopped.wait(POLL if self.simulated else due - self._latest)

    def from_system_time(self, stamp: float) -> float:
        """The same moment on this clock, or now for zero. It first waits until simulated time has begun."""
        while self.simulated and not (self.now() and time.time() >= stamp) and not self.stopped.wait(POLL):
            pass
        if not stamp:
            return self.now()
        return self.now() - (time.time() - stamp) if self.simulated else stamp - self._system_offset()

    def to_ros_time(self, stamp: float) -> float:
        """Stamps follow a step of the system clock, because other nodes and TF compare them with it."""
        return stamp if self.simulated else stamp + self._system_offset()

    def _system_offset(self) -> float:
        """The system clock less `clock.now`. It is held between steps, so stamps keep their exact spacing."""
        before, system, after = clock.now(), time.time(), clock.now()
        if not system - after - _STEP <= self._offset <= system - before + _STEP:
            self._offset = system - (before + after) / 2
        return self._offset
