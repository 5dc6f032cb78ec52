"""The demo's performance: six poses, and the way from each to the next."""

from avatar_viz.motion import Motion
from avatar_viz.score import AKIMBO, AT_EASE, HANGING, Score, arm, both, sided, trunk
from pose_core.pose import Pose

DURATION = 19.0
MARKS = {
    "attention": 2.2,
    "raised_hand": 4.4,
    "directing_traffic": 7.6,
    "hands_on_waist": 10.2,
    "hands_on_knee": 13.2,
    "superman": 16.0,
}
"""Seconds at which each pose is held; it stands for at least a quarter of a second either side."""


def demo(rest: Pose) -> Motion:
    """The performance, which loops, for the default avatar's `rest` pose."""
    score = Score(AT_EASE)
    for part in (_attention, _raised_hand, _traffic, _hands_on_waist, _hands_on_knee, _superman, _at_ease):
        part(score)
    return Motion(rest, score, DURATION, MARKS, loops=True)


def _attention(score: Score) -> None:
    score.move(0.1, 0.8, trunk(y=-0.07, hips_roll=-2, spine_bend=2))
    score.step(0.5, 1.0, "left", 0.025, foot_y=0.07, foot_yaw=16)
    score.move(0.7, 1.3, trunk(y=0.035))
    score.step(1.05, 1.5, "right", 0.025, foot_y=-0.07, foot_yaw=-16)
    score.move(1.2, 1.85, trunk(y=0, spine_flexion=-4, neck_flexion=1))
    score.move(0.8, 1.7, both(**arm(-81, -1, -12, 8, forearm_pronation=-8, grip=0.6)))


def _raised_hand(score: Score) -> None:
    # The forearm comes up first, and then the arm unfolds.
    score.move(2.5, 3.35, sided("right", **arm(-45, 35, 45, 105, forearm_pronation=25)))
    score.move(2.9, 3.95, sided("right", **arm(46, 14, 88, 34, forearm_pronation=12, grip=0.03)))
    score.move(2.6, 3.6, sided("left", **HANGING))
    score.move(
        2.6, 3.9, trunk(y=0.03, hips_roll=2, spine_bend=-7, spine_flexion=-3, neck_bend=4, neck_flexion=-4)
    )


def _traffic(score: Score) -> None:
    score.move(4.65, 5.2, trunk(y=-0.045))
    score.step(4.95, 5.55, "left", foot_y=0.27, foot_yaw=18)
    score.move(5.0, 5.9, trunk(y=0.095, neck_twist=50, spine_twist=5))
    stop = arm(-4, 76, 55, 26, forearm_pronation=42, wrist_extension=62, grip=0.02)
    score.move(4.7, 5.7, sided("right", **stop))
    waving_on = arm(-10, 8, 75, 22, forearm_pronation=-35, grip=0.06)
    score.move(4.9, 5.9, sided("left", **waving_on))
    score.move(5.7, 6.5, sided("left", elbow_flexion=105, forearm_pronation=-70, wrist_extension=-18))
    score.move(6.35, 7.2, sided("left", **waving_on))
    score.move(6.2, 7.1, trunk(neck_twist=-10))


def _hands_on_waist(score: Score) -> None:
    for side, start in (("right", 7.9), ("left", 8.0)):
        score.move(start, start + 1.2, sided(side, **AKIMBO))
        score.move(start + 0.6, start + 1.3, sided(side, on_waist=1))
    score.move(8.1, 9.3, trunk(y=0.035, hips_roll=-3, spine_bend=4, spine_flexion=-3))
    score.move(8.95, 9.85, {"neck_twist": 58, "neck_flexion": -3, "spine_twist": 9, "hips_yaw": 3})


def _hands_on_knee(score: Score) -> None:
    score.move(10.55, 11.5, trunk(y=-0.045, hips_roll=1, neck_flexion=10))
    score.move(10.6, 11.2, both(on_waist=0))
    score.move(10.6, 11.7, both(**arm(-58, 20, -10, 85)))
    score.move(11.05, 11.7, sided("left", foot_pitch=28))
    score.move(11.25, 12.55, sided("left", foot_x=0.27, foot_y=0.075, foot_z=0.37, foot_yaw=4))
    score.move(
        11.4, 12.7, trunk(x=-0.02, z=-0.015, hips_pitch=-3, hips_roll=4, spine_flexion=24, neck_flexion=-12)
    )
    score.move(11.3, 12.3, both(**arm(-46, 45, -8, 72, forearm_pronation=45, grip=0.2)))
    score.move(12.15, 12.85, both(on_knee=1))


def _superman(score: Score) -> None:
    score.move(13.45, 13.95, both(on_knee=0))
    score.move(13.4, 14.3, both(**arm(-62, 22, 0, 110)))
    score.move(13.7, 14.3, both(grip=0.7))
    score.move(13.55, 14.5, sided("left", foot_x=0.2, foot_y=0.36, foot_pitch=0, foot_yaw=16))
    score.move(13.65, 14.6, sided("left", foot_z=0))
    score.move(13.7, 14.9, trunk(x=0.08, y=0.13, z=-0.06, spine_flexion=8))
    flying = trunk(x=0.11, y=0.11, z=-0.015, hips_pitch=14, spine_flexion=-9)
    score.move(14.4, 15.55, flying | {"neck_flexion": -26})
    for side, start in (("right", 14.3), ("left", 14.38)):
        score.move(start, start + 1.1, sided(side, **arm(56, 24, 85, 8, forearm_pronation=30, grip=1)))


def _at_ease(score: Score) -> None:
    score.move(16.35, 17.4, both(**arm(-48, 28, 25, 85, grip=0.5)))
    score.move(16.9, 18.2, both(**HANGING))
    score.move(16.4, 17.5, trunk(x=0.02, y=-0.04))
    score.move(17.0, 17.9, {"z": 0})
    score.step(16.9, 17.7, "left", foot_x=0, foot_y=0.125, foot_yaw=9)
    score.move(17.4, 18.1, {"x": 0, "y": 0.06})
    score.step(17.85, 18.35, "right", 0.025, foot_y=-0.125, foot_yaw=-9)
    score.move(18.05, 18.9, {"y": 0})
