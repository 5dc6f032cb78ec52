"""A hand with no body drives an arm: from its landmarks, through a bag or a BVH file, to the joints."""

from dataclasses import replace

import numpy as np
import pytest

import pose_app
from pose_app import takes
from pose_core.cameras.camera import Camera, look_at
from pose_core.geometry import quaternions
from pose_core.hand_pose import HandPose
from pose_core.humanoid import SIGNS
from pose_core.landmarks import Landmarks
from pose_core.rig import Rig
from pose_estimation.fusion import Fusion
from pose_estimation.settings import FusionSettings
from robot_teleop.retargeting.model_operator import pinching
from tests.support.command import read_take
from tests.support.hand_sightings import hand_sighting
from tests.support.robot.robots import RATE, Session, degrees_between, make_robot, place

SHIFT, ROLL = np.array([0.05, -0.07, 0.06]), 0.3
ABOVE = (0.081, 0, 0.6)


def working(time, side="right", raised=False, shift=SHIFT):
    """The operator faces +X. Within a second the hand shifts, rolls and pinches, and then it rests."""
    share, hand = min(time, 1), HandPose.relaxed(side)
    turns = quaternions.from_vector(np.array([(share * ROLL, 0, 0), (0, -raised * np.pi / 2, 0)]))
    mount = quaternions.multiply(quaternions.multiply(*turns), quaternions.about_z(-SIGNS[side] * np.pi / 2))
    pinch = {name: share * np.radians(angle) for name, angle in pinching("index").items()}
    return replace(hand, mount=mount).with_values(pinch | dict(zip("xyz", share * shift, strict=True)))


def tracked(hands_at, position=ABOVE, seconds=1.5, has_rig=False):
    camera = replace(
        Camera.ideal("desk", (1280, 720)),
        world_from_camera=look_at(np.array(position), np.array([0.08, 0, 0])),
    )
    fusion, rng = (
        Fusion(FusionSettings(), Rig((camera,), has_floor=False) if has_rig else None),
        np.random.default_rng(0),
    )
    return [
        fusion(
            [Landmarks("desk", t, camera.size, (), tuple(hand_sighting(camera, h, rng) for h in hands_at(t)))]
        )
        for t in np.arange(round(seconds * RATE)) / RATE
    ]


def check(robot, positions):
    home = robot.model.positions(robot.model.home)
    (start, facing), (end, turn) = (place(robot, x, "tool") for x in (home, positions))
    assert end - start == pytest.approx(SHIFT, abs=0.02)
    assert (
        degrees_between(
            turn @ facing.T, quaternions.to_matrix(quaternions.from_vector(np.array([ROLL, 0, 0])))
        )
        < 8
    )
    assert positions[robot.model.joints.index("left_finger")] < 0.002


@pytest.mark.parametrize(
    "position, hand, has_rig",
    [
        (ABOVE, {}, False),
        ((0.079, 0, 0.6), {"side": "left"}, False),
        ((0.08, 0.001, 0.6), {}, False),
        ((0.7, 0, 0), {"raised": True}, False),
        ((0.3, 0.4, 0.4), {}, True),
    ],
    ids=["above", "above, left and upright", "above and sideways", "across", "with a rig"],
)
def test_the_tip_its_turn_and_the_gripper_follow_from_any_side(position, hand, has_rig):
    take, robot = tracked(lambda t: [working(t, **hand)], position, has_rig=has_rig), make_robot()
    session = Session(robot, *take[0].people)
    check(robot, [session.show(*poses.people) for poses in take[1:]][-1].position)


@pytest.mark.parametrize("suffix", [".mcap", ".bvh"])
def test_a_take_keeps_the_hands_path(tmp_path, monkeypatch, suffix):
    (source := tmp_path / "take.made").touch()
    monkeypatch.setitem(takes.READERS, ".made", lambda *_: iter(tracked(lambda t: [working(t)])))
    pose_app.play(source, take := source.with_suffix(suffix))
    pose_app.robot(take, tmp_path / "joints.csv")
    check(make_robot(), np.array([column[-1] for column in read_take(tmp_path / "joints.csv").values()])[1:])


def test_a_lost_hand_stops_the_robot_until_it_is_enabled_again():
    take = tracked(lambda t: [] if 0.5 < t < 0.8 else [working(t)])
    session = Session(robot := make_robot(), *take[0].people)
    commands = [session.show(*poses.people) for poses in take[1:]]
    assert all(command.is_hold for command in commands[15:] if command) and robot.operator is None


def test_the_stand_in_reaches_two_hands_that_are_far_apart():
    def both(t):
        return [working(t, side, shift=np.array([-0.2, SIGNS[side] * 0.7, 0])) for side in SIGNS]

    for poses in tracked(lambda t: both(t / 2 + 0.2), (0.081, 0, 1.5), 1.6):
        wrists = [poses.people[0].position(f"{hand.side}Hand") for hand in poses.hands]
        fitted = [hand.keypoints[0] for hand in poses.hands]
        assert np.linalg.norm(np.subtract(*wrists)) == pytest.approx(np.linalg.norm(np.subtract(*fitted)))


def test_a_hand_that_was_not_chosen_drives_nothing_and_the_robot_says_so():
    take, robot = tracked(lambda t: [working(t, "left")], seconds=0.7), make_robot(side="right")
    session = Session(robot, *take[0].people)
    assert all(session.show(*poses.people).is_hold for poses in take[1:])
    assert robot.blocked == "The robot waits to see your right hand."
