"""Physics alone, with a figure whose limbs go exactly where a test says."""

from dataclasses import replace

import numpy as np
import pytest

from avatar_retarget.avatar import load_avatar
from avatar_viz.simulation.contacts import fingers
from avatar_world import layout
from avatar_world.layout import BAG, BALL, BOXES, HOMES
from avatar_world.physics.physics import Physics
from pose_core.pose import Poses

REST = load_avatar().rest
HANDBALL = len(HOMES) - 2
ONLY = np.eye(len(HOMES), dtype=bool)
TOE, FIST, PALM = (0.15, 0, -0.06), (0, -0.12, 0), (0, -0.085, -0.02)


def figure(stand, bone, at, offset, grip=None):
    """Stands in a T-pose at `stand`, with its right arm or leg carried so that a point on `bone` is `at`."""
    translations, rotations = REST.translations.copy(), REST.rotations.copy()
    translations[0, :2] = stand
    way = at - (REST.position(bone) + offset + (*stand, 0))
    translations[REST.bones.index("rightLowerLeg" if bone == "rightFoot" else "rightLowerArm")] += way
    for finger, rotation in fingers("right", grip or 0).items():
        rotations[REST.bones.index(finger)] = rotation
    return replace(REST, translations=translations, rotations=rotations)


class Play:
    def __init__(self, stand=(-1, 0), bone="rightFoot", offset=TOE, rate=30):
        self.physics, self.time, self.rate = Physics(REST), 0.0, rate
        self.stand, self.bone, self.offset = stand, bone, np.array(offset)
        self.at, self.fastest = None, np.zeros(len(HOMES))

    def put(self, at, grip=None, seconds=0.0, seen=True):
        """With no `grip`, the fingers are not tracked."""
        self.at = np.array(at, float)
        pose = figure(self.stand, self.bone, self.at, self.offset, grip)
        for _ in range(round(seconds * self.rate) or 1):
            self.time += 1 / self.rate
            poses = Poses(self.time, (replace(pose, seen=pose.seen & seen),))
            self.props = self.physics(poses, None if grip is None else poses)
            self.fastest = np.maximum(self.fastest, np.linalg.norm(self.props.velocities, axis=1))

    def move(self, to, speed, **how):
        start = self.at
        frames = max(round(np.linalg.norm(to - start) / speed * self.rate), 1)
        for share in np.arange(1, frames + 1) / frames:
            self.put(start + share * (to - start), **how)

    def leave(self, seconds):
        for _ in range(round(seconds * 10)):
            self.props = self.physics.coast(0.1)


def kicked(speed, rate=30, **how):
    play = Play(rate=rate)
    play.put(HOMES[BALL] - (2, 0, 0.05), seconds=0.2, **how)
    play.move(HOMES[BALL] + (1, 0, -0.05), speed, **how)
    return play


def placed(physics, prop, position, velocity=(0, 0, 0), claim=0):
    props = physics.props
    props.positions[prop], props.velocities[prop], props.claims[prop] = position, velocity, claim
    physics.adopt(props, ONLY[prop])


@pytest.mark.parametrize(("speed", "rate"), [(2, 30), (5, 60), (10, 30), (15, 15), (22.5, 30)])
def test_a_foot_hits_with_its_speed_however_fast(speed, rate):
    play = kicked(speed, rate)
    assert 1.05 * speed < play.fastest[BALL] < 1.6 * speed
    assert not play.fastest[BALL + 1 :].round(1).any()


def test_a_kick_that_stops_at_the_ball_between_two_poses_still_has_its_speed():
    play = Play(rate=15)
    for x in (-1.0, -1.0, -1.0, -0.9, -0.6, -0.2, -0.1):  # 6 m/s, and then 1.5
        play.put(np.add(HOMES[BALL], (x, 0, -0.05)))
    assert 6 < play.fastest[BALL] < 9.6


@pytest.mark.parametrize("way", [0.25, 0.6, 2.0])
@pytest.mark.parametrize("past", [-0.1, 0.0, 0.3])
def test_a_tracking_jump_launches_nothing(way, past):
    play, landing = Play(), HOMES[BALL] + (past, 0, -0.05)
    start = landing - (way + past + 0.1, 0, 0)
    for at, seconds in ((start, 0.3), (landing, 0), (start, 0.3), (landing, 0.5), (start, 0.3)):
        play.put(at, seconds=seconds)
    assert play.fastest.max() < 0.1


def test_neither_does_a_newcomer_a_gap_a_rewind_or_a_guessed_leg():
    play = Play(stand=layout.STACK)
    play.put(HOMES[BALL], seconds=0.5)
    for skip in (2.0, -5.0):
        play.time += skip
        play.put(HOMES[BALL] - (0.5, 0, 0), seconds=0.2)
        play.time += skip
        play.put(HOMES[BALL], seconds=0.2)
    assert play.fastest.max() < 0.1
    assert kicked(5, seen=False).fastest.max() < 0.1


def test_a_punch_swings_the_heavy_bag_which_comes_to_rest():
    play = Play((HOMES[BAG, 0] - 1.2, HOMES[BAG, 1] + 0.6), "rightHand", FIST)
    play.put(HOMES[BAG] - (0.8, 0, 0), seconds=0.2)
    play.move(HOMES[BAG] - (0.15, 0, 0), 6)
    assert 0.8 < play.fastest[BAG] < 3
    play.leave(0.4)
    assert play.props.positions[BAG, 0] > HOMES[BAG, 0] + 0.2
    play.leave(20)
    assert play.props.positions[BAG] == pytest.approx(HOMES[BAG], abs=0.03)


def test_boxes_stand_until_they_are_hit_and_are_stacked_again():
    play = Play((layout.STACK[0] - 2, layout.STACK[1]), "rightHand", FIST)
    target = HOMES[BOXES[3]]
    play.put(target - (1, 0, 0), seconds=3)
    assert play.props.positions == pytest.approx(HOMES, abs=0.01)
    play.move(np.add(target, (0.1, 0, 0)), 5)
    play.leave(3)
    assert play.props.positions[BOXES[-1], 2] < 0.9
    assert play.props.claims[BOXES[3]] > 0
    play.leave(10)
    assert play.props.positions == pytest.approx(HOMES, abs=0.01)


def at_the_stand():
    play = Play((layout.STAND[0] - 1, layout.STAND[1]), "rightHand", PALM)
    return play, HOMES[HANDBALL] + (0, -0.03, 0.09)


def test_a_closed_hand_carries_and_an_opening_one_throws():
    play, above = at_the_stand()
    play.put(above, grip=0.1, seconds=1)
    assert not play.props.claims.any()
    play.put(above, grip=0.9, seconds=0.2)
    play.move(np.add(above, (0, -1, 0.4)), 1, grip=0.9)
    assert np.linalg.norm(play.props.positions[HANDBALL] - play.at) < 0.09
    play.move(np.add(play.at, (1.2, 0, 0)), 6, grip=0.9)
    play.put(play.at, grip=0.1)
    assert play.props.velocities[HANDBALL, :2] == pytest.approx((6, 0), abs=0.3)


def test_a_fist_that_arrives_closed_takes_nothing():
    play, above = at_the_stand()
    play.put(np.add(above, (0, 0, 0.5)), grip=1, seconds=0.5)
    play.move(above, 1, grip=1)
    play.put(above, grip=1, seconds=1)
    assert not play.props.claims.any()


def test_nor_does_one_whose_fingers_are_lost_for_a_moment():
    play, above = at_the_stand()
    play.put(np.add(above, (0, 0, 0.5)), grip=1, seconds=0.5)
    play.move(above, 1, grip=1)
    play.put(above)
    play.put(above, grip=1, seconds=1)
    assert not play.props.claims.any()


def test_a_ball_that_is_carried_at_a_run_is_not_thrown():
    play, above = at_the_stand()
    play.put(above, seconds=0.7)
    play.move(np.add(above, (0, 0, 0.3)), 1)
    for step in (-0.03, -0.06, *[-0.1] * 10, -0.07, -0.04, *[0] * 20):
        play.stand = play.stand[0], play.stand[1] + step
        play.put(np.add(play.at, (0, step, 0)))
    assert np.linalg.norm(play.props.positions[HANDBALL] - play.at) < 0.09


def test_with_no_fingers_a_resting_hand_takes_and_a_swing_throws():
    play, above = at_the_stand()
    play.put(above - (0.5, 0, 0.05), seconds=0.2)
    play.move(above, 2)
    play.put(above, seconds=0.7)
    play.move(np.add(above, (0, -1, 0.4)), 1)
    play.put(play.at, seconds=1)
    assert np.linalg.norm(play.props.positions[HANDBALL] - play.at) < 0.09
    play.move(np.add(play.at, (1, 0, 0)), 5)
    play.put(play.at)
    assert play.props.velocities[HANDBALL, :2] == pytest.approx((5, 0), abs=0.3)


@pytest.mark.parametrize(
    ("start", "velocity", "goals"),
    [
        ((3, 0, 0.5), (35, 0, 0), 1),
        ((3, 1, 0.12), (6, 0, 0), 1),
        ((5, 0, 2.6), (14, 0, 2), 0),
        ((6.6, 5, 0.5), (0, -9, 0), 0),
    ],
)
def test_only_a_ball_through_the_posts_is_a_goal_and_every_ball_comes_back(start, velocity, goals):
    play = Play()
    placed(play.physics, BALL, start, velocity)
    play.leave(4 if goals else 25)
    assert play.physics.goals == goals
    assert play.props.positions[BALL] == pytest.approx(HOMES[BALL], abs=0.01)


def test_a_prop_stays_while_somebody_is_beside_it():
    physics = Physics(REST)
    placed(physics, BALL, (-1, 0, 0.12))
    for _ in range(50):
        props = physics.coast(0.3, guests=[REST])
    assert props.positions[BALL, 0] == pytest.approx(-1, abs=0.01)


def test_the_later_claim_wins_and_passes_on_to_what_is_hit():
    play = kicked(5)
    placed(play.physics, BALL, (-3, 0, 0.12), claim=0)
    assert play.physics.props.positions[BALL, 0] > 0
    placed(play.physics, BALL, HOMES[BOXES[1]] - (1, 0, 0), (8, 0, 0), claim=99)
    play.leave(0.5)
    assert play.props.positions[BOXES[1], 0] > HOMES[BOXES[1], 0] + 0.1
    assert not play.props.claims[BOXES].any()

    play = Play((layout.STACK[0] - 3, layout.STACK[1]))
    ball = np.array([layout.STACK[0] - 1.5, layout.STACK[1], 0.12])
    placed(play.physics, BALL, ball)
    play.put(ball - (1, 0, 0.05), seconds=0.2)
    play.move(ball - (0.05, 0, 0.05), 5)
    play.put(play.at, seconds=0.5)
    assert play.props.claims[BOXES[1]] > 0
