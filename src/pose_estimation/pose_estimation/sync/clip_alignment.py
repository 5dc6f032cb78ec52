"""Puts recorded clips that were started by hand on the first clip's clock."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import numpy as np

from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.landmarks import Landmarks
from pose_core.rig import Rig
from pose_estimation.association.epipolar import disagreement
from pose_estimation.fit.view import View
from pose_estimation.sync.clock_map import ClockMap
from pose_estimation.sync.offset_choice import LONGEST, Choice, Hint, choose_offset
from pose_estimation.sync.sound import sound_offset
from pose_estimation.sync.trajectories import Trajectories

Clips = Mapping[str, Sequence[Landmarks]]

ROUGHLY = 0.25
"""Seconds by which an offset may be out that was read off a player, or taken from the sound."""
SOUND_LAG = 0.06
"""Seconds by which the sound of videos in step may differ: it travels 20 m in this time."""
BY_SOUND = "by the sound"
MOMENTS = 24
"""At so many moments a rig's rays are compared."""

log = logging.getLogger(__name__)


def align_clips(
    clips: Clips,
    rig: Rig | None = None,
    offsets: Mapping[str, float] | None = None,
    onsets: Mapping[str, Floats] | None = None,
    one_clock: bool = False,
    lengths: Mapping[str, float] | None = None,
) -> dict[str, ClockMap]:
    """For each clip, the map from its stamps to the first clip's. Raises `PoseError` if one is unknown.

    `offsets` are the seconds after the first clip's start that are known for some clips, and `onsets` those
    of the clips' sound tracks. With `one_clock`, the clips were stamped together, as in a bag. A clip that
    shares too little with the first is compared with the others. Where the clips are parts of longer
    videos, `lengths` are the seconds that those last.
    """
    first, *waiting = clips
    given, sounds, clocks = offsets or {}, onsets or {}, {first: ClockMap()}
    delays = {camera.name: camera.delay for camera in rig.cameras} if rig else dict.fromkeys(clips, 0.0)
    lasts = lengths or {name: clip[-1].stamp for name, clip in clips.items()}
    trajectories = {name: _trajectories(clip, rig) for name, clip in clips.items()}

    def hints(reference: str, name: str) -> Iterator[Hint]:
        """With a rig, what is left under one frame is the camera monitor's to find."""
        frame, together = _frame_time(clips[name]), delays[reference] - delays[name]
        if name in given:
            yield Hint(given[name], ROUGHLY, frame / 2, "as given", binding=True)
        if one_clock:
            yield Hint(together, 2 * ROUGHLY, frame, "by the stamps", binding=True)
        if {reference, name} <= sounds.keys():
            heard = sound_offset(sounds[reference], sounds[name], LONGEST)
            if heard is not None and rig and abs(heard - together) < SOUND_LAG:
                yield Hint(together, ROUGHLY, frame, BY_SOUND)
            elif heard is not None:
                yield Hint(heard, ROUGHLY, 0.0, BY_SOUND)
        # Videos that come with a rig, or are equally long, were most likely started together.
        if rig:
            yield Hint(together, 2 * ROUGHLY, frame, "")
        elif abs(lasts[name] - lasts[reference]) < 1.5 * frame:
            yield Hint(0.0, max(SOUND_LAG, frame), frame / 2, "")

    @cache
    def choose(reference: str, name: str) -> Choice:
        gap = partial(_ray_gap, rig, clips[reference], clips[name]) if rig else None
        return choose_offset(trajectories[reference], trajectories[name], list(hints(reference, name)), gap)

    maps = {first: ClockMap()}
    while waiting:
        pairs = ((reference, name) for reference in clocks for name in waiting)
        reference, name = next((pair for pair in pairs if choose(*pair).clock), (first, waiting[0]))
        choice = choose(reference, name)
        if choice.clock is None:
            raise PoseError(_refusal(first, name, choice))
        if choice.clock(clips[name][-1].stamp) < 0 or choice.clock.offset > clips[reference][-1].stamp:
            raise PoseError(
                f"At {choice.clock.offset:g} s, {name} does not overlap {reference}. Check its --offset."
            )
        waiting.remove(name)
        clocks[name] = choice.clock.then(clocks[reference])
        maps[name] = clocks[name].then(ClockMap(delays[name] - delays[first]))  # the fit takes those off
        _report(first, name, maps[name], choice)
    return {name: maps[name] for name in clips}


def restamped(clip: Sequence[Landmarks], clock: ClockMap) -> list[Landmarks]:
    return [replace(view, stamp=clock(view.stamp)) for view in clip]


def _trajectories(clip: Sequence[Landmarks], rig: Rig | None) -> Trajectories:
    name, size = clip[0].camera, clip[0].size
    with suppress(PoseError):  # A camera of another shape may only be under the wrong name.
        if rig:
            return Trajectories.of(clip, rig.camera(name, size), name in rig.mirrored)
    return Trajectories.of(clip)


def _frame_time(clip: Sequence[Landmarks]) -> float:
    return (clip[-1].stamp - clip[0].stamp) / max(len(clip) - 1, 1)


def _ray_gap(rig: Rig, reference: Sequence[Landmarks], clip: Sequence[Landmarks], clock: ClockMap) -> float:
    """The mean metres by which two cameras' rays miss each other, for the person on whom they agree best."""
    reference, clip = ([view for view in each if view.people] for each in (reference, clip))
    if not (reference and clip):
        return np.inf
    stamps, wanted = np.array([view.stamp for view in reference]), clock(np.array([v.stamp for v in clip]))
    nearest = np.interp(wanted, stamps, np.arange(len(stamps))).round().astype(int)
    shared = np.flatnonzero(np.abs(stamps[nearest] - wanted) < ROUGHLY / 2)

    def views(landmarks: Landmarks) -> list[View]:
        camera, mirrored = rig.camera(landmarks.camera, landmarks.size), landmarks.camera in rig.mirrored
        return [View.of(person, camera, landmarks.stamp, mirrored) for person in landmarks.people]

    gaps = []
    for index in shared[:: len(shared) // MOMENTS + 1]:
        theirs = views(clip[index])
        gaps.append(min(disagreement([a], [b]) for a in views(reference[nearest[index]]) for b in theirs))
    return float(np.mean(gaps)) if gaps else np.inf


def _report(first: str, name: str, clock: ClockMap, choice: Choice) -> None:
    if not choice.source:
        log.info("%s is taken to start with %s, since the motion does not show its offset.", name, first)
    elif clock != ClockMap():
        side, source = "after" if clock.offset > 0 else "before", choice.source
        drift = f" Its clock drifts by {clock.drift * 6e4:+.1f} ms a minute, which is followed."
        log.info(
            "%s started %.3f s %s %s (offset %+.3f s, %s).%s",
            *(name, abs(clock.offset), side, first, clock.offset, source, drift * bool(clock.drift)),
        )
    if choice.rivals:
        log.warning(
            "%s The first is used. If it is wrong, give --offset %s=SECONDS.",
            _repeats(first, name, choice),
            name,
        )


def _repeats(first: str, name: str, choice: Choice) -> str:
    offsets = ", ".join(f"{offset:+.2f}" for offset in choice.rivals[:6])
    return f"The motion repeats, so {name} fits {first} at several offsets, such as {offsets} s."


def _refusal(first: str, name: str, choice: Choice) -> str:
    option = f"--offset {name}=SECONDS, the seconds by which it started after {first}"
    if choice.rivals:
        return f"{_repeats(first, name, choice)} Give {option}; or film again, and begin with one big wave."
    if not choice.moves:
        return (
            f"{name} cannot be brought into step with {first}: the person is seen too little, or moves too "
            f"little. Film again while they walk a circle and wave in view of both cameras, or give {option}."
        )
    return (
        f"{name} and {first} do not show the same motion: they do not overlap in time, or show different "
        f"performances. Give videos of one take that start within 30 s of each other, or give {option}."
    )
