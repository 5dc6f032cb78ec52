"""Shows a take, sends it, or converts it."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from avatar_retarget.settings import VmcSettings
from avatar_viz.player.transport import Mark
from avatar_viz.settings import PlayerSettings, ViewerSettings
from pose_app.names import Name, Names
from pose_app.options import PLAY_TAKE, Options
from pose_app.outputs import FORMATS, has_display, output_paths, spare_video, writing
from pose_app.outputs.chosen_avatar import chosen_avatar
from pose_app.summary import OnPoses, Summary
from pose_app.takes import read_take, read_take_rig
from pose_app.verdict.cameras import CameraFindings
from pose_app.verdict.stretches import doubtful_stretches
from pose_core.errors import PoseError
from pose_core.io.files import as_path
from pose_core.model.finger_bones import hands_of, has_fingers
from pose_core.pose import Pose, Poses
from pose_core.time_range import WHOLE, RangeSettings, TimeRange
from pose_estimation.settings import LandmarkSettings

DRAW_PERIOD = 1 / 62
"""The least seconds between pictures: a take of 120 frames a second makes a video of 60."""


def play(take: Name, outputs: Names = (), *, on_poses: OnPoses | None = None, **settings: Any) -> Summary:
    """Write a take to `outputs`, or send it to `vmc="HOST:PORT"`.

    With neither, and no `on_poses`, it plays in a window, or into a video where there is no display.
    """
    options = Options(PLAY_TAKE, settings)
    paths = output_paths(outputs, [take, settings.get("avatar")], list(FORMATS))
    moments, origin, people = _open(take, options.of(RangeSettings).range)
    fingers, has_face = any(map(has_fingers, people)), any(pose.face for pose in people)
    options = Options((*PLAY_TAKE, LandmarkSettings), settings | {"hands": fingers, "face": has_face})
    summary = Summary(paths)
    summary.origin = origin
    is_watched = not (paths or on_poses or options.of(VmcSettings).vmc)
    if is_watched and has_display():
        _show(_counted(moments, summary), origin, options)
        return summary
    if options.of(PlayerSettings) != PlayerSettings():
        raise PoseError("--speed and --loop are for the window, and none is opened. Leave them out.")
    if is_watched:
        paths.append(spare_video())
    if fingers and (on_poses or any(path.suffix.lower() == ".csv" for path in paths)):
        moments = map(_with_hands, moments)
    if any(path.suffix.lower() == ".html" for path in paths):
        summary.cameras = CameraFindings(read_take_rig(as_path(take)))

    drawn = -math.inf
    with writing(summary, options) as sinks:
        for sink in sinks:
            sink.origin = origin
        for bodies in _counted(moments, summary):
            for sink in sinks:
                sink.write(bodies)
            if not 0 <= bodies.stamp - drawn < DRAW_PERIOD:
                drawn = bodies.stamp
                for sink in sinks:
                    sink.draw(drawn)
            if on_poses:
                on_poses(bodies)
    return summary


def _open(take: Name, wanted: TimeRange) -> tuple[Iterator[Poses], float, tuple[Pose, ...]]:
    """The wanted moments, the stamp of the whole take's first, and the first people in them."""
    whole, opening = read_take(as_path(take), wanted.start), []
    first = next(whole, Poses(0.0, ()))
    moments = wanted.shifted(first.stamp).select(chain([first], whole))
    for bodies in moments:
        opening.append(bodies)
        if bodies.people:
            return chain(opening, moments), first.stamp, bodies.people
    if not opening:
        raise wanted.no_frame_in(take, None)
    where = take if wanted == WHOLE else f"that part of {take}"
    raise PoseError(f"Nobody is in {where}. Play a take in which somebody was tracked.")


def _counted(moments: Iterable[Poses], summary: Summary) -> Iterator[Poses]:
    for bodies in moments:
        summary.count(bodies)
        yield bodies


def _with_hands(bodies: Poses) -> Poses:
    hands = bodies.hands or tuple(chain.from_iterable(map(hands_of, bodies.people)))
    return replace(bodies, hands=hands)


def _show(moments: Iterable[Poses], origin: float, options: Options) -> None:
    """In the player's window, until that closes."""
    from avatar_viz.player.window import Player

    bodies = (Poses(each.stamp - origin, each.people) for each in moments)
    settings = options.of(ViewerSettings), options.of(PlayerSettings)
    with Player(chosen_avatar(options), *settings, bodies, _marks) as player:
        while player.draw(now := time.monotonic()):
            time.sleep(max(now + DRAW_PERIOD - time.monotonic(), 0))


def _marks(take: Sequence[Poses]) -> list[Mark]:
    several = any(len(bodies.people) > 1 for bodies in take)
    return [
        Mark(each.start, each.end, f"Doubtful{f', person {each.person}' * several}: {each.cause}")
        for each in doubtful_stretches(take)
    ]
