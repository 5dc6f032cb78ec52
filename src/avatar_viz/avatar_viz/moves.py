"""Short motions with known sizes, for tests and benchmarks.

Each stands at ease for a second first. `heading` turns it about the origin, in radians to the left of +X.
"""

import math

from avatar_viz.motion import Motion
from avatar_viz.score import AT_EASE, HANGING, Score, arm, both, sided, steadily, trunk
from pose_core.humanoid import SIDES
from pose_core.pose import Pose

GRAVITY = 9.81
STEP_TIME, LONGEST_STEP = 0.6, 0.55


def walk(rest: Pose, distance: float = 2.0, heading: float = 0.0) -> Motion:
    """Straight ahead, with the origin half way. Marks: start, end."""
    steps = math.ceil(distance / LONGEST_STEP)
    stride, origin = distance / steps, -distance / 2
    score = Score(AT_EASE | {"x": origin} | both(foot_x=origin))
    for step in range(steps + 1):  # the last one draws the feet together
        start, last = 1 + step * STEP_TIME, step == steps
        side, other, sign = SIDES[step % 2], SIDES[1 - step % 2], (-1) ** step
        ahead = origin + min(step + 1, steps) * stride
        score.move(start - 0.22, start + 0.14, sided(side, foot_pitch=32 if step else 10))
        score.move(start, start + 0.24, sided(side, foot_z=0.05))
        score.move(
            start - 0.02, start + 0.54, sided(side, foot_x=ahead, foot_y=0.09 * sign, foot_yaw=6 * sign)
        )
        score.move(start + 0.14, start + 0.52, sided(side, foot_pitch=0 if last else -12))
        score.move(start + 0.2, start + 0.54, sided(side, foot_z=0))
        score.move(start + 0.5, start + 0.66, sided(side, foot_pitch=0))
        score.move(start - 0.4, start + 0.3, {"y": -0.03 * sign})
        swing = 0 if last else 1
        twist = {
            "hips_yaw": -5 * sign * swing,
            "spine_twist": 8 * sign * swing,
            "neck_twist": -3 * sign * swing,
        }
        arms = sided(side, **arm(-78, -12, -22, 14)) | sided(other, **arm(-77, 14, 6, 32))
        score.move(start - 0.15, start + 0.7, twist | (both(**HANGING) if last else arms))
        if not last:
            score.move(start - 0.05, start - 0.05 + 2 * STEP_TIME, {"x": ahead}, steadily)
    end = 1.3 + (steps + 1) * STEP_TIME
    score.move(0.7, 1.5, {"z": -0.015, "spine_flexion": 4})
    score.move(end - 0.6, end, {"y": 0, "z": 0, "spine_flexion": 0})
    return Motion(rest, score, end + 0.7, {"start": 0.5, "end": end}, heading)


def jump(rest: Pose, height: float = 0.3, heading: float = 0.0) -> Motion:
    """The hips rise by `height` metres, in free flight. Marks: start, take_off, top, landing."""
    tiptoe, dip = 0.055, 0.2
    rise = math.sqrt(2 * (height - tiptoe) / GRAVITY)
    push = 2 * (dip + tiptoe) / (GRAVITY * rise)  # an even push that ends at the speed of take-off
    take_off = 1.6 + push
    top, landing = take_off + rise, take_off + 2 * rise
    crouch = trunk(x=-0.09, hips_pitch=26, spine_flexion=10, neck_flexion=-20)
    score = Score(AT_EASE)
    score.move(1.0, 1.6, crouch | {"z": -dip} | both(**arm(-70, -35, -40, 20)))
    score.move(1.6, take_off, {"z": tiptoe}, _speeding)
    score.move(1.55, take_off + 0.1, trunk(x=0))
    score.move(1.5, top, both(**arm(-35, 50, 45, 65)))
    score.move(take_off - 0.08, take_off, both(foot_pitch=46), _speeding)
    score.move(take_off, top, {"z": height} | both(foot_z=height - tiptoe), _slowing)
    score.move(top, landing, {"z": tiptoe} | both(foot_z=0), _speeding)
    score.move(landing, landing + 0.08, both(foot_pitch=0), _slowing)
    score.move(landing, landing + push, {"z": -dip}, _slowing)
    score.move(landing - 0.1, landing + push + 0.05, crouch)
    score.move(landing + push, landing + push + 0.7, trunk(x=0, z=0))
    score.move(landing - 0.1, landing + 0.9, both(**HANGING))
    marks = {"start": 0.5, "take_off": take_off, "top": top, "landing": landing}
    return Motion(rest, score, landing + push + 1.2, marks, heading)


def squat(rest: Pose, depth: float = 0.4, heading: float = 0.0) -> Motion:
    """The hips sink by `depth` metres, and rise again. Marks: start, bottom, end."""
    score = Score(
        AT_EASE | sided("left", foot_y=0.18, foot_yaw=14) | sided("right", foot_y=-0.18, foot_yaw=-14)
    )
    down = trunk(x=-0.45 * depth, z=-depth, hips_pitch=75 * depth, spine_flexion=8, neck_flexion=-55 * depth)
    score.move(1.0, 2.3, down | both(**arm(22, 72, 45, 15, forearm_pronation=40)))
    score.move(2.5, 3.8, trunk(x=0, z=0) | both(**HANGING))
    return Motion(rest, score, 4.5, {"start": 0.5, "bottom": 2.4, "end": 4.0}, heading)


def turn(rest: Pose, angle: float = math.tau, heading: float = 0.0) -> Motion:
    """Steps round on the spot by `angle` radians to the left. Marks: start, end."""
    pairs = math.ceil(abs(angle) / math.radians(60))
    score = Score(AT_EASE)
    for pair in range(pairs):
        start, facing = 1 + pair * 0.9, angle * (pair + 1) / pairs
        score.move(start - 0.45, start + 1.35, {"hips_yaw": math.degrees(facing)}, steadily)
        for delay, side in zip((0, 0.45), SIDES if angle > 0 else SIDES[::-1], strict=True):
            out, yaw = AT_EASE[f"{side}_foot_y"], AT_EASE[f"{side}_foot_yaw"] + math.degrees(facing)
            x, y = -out * math.sin(facing), out * math.cos(facing)
            score.step(start + delay, start + delay + 0.45, side, 0.03, foot_x=x, foot_y=y, foot_yaw=yaw)
    end = 1.5 + pairs * 0.9
    return Motion(rest, score, end + 0.7, {"start": 0.5, "end": end}, heading)


def sit(rest: Pose, heading: float = 0.0) -> Motion:
    """Sits down above the origin on an unseen chair, and raises the left hand. Marks: start, seated, hand."""
    score = Score(AT_EASE | {"x": 0.4} | both(foot_x=0.4))
    score.move(1.0, 2.0, trunk(hips_pitch=30, spine_flexion=14, neck_flexion=-20))
    score.move(1.0, 2.4, {"x": 0, "z": -0.42})
    score.move(0.9, 2.0, both(**arm(-48, 35, 5, 85, forearm_pronation=60, grip=0.15)))
    score.move(1.9, 2.9, trunk(hips_pitch=-5, spine_flexion=9))
    score.move(2.3, 3.0, both(on_thigh=1))
    score.move(3.8, 4.3, sided("left", on_thigh=0))
    score.move(3.8, 4.9, sided("left", **arm(-22, 28, 78, 100, forearm_pronation=50, grip=0.05)))
    return Motion(rest, score, 6.0, {"start": 0.5, "seated": 3.4, "hand": 5.4}, heading)


def kick(rest: Pose, pace: float = 1.0, heading: float = 0.0, loops: bool = False) -> Motion:
    """Steps in, kicks a ball 0.5 m ahead with the right foot, and steps back. Marks: start, strike, end."""
    score, strike = Score(AT_EASE), 2.3 + 0.14 / pace
    score.move(0.9, 1.3, {"y": -0.05})
    score.step(1.15, 1.65, "left", foot_x=0.34, foot_yaw=4)
    score.move(1.3, 2.1, trunk(x=0.24, y=0.06, z=-0.04, hips_pitch=8, spine_flexion=6, neck_flexion=14))
    score.move(1.7, 2.3, sided("right", foot_x=-0.2, foot_y=-0.11, foot_z=0.15, foot_yaw=0, foot_pitch=60))
    score.move(1.6, 2.3, sided("left", **arm(-35, -5, 10, 25)) | sided("right", **arm(-66, 22, 0, 35)))
    top = strike + 0.1 / pace
    score.move(2.3, top, sided("right", foot_x=0.86) | {"x": 0.33, "hips_pitch": -8, "z": -0.03})
    score.move(2.3, strike - 0.02, sided("right", foot_z=0.02, foot_pitch=4))
    score.move(strike, top + 0.08, sided("right", foot_z=0.32, foot_pitch=-25))
    score.move(
        2.3, top + 0.1, sided("left", **arm(-50, 40, 10, 40)) | sided("right", **arm(-55, -25, -20, 20))
    )
    back = top + 0.15
    score.move(back, back + 0.7, sided("right", foot_x=0, foot_y=-0.125, foot_z=0, foot_yaw=-9, foot_pitch=0))
    score.move(back + 0.1, back + 1.1, trunk(x=0.03, y=-0.05, z=0) | both(**HANGING))
    score.step(back + 0.85, back + 1.35, "left", foot_x=0, foot_yaw=9)
    score.move(back + 1.2, back + 1.7, {"x": 0, "y": 0})
    marks = {"start": 0.5, "strike": strike, "end": back + 1.7}
    return Motion(rest, score, back + (4.5 if loops else 1.7), marks, heading, loops)


def _speeding(progress: float) -> float:
    return progress**2


def _slowing(progress: float) -> float:
    return 1 - (1 - progress) ** 2
