"""Shows a take, sends it, or converts it."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from typing import Any

from avatar_retarget.settings import VmcSettings
from pose_app.names import Name, Names
from pose_app.options import PLAY, Options
from pose_app.outputs import FORMATS, has_display, output_paths, picture, spare_video, writing
from pose_app.outputs.output import Output
from pose_app.summary import OnPoses, Summary
from pose_app.takes import read_take
from pose_core.errors import PoseError
from pose_core.io.files import as_path
from pose_core.model.finger_bones import hands_of, has_fingers
from pose_core.pose import Poses
from pose_estimation.settings import LandmarkSettings

DRAW_PERIOD = 1 / 62
"""The least seconds between pictures: a take of 120 frames a second makes a video of 60."""


def play(take: Name, outputs: Names = (), *, on_poses: OnPoses | None = None, **settings: Any) -> Summary:
    """Write a take to `outputs`, or send it to `vmc="HOST:PORT"`.

    With neither, and no `on_poses`, it plays once in a window, or into a video where there is no display.
    """
    options = Options(PLAY, settings)
    paths = output_paths(outputs, [take, settings.get("avatar")], list(FORMATS))
    moments, fingers = _peek(take)
    options = Options((*PLAY, LandmarkSettings), settings | {"hands": fingers})
    window = not (paths or on_poses or options.of(VmcSettings).vmc)
    if window and not has_display():
        window, paths = False, [spare_video()]
    if fingers and (on_poses or any(path.suffix.lower() == ".csv" for path in paths)):
        moments = map(_with_hands, moments)

    summary, drawn = Summary(paths), -math.inf
    with ExitStack() as stack:
        sinks = stack.enter_context(writing(summary, options))
        if window:
            sinks = [stack.enter_context(picture(None, options))]
            moments = _in_real_time(moments, sinks[0])
        for bodies in moments:
            for sink in sinks:
                sink.write(bodies)
            if not (window or 0 <= bodies.stamp - drawn < DRAW_PERIOD):
                drawn = bodies.stamp
                for sink in sinks:
                    sink.draw(drawn)
            summary.count(bodies)
            if on_poses:
                on_poses(bodies)
    return summary


def _peek(take: Name) -> tuple[Iterator[Poses], bool]:
    """The take, and whether its people have fingers."""
    moments, opening = read_take(as_path(take)), []
    for bodies in moments:
        opening.append(bodies)
        if bodies.people:
            return chain(opening, moments), any(map(has_fingers, bodies.people))
    raise PoseError(f"Nobody is in {take}. Play a take in which somebody was tracked.")


def _with_hands(bodies: Poses) -> Poses:
    hands = bodies.hands or tuple(chain.from_iterable(map(hands_of, bodies.people)))
    return Poses(bodies.stamp, bodies.people, hands)


def _in_real_time(moments: Iterable[Poses], window: Output) -> Iterator[Poses]:
    """Each moment when it is due, drawing in between, until the window is closed."""
    began, drawn, last = 0.0, -math.inf, math.inf
    for bodies in moments:
        if bodies.stamp < last:
            began = time.monotonic() - bodies.stamp
        last = bodies.stamp
        while True:
            if time.monotonic() - drawn >= DRAW_PERIOD:
                if not window.draw(time.monotonic() - began):
                    return
                drawn = time.monotonic()
            if (early := began + bodies.stamp - time.monotonic()) <= 0:
                break
            time.sleep(min(early, DRAW_PERIOD))
        yield bodies
