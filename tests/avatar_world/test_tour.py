"""The demo's performer, whose true poses stand in for the tracked ones."""

import cmath

import numpy as np

from avatar_retarget.avatar import load_avatar
from avatar_world.layout import BAG, BOXES, COMPANION_HOME, HANDBALLS, HOMES
from avatar_world.planar_pose import PlanarPose
from avatar_world.settings import WorldSettings
from avatar_world.tour import Tour
from avatar_world.world import World
from pose_core.pose import Poses


def test_it_plays_with_everything_and_scores_again_in_its_second_round():
    rest, scenes = load_avatar().rest, []
    world = World(rest, WorldSettings(companion=False))
    tour = Tour(rest, lambda: scenes[-1], world.restart)
    for time in np.arange(0, 80, 1 / 15):
        poses = Poses(time, (tour.pose_at(time),))
        world.track(poses, poses)
        scenes.append(world(time))
        if world.props.goals == 2:
            break
    assert scenes[-1].goals == 2 and scenes[-1].props.claims[BAG]
    hit = next(scene for scene in scenes if np.abs(scene.props.positions - HOMES)[BOXES].max() > 0.1)
    assert hit.props.claims[HANDBALLS].any() and abs(hit.place - complex(*HOMES[BOXES[1], :2])) > 1.5
    summary = next(scene for scene in scenes if scene.game.phase == "summary")
    assert summary.game.results[0].count >= 2
    companion = PlanarPose(summary.place, summary.heading).to_local(complex(*COMPANION_HOME))
    assert abs(companion) < 3.5 and -0.8 < cmath.phase(companion) < -0.1
