"""One table of timed cases for the live policy, which the stage and both of its hosts must pass.

Each row is one event: the time, the camera whose view arrives (or None if only time passes), and what must be
published then. That is a stamp with the person, `Nobody` with its stamp, or None for nothing.
A view's stamp is the time, unless the row ends with another.
"""

from dataclasses import dataclass, replace

import pytest

from tests.support.sightings import film, ring, standing

RIG = ring(2)
A, B = RIG.names
TIMEOUT = 0.5


@dataclass(frozen=True)
class Nobody:
    stamp: float


@dataclass(frozen=True)
class Case:
    has_rig: bool
    rows: list

    def events(self):
        """The time and the view, or None, of each row."""
        views = {camera.name: film(camera, lambda _: standing(), 1 / 30)[0] for camera in RIG.cameras}
        return [
            (now, camera and replace(views[camera], stamp=stamp[0] if stamp else now))
            for now, camera, _, *stamp in self.rows
        ]

    def check(self, published):
        """Takes, for each row, the list of the poses that were published."""
        for (now, _, expected, *_), poses in zip(self.rows, published, strict=True):
            stamps = [] if expected is None else [getattr(expected, "stamp", expected)]
            assert [each.stamp for each in poses] == pytest.approx(stamps, abs=1e-6), f"at {now}"
            assert all(len(each.people) == (not isinstance(expected, Nobody)) for each in poses), f"at {now}"


BOTH = [(20.0, A, None), (20.005, B, 20.005)]
CASES = {
    "views are fused together": Case(True, [*BOTH, (20.033, B, None), (20.04, A, 20.04)]),
    "a view waits only briefly": Case(
        True, [*BOTH, (20.033, A, None), (20.05, None, None), (20.06, None, 20.033)]
    ),
    "a stalled camera holds nobody up": Case(
        True, [*BOTH, (20.25, A, 20.25), (20.28, B, None), (20.29, A, 20.29)]
    ),
    "a late view adds no moment": Case(True, [*BOTH, (20.03, B, None, 19.99), (20.06, None, None)]),
    "silence is nobody, once": Case(
        True, [*BOTH, (20.4, None, None), (20.6, None, Nobody(20.006)), (22.0, None, None), (23.0, A, 23.0)]
    ),
    "time still rises after a pause": Case(
        False, [(20.0, A, 20.0), (20.6, None, Nobody(20.001)), (21.0, A, 20.033, 20.033)]
    ),
    "stamps that step back stop no poses": Case(
        False, [(20.0, A, 20.0), (20.033, A, 10.033, 10.033), (20.066, A, 10.066, 10.066)]
    ),
    "a replay loops, and one camera is gone": Case(
        True, [*BOTH, (18.0, A, None), (18.03, None, 18.0), (18.25, A, 18.25), (18.8, None, Nobody(18.251))]
    ),
    "with no rig the first camera waits for nobody": Case(
        False, [(20.0, B, None), (20.01, A, 20.01), (20.033, B, None), (20.043, A, 20.043)]
    ),
    "another camera stands in while the first is silent": Case(
        False,
        [
            (20.0, A, 20.0),
            (20.01, B, None),
            (20.6, None, Nobody(20.001)),
            (21.9, B, None),
            (22.1, B, 22.1),
            (22.12, A, 22.12),
            (22.13, B, None),
        ],
    ),
}
