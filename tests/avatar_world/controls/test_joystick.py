"""cmd_vel needs enabling, and everything lets go when the person is lost."""

from dataclasses import replace

import numpy as np
import pytest

from avatar_world.controls.controller import Controller
from avatar_world.controls.joystick import Joystick
from avatar_world.controls.settings import ControllerSettings
from pose_core.errors import PoseError
from pose_core.pose import Poses
from robot_teleop.safety.deadman import DeadMan
from robot_teleop.safety.watchdog import TICK
from robot_teleop.settings import WatchdogSettings
from tests.support.world.controls import RATE, doing, placed, stamped

UNDER_WAY = 80
"""The frame by which the jogger has got going."""


def make(person=-1):
    return Joystick(Controller(ControllerSettings()), WatchdogSettings(), person)


def show(joystick, frames):
    return [joystick.update(poses, poses.stamp) for poses in frames]


@pytest.fixture
def jog():
    return stamped(doing("jog", 16))


@pytest.fixture
def moving(jog):
    joystick = make()
    show(joystick, jog[:2])
    joystick.enable(jog[1].stamp)
    assert show(joystick, jog[2:UNDER_WAY])[-1].velocity == pytest.approx((0.25, 0), abs=0.05)
    return joystick


def test_until_it_is_enabled_there_is_a_joystick_but_no_velocity(jog):
    joystick = make()
    signals = [*show(joystick, jog), joystick.tick(99)]
    assert signals[UNDER_WAY].axes[1] > 0.5 and not any(signal.velocity for signal in signals)
    assert [label for signal in signals for label in signal.gestures] == ["jog"] * 14


def test_it_cannot_be_enabled_without_its_person(jog):
    joystick = make(person=3)
    with pytest.raises(PoseError, match="no new pose"):
        joystick.enable(0)
    assert not any(any(signal.axes) for signal in show(joystick, jog))
    with pytest.raises(PoseError, match="person 3 is not tracked"):
        joystick.enable(jog[-1].stamp)


def each_person(change):
    return lambda poses: (replace(poses, people=tuple(map(change, poses.people))), 0)


LOSSES = {
    "nobody": lambda poses: (Poses(poses.stamp, ()), 0),
    "silence": lambda poses: None,
    "late": lambda poses: (poses, 0.3),
    "from the future": lambda poses: (poses, -5),
    "frozen": lambda poses: (replace(poses, stamp=(UNDER_WAY - 1) / RATE), 0),
    "another id": each_person(lambda pose: replace(pose, person=1)),
    "a restart": each_person(lambda pose: replace(pose, epoch=1)),
    "another place": each_person(lambda pose: placed(pose, at=(0, 1, 0))),
    "only guessed": each_person(lambda pose: replace(pose, seen=~pose.seen)),
    "not a number": each_person(lambda pose: placed(pose, at=(np.nan, 0, 0))),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_loss_gives_zero_within_200_ms_and_then_nothing_until_it_is_enabled_again(moving, jog, loss):
    start = jog[UNDER_WAY - 1].stamp
    calls = [(poses.stamp, LOSSES[loss](poses)) for poses in jog[UNDER_WAY : UNDER_WAY + 12]]
    calls += [(now, None) for now in np.arange(start, start + 0.43, TICK)]
    sent = [
        (now - start, moving.update(given[0], now, given[1]) if given else moving.tick(now))
        for now, given in sorted(calls, key=lambda call: call[0])
    ]
    zeros = [time for time, signal in sent if signal and signal.velocity == (0, 0)]
    assert len(zeros) > 1 and zeros[0] <= 0.2 and not moving.is_enabled
    assert not any(any(signal.axes) for time, signal in sent if signal and time >= zeros[0])

    back = show(moving, jog[UNDER_WAY + 13 :])
    assert any(signal.axes[1] for signal in back) and not any(signal.velocity for signal in back)


def test_a_held_button_is_let_go():
    joystick, frames = make(), stamped(doing("raise_hand"))[:70]
    assert show(joystick, frames)[-1].buttons == (False, False, False, True)
    assert not any(joystick.tick(frames[-1].stamp + 0.2).buttons)


def test_somebody_who_joins_does_not_steer(jog):
    joystick, standing = make(), replace(placed(jog[0].people[0], at=(0, 2, 0)), person=5)
    frames = [Poses(-0.03, (standing,)), *(Poses(poses.stamp, (*poses.people, standing)) for poses in jog)]
    assert not any(any(signal.axes) or signal.gestures for signal in show(joystick, frames))


def test_the_dead_man_stops_the_velocity_but_not_the_joystick(moving, jog):
    poses = jog[UNDER_WAY]
    DeadMan(moving, button=0, timeout=0.15).on_joy([0], poses.stamp)
    signal = moving.update(poses, poses.stamp)
    assert signal.velocity == (0, 0) and signal.axes[1] > 0
