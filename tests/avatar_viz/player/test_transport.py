import pytest
from hypothesis import given
from hypothesis import strategies as st

from avatar_viz.player.retargeted_take import RetargetedTake
from avatar_viz.player.transport import Mark, Transport
from avatar_viz.settings import PlayerSettings
from pose_core.pose import Poses
from tests.support.avatar.takes import dancer

TIMES = [5.0, 5.1, 5.2, 5.5, 6.0]


def transport(**settings):
    result = Transport(TIMES, PlayerSettings(**settings))
    result.is_complete = True
    return result


def played(player, count, seconds):
    return [player.advance(seconds) or player.time for _ in range(count)]


def test_it_plays_at_its_speed_to_the_last_frame_and_from_there_again():
    player = transport(speed=2)
    assert played(player, 4, 0.2) == pytest.approx([5.4, 5.8, 6, 6]) and player.has_ended
    player.play_or_pause()
    assert played(player, 1, 0.2) == [5.4]


def test_a_loop_shows_both_ends():
    assert played(transport(loop=True), 4, 0.6) == [5.6, 6, 5, 5.6]


def test_it_waits_for_a_take_that_is_still_being_read():
    player = Transport(TIMES, PlayerSettings(loop=True))
    assert played(player, 3, 2) == [6, 6, 6] and player.is_playing


def test_a_pause_and_steps_show_true_frames():
    player = transport()
    player.advance(0.24)
    player.play_or_pause()
    assert played(player, 1, 1) == [5.2]
    assert [player.step(frames) or player.time for frames in (1, 1, 1, -1, -9)] == [5.5, 6, 6, 5.5, 5]


@given(st.floats(-10, 20))
def test_seeking_finds_the_nearest_frame(time):
    (player := transport()).seek(time)
    assert abs(TIMES[player.frame] - time) == min(abs(each - time) for each in TIMES)


def test_speeds_and_marks_are_gone_through_in_turn():
    player = transport(speed=3)
    assert [player.change_speed(faster) or player.speed for faster in (1, 1, 0, 0)] == [4, 4, 2, 1]
    player.marks = [Mark(5.5, 6, ""), Mark(5.1, 5.2, "")]
    assert [player.skip_to_mark() or player.time for _ in range(3)] == [5.1, 5.5, 5.1]


def test_any_frame_is_retargeted_and_a_step_back_shows_the_same_again(avatar):
    pose = dancer(0, fingers=False)
    avatars = RetargetedTake([Poses(frame / 30, (pose,)) for frame in range(1000)], avatar)
    order = [3, 2, 900, 899, 901, 900, 400, 0]
    shown = [avatars[frame] for frame in order]
    assert [each.stamp for each in shown] == [frame / 30 for frame in order]
    assert shown[2] is shown[5]
