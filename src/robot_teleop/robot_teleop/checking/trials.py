"""The trials for each kind of task, and what is found in the robot as it stands at home."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry.vectors import lengths
from pose_core.hand import FINGER_ANGLES
from robot_teleop.checking.rehearsal import Outcome, Rehearsal
from robot_teleop.retargeting.arm import ArmTask
from robot_teleop.retargeting.driving_hand import DrivingHand
from robot_teleop.retargeting.hand import HandTask
from robot_teleop.retargeting.model_operator import pinching, posed
from robot_teleop.retargeting.task import Task
from robot_teleop.robot import Robot
from robot_teleop.settings import RobotSettings

SHIFT = 0.1
"""Metres that an arm's tip is asked to move each way. It should get at least half as far."""
CLOSED = 0.01
"""Metres between fingertips that count as a pinch."""
MOVED = np.radians(20)
"""A finger or a limb follows if one of its joints turns so far."""
_BENT = {
    "shoulder_flexion": 50,
    "elbow_flexion": 60,
    "hip_flexion": 50,
    "knee_flexion": 60,
    "spine_twist": 30,
    "neck_twist": 40,
}


@dataclass(frozen=True, eq=False)
class Trial:
    title: str
    is_fine: bool | None
    """False if the map or the URDF needs mending, and None for what is only worth knowing."""
    words: str
    coordinates: Floats
    task: Task | None = None


def run_trials(robot: Robot, settings: RobotSettings) -> list[Trial]:
    """`robot` is simulated, has these settings, and has not been enabled."""
    trials = list(_at_home(robot))
    rehearsal = Rehearsal(robot, posed({}))
    for task in robot.solver.tasks:
        if isinstance(task, ArmTask):
            trials += _arm(rehearsal, task, settings)
        elif isinstance(task, HandTask):
            trials += _hand(rehearsal, task)
        else:
            trials += _limbs(rehearsal, task, "bent", _BENT, range(len(task.names)))
    return trials + [_gripper(rehearsal, driver) for driver in robot.solver.drivers if driver.jaws.any()]


def _at_home(robot: Robot) -> Iterator[Trial]:
    model, solver = robot.model, robot.solver
    driven = np.any([solver.grasps, *(task.limbs.any(0) for task in solver.tasks)], 0)
    gaps = [solver.clearance.between_links] * bool(driven[~model.fingers].any())
    gaps += [solver.clearance.within_hand] * bool(model.hands)
    clearance = " and between fingers ".join(f"{1000 * gap:.0f} mm" for gap in gaps)
    words = f"The map drives {driven.sum()} of {len(driven)} joints. Links keep {clearance} apart."
    yield Trial("home", True, words, model.home)
    if not driven.all():
        yield Trial(
            "home", None, f"These stay as they are: {', '.join(np.array(model.names)[~driven])}.", model.home
        )
    model.kinematics.move(model.home)
    for limit in solver.clearance.crossed()[:3]:
        yield Trial("home", None, f"It starts past {limit}, and may only move away.", model.home)


def _arm(rehearsal: Rehearsal, task: ArmTask, settings: RobotSettings) -> Iterator[Trial]:
    """Only an arm that can go neither way along an axis needs mending."""
    start, tip = posed({}), task.tips[0]
    hand, (name,) = start.bones.index(f"{task.driver.side}Hand"), task.names
    for words, axis in zip((("forward", "back"), ("left", "right"), ("up", "down")), np.eye(3), strict=True):
        results = []
        for sign in (1, -1):
            translations = start.translations.copy()
            translations[hand] += sign * SHIFT * axis / settings.scale
            outcome = rehearsal(replace(start, translations=translations))
            results.append((abs((outcome.places - rehearsal.start.places)[tip] @ axis), outcome))
        is_stuck = all(travel < SHIFT / 2 for travel, _ in results)
        for way, (travel, outcome) in zip(words, results, strict=True):
            verdict = False if is_stuck else bool(travel > SHIFT / 2) or None
            said = f"The {name} goes {1000 * travel:.0f} of {1000 * SHIFT:.0f} mm.{_cause(outcome, name)}"
            yield Trial(
                way,
                verdict,
                said + " Choose a home that leaves it room." * is_stuck,
                outcome.coordinates,
                task,
            )


def _gripper(rehearsal: Rehearsal, driver: DrivingHand) -> Trial:
    pose = posed(pinching("index"))
    x, start, wanted = rehearsal(pose).coordinates, rehearsal.start.coordinates, driver.grip(pose)
    assert wanted is not None
    share = np.abs(x - start)[driver.jaws].sum() / (np.abs(wanted - start)[driver.jaws].sum() + 1e-9)
    joints = ", ".join(driver.part.gripper)
    return Trial("pinch", bool(share > 0.9), f"The gripper ({joints}) closes {share:.0%} of the way.", x)


def _hand(rehearsal: Rehearsal, task: HandTask) -> Iterator[Trial]:
    fingers = [finger.lower() for finger in task.hand.fingers]
    for row, finger in enumerate(fingers):
        angles = {name: 50 for name in FINGER_ANGLES if name.startswith(finger) and "flexion" in name}
        yield from _limbs(rehearsal, task, f"{finger} bent", angles, [row])
    for row in range(1, len(fingers)) if fingers[0] == "thumb" else ():
        outcome = rehearsal(posed(pinching(fingers[row])))
        gap = lengths(outcome.places[task.tips[row]] - outcome.places[task.tips[0]])[0]
        words = f"The tips come within {1000 * gap:.0f} mm."
        words += _cause(outcome, task.names[0]) or _cause(outcome, task.names[row])
        yield Trial(f"{fingers[row]} pinch", bool(gap < CLOSED) or None, words, outcome.coordinates, task)


def _limbs(
    rehearsal: Rehearsal, task: Task, title: str, degrees: Mapping[str, float], rows: Iterable[int]
) -> Iterator[Trial]:
    outcome, start = rehearsal(posed(degrees)), rehearsal.start
    for row in rows:
        name, turn = task.names[row], np.abs(outcome.coordinates - start.coordinates)[task.limbs[row]].max()
        travel, has_moved = lengths((outcome.places - start.places)[task.tips[row]])[0], bool(turn > MOVED)
        words = f"The {name} moves {1000 * travel:.0f} mm, and a joint of it {np.degrees(turn):.0f} degrees."
        yield Trial(title, has_moved, words + _cause(outcome, name), outcome.coordinates, task)


def _cause(outcome: Outcome, limb: str) -> str:
    return f" It is held by {outcome.blocked[limb]}." if limb in outcome.blocked else ""
