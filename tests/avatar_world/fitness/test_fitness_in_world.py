"""The game, played through the whole world."""

from dataclasses import replace

from avatar_world.fitness.settings import FitnessSettings
from avatar_world.world import World
from pose_core.pose import Poses
from tests.support.world.fitness import LEGS, RATE, Player, doing, rest


class Visitor(Player):
    def __init__(self):
        super().__init__(hidden=LEGS)
        self._world, self.scenes = World(rest(), fitness=FitnessSettings(repetitions=1)), []

    def show(self, pose):
        self.stamp += 1 / RATE
        poses = Poses(self.stamp, (replace(pose, person=3),))
        self._world.track(poses, poses)
        self.scenes.append(self._world(self.stamp))
        self.screens.append(self.scenes[-1].game)


def test_the_companion_leads_and_a_side_bend_steers_nothing():
    player = Visitor()
    player.start("right")
    assert player.exercise(doing("flap")).title == "Side bends"
    start = len(player.scenes)
    assert player.do(doing("lean", 2, side="left")).count == 2
    scenes = player.scenes[start:]
    assert max(abs(scene.heading - scenes[0].heading) for scene in scenes) < 0.05
    sways = [scene.companion.position("head") - scene.companion.position("hips") for scene in scenes]
    assert max(sway[1] for sway in sways) - min(sway[1] for sway in sways) > 0.25
