"""The command's host of the live policy, on a clock that the test sets."""

from types import SimpleNamespace

import pytest

from pose_app import live_tracker
from pose_app.options import LIVE, Options
from tests.support.timed_cases import CASES, RIG


class ScriptedViews:
    """Stands in for the slot between the landmark threads and the fusion thread, and for the clock."""

    def __init__(self, events):
        self._events, self.now, self.closed, self.published = iter(events), 0.0, False, []

    def take(self, timeout):
        deadline = float("inf") if timeout is None else self.now + timeout
        for self.now, view in self._events:  # noqa: B020
            self.published.append([])
            if view or self.now >= deadline:
                return view
        self.closed = True
        return None

    def close(self):
        pass


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_command_keeps_the_live_policy(case, monkeypatch):
    views = ScriptedViews(case.events())
    monkeypatch.setattr(live_tracker, "monotonic", lambda: views.now)
    monkeypatch.setattr(live_tracker, "make_live_landmarker", lambda *_: None)
    sources = [SimpleNamespace(name=name) for name in RIG.names]
    tracker = live_tracker.LiveTracker(sources, RIG if case.has_rig else None, Options(LIVE, {}))
    monkeypatch.setattr(tracker, "_views", views)
    with tracker.running(print, lambda poses: views.published[-1].append(poses)):
        pass
    case.check(views.published)
