"""The companion beside a scripted player."""

import cmath
import math
from dataclasses import replace
from functools import cache
from itertools import pairwise

import cv2
import numpy as np
import pytest

from avatar_retarget.avatar import load_avatar
from avatar_viz.score import AT_EASE, Score, arm, sided
from avatar_world import layout
from avatar_world.companion.companion import LEADING_SPOTS, Companion
from avatar_world.companion.high_five import palm
from avatar_world.companion.looks import companion_avatar
from avatar_world.controls.controller import Controller
from avatar_world.controls.measures import Measures
from avatar_world.controls.settings import ControllerSettings
from avatar_world.fitness.courses import JUMPING_JACKS, SQUATS, WAIST_UP, WHOLE_BODY
from avatar_world.fitness.repetition_scorer import RepetitionScorer
from avatar_world.obstacles import crosses_net
from avatar_world.planar_pose import PlanarPose
from pose_core.pose import Poses
from tests.support.world.fitness import RATE, doing, hands_up, rest, sampled, standing

HOME, LEADING_SPOT = (2.0, 0.0), LEADING_SPOTS[0]
HANDS = {
    "low": (-30, 40, 70, 105),
    "ahead": (5, 45, 75, 70),
    "aside": (5, 5, 85, 75),
    "high": (55, 16, 88, 30),
}


@cache
def offering(side, hand="ahead"):
    return sampled(Score(AT_EASE | sided(side, **arm(*HANDS[hand]))), 0.01)[0]


def placed(pose, x=0.0, y=0.0, heading=0.0):
    return PlanarPose(complex(x, y), heading).carry(pose)


class Meeting:
    def __init__(self, home=HOME):
        self._companion, self.poses = Companion(rest(), home), []

    def __call__(self, players, waved=False, lead=None):
        """The companion's poses meanwhile."""
        start = len(self.poses)
        for index, player in enumerate(players):
            self.poses.append(self._companion(len(self.poses) / RATE, player, waved and not index, lead))
        return self.poses[start:]

    def check_motion(self):
        """No joint leaps, and a planted foot stays where it is."""
        for before, after in pairwise(self.poses):
            moved = np.linalg.norm((after.world_from_bone - before.world_from_bone)[:, :3, 3], axis=1)
            assert moved.max() * RATE < 8
            assert moved[before.planted & after.planted].max(initial=0) < 0.004


def gaze_error(companion, player):
    way = player.position("head") - companion.position("head")
    facing = companion.world_from_bone[companion.bones.index("head"), :3, 0]
    return math.degrees(math.acos(facing @ way / np.linalg.norm(way)))


def highest_hand(poses):
    return max(pose.position(f"{side}Hand")[2] for pose in poses for side in ("left", "right"))


def test_its_shirt_and_trousers_are_of_other_colours():
    def colour(mesh):
        pixels = cv2.imdecode(np.frombuffer(mesh.material.texture.data, np.uint8), cv2.IMREAD_COLOR)
        return np.median(pixels, (0, 1))

    pairs = zip(load_avatar().meshes[3:5], companion_avatar().meshes[3:5], strict=True)
    shirt, trousers = (math.dist(*map(colour, pair)) for pair in pairs)
    assert shirt > 150 and trousers > 30


def test_alone_it_shifts_and_looks_about_but_stays_at_home():
    meeting = Meeting()
    poses = meeting([None] * 12 * RATE)
    meeting.check_motion()
    assert np.ptp([pose.position("hips") for pose in poses], axis=0).max() == pytest.approx(0.08, abs=0.03)
    assert np.ptp([pose.world_from_bone[pose.bones.index("head"), 1, 0] for pose in poses]) > 0.5


@pytest.mark.parametrize("place", [(0, 0.8), (2, -2), (4.5, 0.5)])
def test_it_looks_at_the_player_and_turns_round_if_it_must(place):
    meeting, player = Meeting(), placed(standing(1)[0], *place)
    assert gaze_error(meeting([player] * 5 * RATE)[-1], player) < 6
    meeting.check_motion()


def test_its_eyes_follow_a_squat():
    squat = [placed(pose, 0.9) for pose in doing("squat")]
    poses = Meeting()(squat[:1] * RATE + squat)[RATE:]
    lowest = np.argmin([pose.position("head")[2] for pose in squat])
    assert gaze_error(poses[lowest + 2], squat[lowest + 2]) < 8


def test_it_waves_back_and_takes_no_wave_for_a_high_five():
    meeting, controller, answer = Meeting(), Controller(ControllerSettings()), []
    for index, player in enumerate(doing("wave", side="left") + standing(3)):
        gestures = controller(Poses(index / RATE, (player,))).of(0).gestures
        (pose,) = meeting([player], waved=any(gesture.name == "wave" for gesture in gestures))
        answer += controller(Poses(index / RATE, (player, pose))).of(pose.person).gestures
    assert [gesture.name for gesture in answer] == ["wave"]
    assert all(math.dist(pose.position("hips")[:2], HOME) < 0.1 for pose in meeting.poses)
    meeting.check_motion()


@pytest.mark.parametrize(
    ("side", "hand", "place"),
    [
        ("right", "ahead", (0, 0, 0)),
        ("left", "high", (1, 0.3, 0.4)),
        ("right", "low", (3.5, 2, -2.5)),
        ("left", "aside", (2, -1.5, 0.5)),
        ("right", "high", (3.2, 0, 3)),
    ],
)
def test_it_walks_up_and_meets_a_high_five_once(side, hand, place):
    meeting, player = Meeting(), placed(offering(side, hand), *place)
    poses = meeting([player] * 8 * RATE)
    gaps = [math.dist(palm(pose, side), palm(player, side)) for pose in poses]
    assert min(gaps) < 0.05 and gaps[-1] > 0.5
    touching = poses[np.argmin(gaps)].world_from_bone[player.bones.index(f"{side}Hand"), :3, 2]
    assert touching @ (math.cos(place[2]), math.sin(place[2]), 0) > 0.8  # its palm faces the player
    assert min(abs(PlanarPose.of(pose).at - PlanarPose.of(player).at) for pose in poses) > 0.45
    meeting.check_motion()


def test_it_meets_a_short_player_again_once_the_hand_has_been_down_and_then_goes_home():
    up, down = (replace(p, translations=0.65 * p.translations) for p in (offering("right"), standing(1)[0]))
    meeting = Meeting()
    for _ in range(2):
        poses = meeting([up] * 5 * RATE + [down] * RATE)
        assert min(math.dist(palm(pose, "right"), palm(up, "right")) for pose in poses) < 0.05
    assert math.dist(meeting([down] * 6 * RATE)[-1].position("hips")[:2], HOME) < 0.35


@pytest.mark.parametrize("case", ["far", "back turned", "both hands", "punching", "choosing"])
def test_what_is_no_offer(case):
    players = {
        "far": lambda: [placed(offering("right"), -3)] * 2 * RATE,
        "back turned": lambda: [placed(offering("right"), heading=math.pi)] * 2 * RATE,
        "both hands": lambda: hands_up(1.3),
        "punching": lambda: doing("punch", 4),
        "choosing": lambda: [offering("right", "high")] * 4 * RATE,
    }[case]()
    poses = Meeting()(players, lead=SQUATS.demonstration if case == "choosing" else None)
    assert highest_hand(poses) < 1.5
    assert min(abs(PlanarPose.of(pose).at - PlanarPose.of(players[0]).at) for pose in poses) > 1.5


def test_it_walks_round_the_player_to_lead():
    meeting, player = Meeting(home=(-2.0, 1.4)), standing(1)[0]
    poses = meeting([player] * 7 * RATE, lead=JUMPING_JACKS.demonstration)
    spot = PlanarPose.of(poses[-1])
    assert abs(spot.at - LEADING_SPOT) < 0.3 and abs(spot.turn_to(cmath.phase(-spot.at))) < 0.55
    assert min(abs(PlanarPose.of(pose).at) for pose in poses) > 0.55
    assert highest_hand(poses) > 1.85


@pytest.mark.parametrize("place", [(9.3, 6.3, 0.8), (1.7, -2.1, 0), (1, 4.2, 2), (6, 5.5, 0)])
def test_it_keeps_out_of_the_hedge_and_the_furniture(place):
    meeting, player = Meeting(home=layout.COMPANION_HOME), placed(standing(1)[0], *place)
    poses = meeting([player] * 9 * RATE, lead=JUMPING_JACKS.demonstration)
    path = np.array([pose.position("hips")[:2] for pose in poses])
    assert (path > layout.YARD[0] + 0.3).all() and (path < layout.YARD[1] - 0.3).all()
    for *centre, radius in [*layout.OBSTACLES, (*layout.STACK, 0.7)]:
        assert np.linalg.norm(path - centre, axis=1).min() > radius + 0.15
    assert math.dist(path[-1], place[:2]) < 2.4 and highest_hand(poses) > 1.85


@pytest.mark.parametrize(("home", "place"), [((5, 0.5), (8.8, 0, 1.6)), ((7.8, 1.5), (6.7, -1, 2.6))])
def test_it_walks_round_the_net(home, place):
    player = placed(offering("right"), *place)
    poses = Meeting(home)([player] * 11 * RATE)
    path = [PlanarPose.of(pose).at for pose in poses]
    assert not any(crosses_net(*step) for step in pairwise(path))
    assert min(math.dist(palm(pose, "right"), palm(player, "right")) for pose in poses) < 0.05


def test_it_steps_aside_for_a_player_who_walks_into_it():
    meeting = Meeting()
    player = placed(standing(1)[0], *HOME)
    assert math.dist(meeting([player] * 4 * RATE)[-1].position("hips")[:2], HOME) > 0.9
    meeting.check_motion()


def test_it_shows_every_exercise_in_good_form():
    meeting, player = Meeting(home=(LEADING_SPOT.real, LEADING_SPOT.imag)), standing(1)[0]
    meeting([player] * 2 * RATE)
    for exercise in WHOLE_BODY.exercises + WAIST_UP.exercises[:-1]:
        tally = RepetitionScorer(exercise, 1)
        meeting([player] * RATE, lead=exercise.demonstration)
        while not tally.finished and tally.idle < 6:
            tally.add(Measures.of(meeting([player], lead=exercise.demonstration)[0]), 1 / RATE)
        assert tally.result().clean == tally.target, exercise.title
    meeting.check_motion()


def test_a_rewind_or_a_long_gap_does_not_throw_it_about():
    companion, player = Companion(rest(), HOME), offering("right")
    stamps = [*np.arange(0, 1, 0.05), 500, *np.arange(-9, -8, 0.05)]
    hips = np.array([companion(stamp, player).position("hips") for stamp in stamps])
    assert 0 < np.linalg.norm(np.diff(hips, axis=0), axis=1).max() < 0.3
