import pickle
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pose_app
from pose_app.summary import Summary
from pose_app.verdict.cameras import CameraFindings
from pose_app.verdict.causes import CAUSES
from pose_app.verdict.stretches import BRIDGED, SHORTEST, covered, doubtful_stretches
from pose_core.doubt import Doubt
from pose_core.pose import Poses
from pose_estimation.camera_monitor.monitor import ViewHealth
from tests.support.avatar.takes import EPOCH, export
from tests.support.sightings import ring
from tests.support.walks import doubted, walk, walker, without

TAKE = walk(4, rate=10)


def found(take):
    return [(round(s.start, 2), round(s.end, 2), s.doubt) for s in doubtful_stretches(take)]


def summary_of(take):
    summary = Summary()
    for poses in take:
        summary.count(poses)
    return summary


def test_every_doubt_has_a_cause_and_a_remedy():
    assert set(CAUSES) == set(Doubt)


def test_a_flicker_is_passed_over_and_a_short_break_is_bridged():
    take = doubted(TAKE, Doubt.MISFIT, 0.3, 0.3)
    take = doubted(doubted(take, Doubt.DEPTH, 1.0, 1.5), Doubt.DEPTH, 1.8, 2.0)
    assert found(take) == [(1.0, 2.0, Doubt.DEPTH)]


def test_a_stretch_is_named_after_its_gravest_lasting_cause():
    take = doubted(TAKE, Doubt.MISFIT, 1, 3)
    assert found(doubted(take, Doubt.UNREADABLE, 2, 3)) == [(1, 3, Doubt.UNREADABLE)]
    assert found(doubted(take, Doubt.UNREADABLE, 2, 2.1)) == [(1, 3, Doubt.MISFIT)]


def test_a_moving_camera_hides_no_other_stretch():
    take = doubted(doubted(TAKE, Doubt.MOVING_CAMERA, 0, 3), Doubt.HIDDEN_ARMS, 1, 1.5)
    assert found(take) == [(0, 3, Doubt.MOVING_CAMERA), (1, 1.5, Doubt.HIDDEN_ARMS)]
    assert covered(doubtful_stretches(take)) == pytest.approx(3)


def test_a_gap_is_a_stretch_even_if_the_id_changes_but_coming_and_going_are_none():
    take = without(without(without(TAKE, -1, 0.5), 1.0, 2.0), 3.5, 9)
    renamed = [Poses(p.stamp, (walker(p.stamp, 5),)) if p.people and p.stamp > 1.5 else p for p in take]
    assert found(take) == found(renamed) == [(1.0, 2.0, Doubt.LOST)]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.booleans(), min_size=2, max_size=40), st.sampled_from([0.05, 0.11, 1.0]))
def test_stretches_hold_all_lasting_doubts_and_no_lasting_trust(flags, period):
    poses = [replace(TAKE[0].people[0], doubt=Doubt.DEPTH if flag else Doubt(0)) for flag in flags]
    stretches = doubtful_stretches(Poses(i * period, (pose,)) for i, pose in enumerate(poses))
    marked = [any(s.start <= i * period <= s.end for s in stretches) for i in range(len(flags))]
    long_doubt, long_trust = int(SHORTEST / period) + 3, int(BRIDGED / period) + 2
    for i in range(len(flags)):
        assert marked[i] or flags[i : i + long_doubt] != [True] * long_doubt
        assert not marked[i] or flags[i : i + long_trust] != [False] * long_trust


def test_a_clean_take_gets_one_line():
    summary = summary_of(TAKE)
    summary.outputs = ["take.csv"]
    assert str(summary) == "Tracked somebody in 40 of 40 frames (3.9 s). Wrote take.csv."


def test_a_doubtful_take_gets_times_from_its_first_frame_a_cause_and_a_remedy():
    take = [replace(poses, stamp=EPOCH + poses.stamp) for poses in doubted(TAKE, Doubt.CLOSE_UP, 1.2, 3.4)]
    _, heading, line = str(pickle.loads(pickle.dumps(summary_of(take)))).splitlines()
    assert heading == "Do not trust 2.2 s in 1 stretch:"
    assert line.startswith("  0:01.2-0:03.4: the wrists") and line.endswith("--hands.")


def test_many_stretches_still_make_a_few_lines():
    pose = replace(TAKE[0].people[0], doubt=Doubt.DEPTH)
    summary = summary_of(Poses(i / 5, (pose,) if i % 10 < 5 else TAKE[0].people) for i in range(1000))
    assert len(summary.stretches) == 100
    assert str(summary).count("\n") == 2 and "and 92 shorter" in str(summary)


def test_the_cameras_faults_are_told():
    health = {"cam0": ViewHealth(delay=0.08), "cam1": ViewHealth(mirrored=True, bumped=True)}
    findings = CameraFindings(replace(ring(2), method="tags"), health=health)
    assert list(findings.sentences({"cam0": 0.0, "cam1": -1.5})) == [
        "The rig has 2 cameras, placed from the tags.",
        "Camera cam1 started 1.50 s earlier.",
        "Camera cam0 is 0.08 s late.",
        "Camera cam1 is mirrored.",
        "Camera cam1 has moved and is left out: calibrate again.",
    ]


def test_a_bag_keeps_the_verdict(tmp_path):
    take = without(doubted(TAKE, Doubt.HIDDEN_LEGS | Doubt.MOVING_CAMERA, 0.5, 1.5), 2, 3)
    export(take, tmp_path / "take.mcap")
    played = pose_app.play("take.mcap", on_poses=lambda _: None).stretches
    assert [(round(s.start, 2), round(s.end, 2), s.doubt) for s in played] == found(take)
    assert len(played) == 3


def test_at_a_desk_the_wrists_are_doubted_until_the_hands_are_tracked(shared, models):
    def doubts(**settings):
        summary = pose_app.track(shared / "data/everyday/desk/typing.mp4", end=0.6, **settings)
        return {stretch.doubt for stretch in summary.stretches}

    assert doubts() == {Doubt.NO_LEGS, Doubt.CLOSE_UP}
    assert doubts(hands=True) == {Doubt.NO_LEGS}
