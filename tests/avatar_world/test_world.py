"""The World stage, on the true poses of scripted motions."""

import cmath
import math
from dataclasses import replace

import numpy as np
import pytest

from avatar_retarget.avatar import load_avatar
from avatar_viz import moves
from avatar_viz.motion import Motion
from avatar_viz.score import AT_EASE, Score, arm, both
from avatar_world import layout
from avatar_world.controls.controls import Controls, PersonControls
from avatar_world.controls.routines import perform
from avatar_world.fitness.framing import NOBODY
from avatar_world.physics.physics import Physics
from avatar_world.planar_pose import PlanarPose
from avatar_world.room.visit import Guest, Visit
from avatar_world.settings import WorldSettings
from avatar_world.walker import Walker
from avatar_world.world import World
from pose_core.pose import Poses

REST = load_avatar().rest
ALONE = WorldSettings(companion=False)


def moved(pose, x=0.0, y=0.0, person=0):
    translations = pose.translations.copy()
    translations[0, :2] += x, y
    return replace(pose, person=person, translations=translations)


def play(world, poses, every=1, start=0.0, visit=None):
    for index, pose in enumerate(poses):
        people = Poses(start + index / 30, (pose,))
        world.track(people, people)
        if index % every == every - 1:
            scene = world(people.stamp, visit or Visit())
    return scene


def filmed(motion, seconds):
    return [motion.pose_at(t) for t in np.arange(0, seconds, 1 / 30)]


def walk(walker, seconds, people=(REST,), start=0.0, **controls):
    for stamp in start + np.arange(0, seconds, 0.05):
        placed = walker(
            Poses(stamp, people), Controls(stamp, (PersonControls(people[-1].person, **controls),))
        )
    return placed.people


@pytest.fixture(scope="module")
def kick():
    """Far from the rig's origin, and facing another way."""
    return [moved(pose, 2, -1) for pose in filmed(moves.kick(REST, heading=2.0), 3)]


def test_wherever_one_stands_in_the_rig_the_ball_is_ahead_and_drawing_changes_nothing(kick):
    often, seldom = World(REST, ALONE), World(REST, ALONE)
    play(often, kick)
    play(seldom, kick, every=6)
    assert often.props.velocities[layout.BALL, 0] > 3
    assert seldom.props.positions == pytest.approx(often.props.positions)

    scenes = [often(now) for now in np.arange(3, 6, 0.1)]  # tracking has stopped
    assert scenes[-1].goals == 1
    assert len(scenes[-1].people) == 1
    assert often.avatars.people == ()


def test_who_walks_into_view_leaves_the_ball_alone_and_can_play_once_they_stand(kick):
    world, random = World(REST, ALONE), np.random.default_rng(0)
    strides = [moved(pose, 0.04 * index) for index, pose in enumerate(kick[55:])]
    play(world, strides)
    assert not world.props.claims.any()
    play(world, [moved(pose, *random.normal(0, 0.01, 2)) for pose in kick], start=len(strides) / 30)
    assert world.props.velocities[layout.BALL, 0] > 3


def test_jogging_walks_and_leaning_steers():
    world = World(REST, ALONE)
    scene = play(world, filmed(perform(REST, "lean", side="right"), 4))
    assert scene.heading < -0.5
    scene = play(world, filmed(perform(REST, "jog", count=8), 4.5), start=4)
    assert abs(scene.place) > 2
    assert cmath.phase(scene.place) == pytest.approx(scene.heading, abs=0.15)


def test_a_hand_that_hangs_beside_a_box_does_not_pick_it_up_in_a_lean():
    physics, there = Physics(REST), PlanarPose(complex(*layout.STACK), 0)
    for lean in (-1, 1):
        channels = AT_EASE | {"hips_roll": 5 * lean, "spine_bend": 24 * lean}
        pose = there.carry(Motion(REST, Score(channels), 3, {}).pose_at(0))
        for stamp in lean + np.arange(0, 1, 0.05):
            physics(Poses(stamp, (pose,)))
        assert not physics.held.any()


def test_walking_ends_at_the_hedge_and_within_reach_of_the_bag():
    walker = Walker(2.0)
    walker.start_at(-4j)
    assert walk(walker, 9, walk=1)[0].translations[0, 0] == pytest.approx(layout.YARD[1, 0], abs=0.5)
    walker.start_at(complex(0, layout.HOOK[1] + 0.1))
    assert layout.HOOK[0] - walk(walker, 4, walk=1)[0].translations[0, 0] == pytest.approx(0.7, abs=0.1)


@pytest.mark.parametrize(("speed", "step"), [(2.0, 0.05), (4.0, 0.3)])
def test_nobody_of_a_party_jogs_through_the_net(speed, step):
    walker, party = Walker(speed), (moved(REST, y=-1.5), moved(REST, y=1.5, person=1))
    walker.start_at(5 + 3j)  # their middle passes beside the goal
    for stamp in np.arange(0, 4, step):
        inside, _ = walker(Poses(stamp, party), Controls(stamp, (PersonControls(0, walk=1),))).people
    assert 0.2 < layout.GOAL_LINE + layout.GOAL_DEPTH - inside.translations[0, 0] < 0.6


@pytest.mark.parametrize("obstacle", [layout.STAND, (layout.GOAL_LINE, 2), (layout.GOAL_LINE + 1.2, 0)])
def test_real_steps_lead_through_nothing_either(obstacle):
    walker = Walker(2.0)
    walker.start_at(complex(*obstacle) - 1)
    walk(walker, 1)
    for index, x in enumerate(np.arange(0, 2, 0.05)):
        (placed,) = walk(walker, 0.05, (moved(REST, x),), start=1 + 0.05 * index)
        assert math.dist(placed.translations[0, :2], obstacle) > 0.18


def test_a_game_whose_camera_has_stopped_asks_for_the_player():
    world = World(REST, ALONE)
    assert play(
        world, filmed(Motion(REST, Score(AT_EASE | both(**arm(58, 16, 88, 25))), 3, {}), 1.5)
    ).game.playing
    assert [world(now) for now in (2, 3)][-1].game.message == NOBODY


def test_people_at_one_rig_move_as_a_party():
    a, b = walk(Walker(2.0), 3, (REST, moved(REST, y=1.2, person=5)), walk=1, turn=0.5)
    assert math.dist(a.translations[0], b.translations[0]) == pytest.approx(1.2)
    assert np.hypot(*a.translations[0, :2]) > 2


def test_somebody_who_comes_back_elsewhere_goes_on_from_the_same_place():
    walker = Walker(2.0)
    (before,) = walk(walker, 2, walk=1)
    (after,) = walk(walker, 1, (moved(REST, -1, 2, person=1),), start=10)
    assert after.translations[0] == pytest.approx(before.translations[0])


def test_legs_that_no_camera_sees_walk_and_hop():
    walker, thigh = Walker(2.0), REST.bones.index("leftUpperLeg")
    waist_up = (replace(REST, seen=np.array(["Leg" not in bone for bone in REST.bones])),)
    swings = [walk(walker, 0.05, waist_up, t, walk=1)[0].rotations[thigh, 1] for t in np.arange(0, 2, 0.05)]
    assert np.ptp(swings) > 0.3
    assert (
        walk(walker, 0.3, waist_up, 2, pressed=("jump",))[0].translations[0, 2]
        > REST.translations[0, 2] + 0.3
    )


def test_a_seat_moves_the_start_and_guests_hit_nothing(kick):
    world = World(REST, ALONE)
    assert play(world, kick[:5], visit=Visit(seat=3)).place == pytest.approx(layout.seat_place(3))
    for index, x in enumerate((0, 0.55, 0.1, 0.6, 1.0)):  # late packets
        scene = world(1 + index / 30, Visit((Guest("Ada", moved(REST, x, person=1000)),), seat=3))
    assert scene.props.positions == pytest.approx(layout.HOMES, abs=0.01)
    places = [layout.seat_place(seat) for seat in range(16)]
    assert min(abs(a - b) for i, a in enumerate(places) for b in places[:i]) > 1.1
