"""The game counts and judges real people."""

from itertools import islice

import numpy as np

from avatar_retarget.avatar import load_avatar
from avatar_viz.reenactment import Reenactment
from avatar_world.controls.measures import Measures
from avatar_world.fitness.courses import JUMPING_JACKS
from avatar_world.fitness.repetition_scorer import RepetitionScorer
from pose_estimation.fusion import Fusion
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import FusionSettings, LandmarkSettings
from tests.support.clips import frames_of
from tests.support.world.fitness import RATE, Player


def test_the_filmed_squats_are_all_counted_and_clean(shared):
    """Their motion capture shows five, each with the knees bent past 95 degrees and the trunk under 50."""
    find, fuse = make_landmarker(LandmarkSettings()), Fusion(FusionSettings())
    player = Player(repetitions=8)
    player.start("left")
    for frame in islice(frames_of(shared / "data/opencap/squat/video.mp4"), 0, None, 60 // RATE):
        player.show(next(iter(fuse([find(frame)]).people), None))
    assert (player.screen.title, player.screen.count, player.screen.score) == ("Squats", 5, 600)
    assert not player.hints


def test_recorded_jumping_jacks_are_clean(shared):
    motion = Reenactment(load_avatar(), shared / "data/bvh/cmu_14_14_exercise.bvh")
    tally = RepetitionScorer(JUMPING_JACKS, 8)
    for time in np.arange(0.05, 4, 1 / RATE):
        tally.add(Measures.of(motion.pose_at(time)), 1 / RATE)
    assert (tally.count, tally.result().clean, tally.result().tip) == (3, 3, "")
