"""G1, Shadow and Allegro take the person's posture."""

from dataclasses import replace

import numpy as np
import pytest

from avatar_viz import performer
from pose_core.geometry import quaternions
from robot_teleop.description.maps import read_map
from tests.support.robot.robots import (
    FLAT,
    PINCHING,
    RATE,
    Session,
    guessing,
    make_robot,
    place,
    t_pose,
    with_fingers,
)

G1 = read_map("g1").body
ARM = ("UpperArm", "LowerArm", "Hand")


@pytest.fixture(scope="module")
def demo():
    return performer.demo(t_pose())


def worst_degrees(robot, positions, pose, sides=("left", "right")):
    """Between the ways in which the limbs' segments point."""
    angles = []
    for limb, bones in (("arm", ARM), ("leg", ("UpperLeg", "LowerLeg", "Foot"))):
        for own, side in zip(("left", "right"), sides, strict=True):
            ours = np.diff([place(robot, positions, link)[0] for link in G1[f"{own}_{limb}"]], axis=0)
            theirs = np.diff([pose.position(side + bone) for bone in bones], axis=0)
            theirs = theirs @ pose.world_from_bone[0, :3, :3] * [1, 1 if own == side else -1, 1]
            cosines = (ours * theirs).sum(1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)
            angles += list(np.degrees(np.arccos(cosines)))
    return max(angles)


def columns(robot, *words):
    return [i for i, name in enumerate(robot.model.joints) if name.startswith(words)]


@pytest.mark.parametrize("mirrored", [False, True])
def test_g1_points_its_limbs_as_the_performer_does(shared, demo, mirrored):
    robot = make_robot("g1", shared, mirror_motion=mirrored)
    positions = Session(robot).play(demo.pose_at, demo.duration)
    for t in demo.marks.values():
        sides = ("right", "left") if mirrored else ("left", "right")
        assert worst_degrees(robot, positions[round(max(t, 1.1) * RATE)], demo.pose_at(t), sides) < 20


def test_g1_blends_in_and_holds_only_the_guessed_limb(shared, demo):
    robot, raised = make_robot("g1", shared), demo.pose_at(demo.marks["raised_hand"])
    session, arm = Session(robot, raised), columns(robot, "right_shoulder", "right_elbow", "right_wrist")
    blend = np.abs(session.play(raised, 1.5) - robot.model.home)
    assert blend[2].max() < 0.1 and blend[-1].max() > 2

    held = session.play(guessing(t_pose(), "rightLowerArm"), 1.5)
    assert np.ptp(held[3:, arm], axis=0).max() == 0
    assert held[-1, columns(robot, "left_shoulder_roll")] == pytest.approx(1.57, abs=0.05)
    back = session.play(t_pose(), 2)
    assert np.abs(back[2] - held[-1])[arm].max() < 0.1
    assert worst_degrees(robot, back[-1], t_pose()) < 12


def test_g1_recovers_from_an_arm_that_circled(shared):
    def circling(t):
        rotations = t_pose().rotations.copy()
        lowered, wound = quaternions.from_vector(np.array([[-1.2, 0, 0], [0, -min(t, 2) * np.pi, 0]]))
        rotations[t_pose().bones.index("leftUpperArm")] = quaternions.multiply(wound, lowered)
        return replace(t_pose(), rotations=rotations)

    robot = make_robot("g1", shared)
    assert worst_degrees(robot, Session(robot).play(circling, 5)[-1], circling(5)) < 12


@pytest.mark.parametrize("name, touch", [("shadow", 0.025), ("allegro", 0.035)])
@pytest.mark.parametrize("side", ["right", "left"])
def test_a_hand_pinches_and_points(shared, name, touch, side):
    robot, parts = make_robot(name, shared, speed=1.0, mirror_motion=side == "left"), read_map(name).hand
    session = Session(robot)

    def gap(angles, first, second):
        positions = session.play(with_fingers(angles, side), 2)[-1]
        return np.linalg.norm(place(robot, positions, first)[0] - place(robot, positions, second)[0])

    tips, index, middle = (parts["thumb"][-1], parts["index"][-1]), parts["index"][::3], parts["middle"][::3]
    assert gap(FLAT, *tips) > 0.1 and gap(PINCHING, *tips) < touch
    pointing = {a: 70 * ("flexion" in a and a.startswith(("middle", "ring", "little"))) for a in FLAT}
    assert gap(pointing, *index) > 0.095 and gap(pointing, *middle) < 0.7 * gap(FLAT, *middle)


def test_guessed_fingers_hold(shared):
    robot = make_robot("shadow", shared, speed=1.0)
    session, fist = Session(robot), with_fingers({a: 50 * ("flexion" in a) for a in FLAT})
    assert not session.play(guessing(fist, "rightHand"), 0.5).any()
    positions = session.play(guessing(fist, "rightIndex"), 1.5)
    assert not positions[:, columns(robot, "FF", "WR")].any()
    assert positions[-1, columns(robot, "RFJ3")] > 0.6
