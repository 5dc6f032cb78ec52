"""Videos that were started by hand are brought into step by their motion and sound, or refused by name."""

import logging
from dataclasses import replace

import numpy as np
import pytest

from bench.inputs.performances import filmed, performance, random_camera, squats
from bench.inputs.sound_tracks import heard, room_sound
from pose_core.errors import PoseError
from pose_core.rig import Rig
from pose_estimation.sync.clip_alignment import align_clips
from pose_estimation.sync.clock_map import ClockMap
from pose_estimation.sync.sound import SAMPLE_RATE, onsets, sound_offset
from tests.support.sightings import altered, mirror, ring

pytestmark = pytest.mark.usefixtures("shared")
QUARTER_FRAME = 1 / 120


def cameras(seed=0, names="ab"):
    random = np.random.default_rng(seed)
    return [random_camera(name, random) for name in names]


def pair(people, offset, seconds=(14, 12), seed=0, **second):
    a, b = cameras(seed)
    return {
        "a": filmed(a, people, max(-offset, 0), seconds[0]),
        "b": filmed(b, people, max(offset, 0), seconds[1], **second),
    }


def tracks(offset, seconds=12, other=0):
    return {
        name: onsets(heard(room_sound(seed, 50, SAMPLE_RATE), start, seconds, ord(name), SAMPLE_RATE))
        for name, seed, start in (("a", 0, max(-offset, 0)), ("b", other, max(offset, 0)))
    }


@pytest.mark.parametrize("with_rig", [False, True])
@pytest.mark.parametrize(("offset", "rate"), [(0.81, 25), (-3.02, 60), (10.01, 24), (-30.0, 15)])
def test_an_offset_is_found_to_a_fraction_of_a_frame(caplog, offset, rate, with_rig):
    caplog.set_level(logging.INFO)
    lengths = (abs(offset) + 8, 11)[:: 1 if offset > 0 else -1]
    clips = pair([performance(rate, 45)], offset, lengths, seed=rate, rate=rate)
    clocks = align_clips(clips, Rig(tuple(cameras(rate))) if with_rig else None)
    assert clocks == {"a": ClockMap(), "b": ClockMap(pytest.approx(offset, abs=0.25 / min(rate, 30)))}
    assert f"b started {abs(clocks['b'].offset):.3f} s {'after' if offset > 0 else 'before'} a" in caplog.text


@pytest.mark.parametrize("delay", [0.0, 0.2])
@pytest.mark.parametrize("still", [False, True])
def test_clips_in_step_keep_their_stamps_exactly(caplog, still, delay):
    frames, (a, b) = performance(1, 8), cameras()
    clips = pair([frames[[0] * len(frames)] if still else frames], -delay, (6, 5))
    rig = Rig((a, replace(b, delay=delay)))
    assert set(align_clips(clips, rig, onsets=tracks(0.03 - delay)).values()) == {ClockMap()}
    assert not caplog.records


@pytest.mark.parametrize("offset", [0.0, 3.0])
def test_a_rig_with_exchanged_names_does_not_bias_the_offset(offset):
    (a, b), people = ring(2).cameras, [performance(13, 12)]
    clips = {a.name: filmed(a, people, 0, 9), b.name: filmed(b, people, offset, 8)}
    rig = Rig((replace(b, name=a.name), replace(a, name=b.name)))
    assert align_clips(clips, rig)[b.name].offset == pytest.approx(offset, abs=QUARTER_FRAME)


def test_a_mirrored_video_with_many_exchanges_is_brought_into_step():
    clips = pair([performance(2, 20)], 4.31, exchanges=0.3)
    clips["b"] = altered(clips["b"], lambda person: mirror(person, clips["b"][0].size[0]))
    assert align_clips(clips)["b"].offset == pytest.approx(4.31, abs=QUARTER_FRAME)


def test_bystanders_and_tracks_that_break_do_not_mislead():
    both = [performance(3, 20, (0, 0.7, 0)), performance(4, 20, (0, -0.7, 0))]
    (a, b), strangers = cameras(), [performance(seed, 20, (0.8, 0, 0)) for seed in (5, 6)]
    clips = {
        "a": filmed(a, [strangers[0], *both], 0, 14),
        "b": filmed(b, [*both[::-1], strangers[1]], 5.2, 12),
    }
    clips["b"] = altered(clips["b"], lambda person: replace(person, track=7 - person.track), start=4)
    assert align_clips(clips)["b"].offset == pytest.approx(5.2, abs=QUARTER_FRAME)


def test_phones_that_shake_while_they_are_started_and_stopped_are_brought_into_step():
    def handled(view):
        shake = 150 * np.sin(view.stamp * np.array([5, 7])) * (not 2.5 < view.stamp < 15.5)
        return replace(view, people=tuple(replace(seen, pixels=seen.pixels + shake) for seen in view.people))

    clips = {
        name: list(map(handled, clip)) for name, clip in pair([performance(12, 22)], 3.0, (18, 18)).items()
    }
    assert align_clips(clips)["b"].offset == pytest.approx(3.0, abs=QUARTER_FRAME)


def test_a_clip_that_misses_the_first_is_placed_through_another():
    people, spans = [performance(7, 30)], {"a": (0, 10), "c": (14, 12), "b": (3, 20)}
    clocks = align_clips({c.name: filmed(c, people, *spans[c.name]) for c in cameras(names=spans)})
    assert [clock.offset for clock in clocks.values()] == pytest.approx([0, 14, 3], abs=QUARTER_FRAME)


def test_drift_is_followed_over_a_long_take():
    clock = align_clips(pair([performance(8, 165)], 2.5, (160, 160), rate=15, drift=6e-4))["b"]
    stamps = np.array([0.0, 157.0])
    assert clock(stamps) == pytest.approx(2.5 + stamps * (1 + 6e-4), abs=QUARTER_FRAME)


@pytest.mark.parametrize("with_rig", [False, True])
@pytest.mark.parametrize(("seed", "start"), [(9, 15), (10, 0)], ids=["no overlap", "another performance"])
def test_clips_that_share_no_motion_are_refused_by_name(seed, start, with_rig):
    a, b = cameras()
    clips = {"a": filmed(a, [performance(9, 30)], 0, 12), "b": filmed(b, [performance(seed, 30)], start, 12)}
    with pytest.raises(PoseError, match="b and a do not show the same motion"):
        align_clips(clips, Rig((a, b)) if with_rig else None)


def test_repeated_motion_is_refused_until_something_decides():
    clips = pair([squats(20)], 4.0)
    with pytest.raises(PoseError, match=r"repeats.*--offset b=SECONDS"):
        align_clips(clips)
    assert align_clips(clips, offsets={"b": 4.0})["b"] == ClockMap(4.0)
    found = [
        align_clips(clips, offsets={"b": 4.15}),
        align_clips(clips, onsets=tracks(4.03)),  # one microphone is 10 m farther away
        align_clips(pair([squats(20, wave_at=9)], 4.0)),
    ]
    assert [clocks["b"].offset for clocks in found] == pytest.approx([4.0] * 3, abs=QUARTER_FRAME)


def test_repeated_motion_with_a_rig_is_taken_to_be_nearly_in_step_and_says_so(caplog):
    assert align_clips(pair([squats(20)], 0.0), Rig(tuple(cameras())))["b"] == ClockMap()
    assert "--offset b=SECONDS" in caplog.text


def test_a_still_person_needs_sound():
    clips = pair([performance(1, 1)[[0] * 600]], 2.0)
    with pytest.raises(PoseError, match="moves too little"):
        align_clips(clips, onsets=tracks(2.0, other=1))
    assert align_clips(clips, onsets=tracks(2.0))["b"].offset == pytest.approx(2.0, abs=0.01)


def test_motion_overrules_a_sound_track_that_was_laid_over_both():
    clocks = align_clips(pair([performance(11, 20)], 3.0), onsets=tracks(0.0))
    assert clocks["b"].offset == pytest.approx(3.0, abs=QUARTER_FRAME)


def test_an_offset_that_leaves_no_overlap_is_refused():
    with pytest.raises(PoseError, match="b does not overlap a"):
        align_clips(pair([squats(5)], 0.0, (3, 3)), offsets={"b": 3000})


@pytest.mark.parametrize("offset", [0.0, 0.8, -3.0, 30.0])
def test_sound_gives_the_offset_through_echoes(offset):
    assert sound_offset(*tracks(offset, abs(offset) + 6).values(), 60) == pytest.approx(offset, abs=0.01)


def test_silent_unrelated_and_rhythmic_sound_gives_none():
    beat = onsets(np.tile(room_sound(0, 0.5, SAMPLE_RATE), 10))
    for other in (onsets(np.zeros(5 * SAMPLE_RATE)), onsets(np.zeros(0)), tracks(0)["b"], beat):
        assert sound_offset(beat, other, 60) is None
    assert all(sound_offset(*tracks(0, other=seed).values(), 60) is None for seed in range(1, 6))
