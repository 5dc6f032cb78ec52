"""The real world and its physics on each host of a simulated room."""

import numpy as np

from avatar_retarget.avatar import load_avatar
from avatar_viz import moves
from avatar_world import layout
from avatar_world.room.objects import objects_of, props_of
from avatar_world.room.postures import on_avatar, posture_of
from avatar_world.room.visit import Guest, Visit
from avatar_world.settings import WorldSettings
from avatar_world.world import World
from pose_core.pose import Poses
from tests.support.world.rooms import Net

REST = load_avatar().rest


def join(net, name, motion=None):
    """Returns a function that steps that host's world, and gives its scene. The first gets the first seat."""
    player, world = net.join(name, host=9 - len(net.players)), World(REST, WorldSettings(companion=False))
    player.frozen, room = True, player.room  # in place of the toy

    def step():
        now = player.clock(net.now)
        if motion:
            people = Poses(now, (motion.pose_at(max(0.0, now - 1)),))
            world.track(people, people)
        guests = tuple(Guest(guest.name, on_avatar(guest.pose, REST)) for guest in room.guests(now))
        scene = world(now, Visit(guests, *props_of(room.objects.corrections()), seat=room.seat))
        room.objects.simulate(objects_of(world.props))
        room.show([posture_of(pose, REST) for pose in world.avatars.people], now)
        return scene

    return step


def test_one_hosts_kick_is_a_goal_on_the_other_and_a_late_joiner_gets_the_ball_and_the_score():
    net, scenes = Net(rate=30), []
    steps = [join(net, "Ada", moves.kick(REST)), join(net, "Bo")]

    def play(seconds):
        net.run(seconds, lambda: scenes.append([step() for step in steps]))
        return scenes[-1]

    while not all(scene.goals for scene in play(0.1)) and net.now < 10:
        pass
    ada, bo = scenes[-1]
    assert ada.goals == bo.goals == 1
    assert abs(ada.place - bo.place) > 1 and [guest.name for guest in bo.guests] == ["Ada"]
    assert np.linalg.norm(bo.guests[0].pose.position("head") - ada.people[0].position("head")) < 0.1
    steps.append(join(net, "Cy"))
    ada, _, cy = play(0.7)
    assert np.abs(cy.props.positions - ada.props.positions).max() < 0.2
    assert np.linalg.norm(cy.props.positions[layout.BALL] - layout.HOMES[layout.BALL]) > 2
    assert cy.goals == 1

    play(4)  # until the ball is back on its spot
    steps.append(join(net, "Di"))
    assert [scene.goals for scene in play(1.5)] == [1] * 4
    assert max(scene.goals for frame in scenes for scene in frame) == 1
