"""The demo arm under real ros2_control, on mock hardware that lags: its limits, and how soon it holds."""

import os
from pathlib import Path

import numpy as np

from bench.graph import isolate
from bench.harness import Rows, print_table, scratch, skip
from bench.race import QUICK
from pose_core.arrays import Floats
from tests.support.robot import ros2_control
from tests.support.robot.robots import make_robot
from tests.support.ros.hosts import Host

CAUSES = "button", "lost", "silence"
WINDOW = 0.1
"""Seconds over which speed and acceleration are taken. A setpoint is a step, which has neither."""


def differences(times: Floats, positions: Floats, window: float) -> tuple[Floats, Floats]:
    """Each joint's highest speed and acceleration, by finite differences between cycles `window` apart."""
    apart = round(window / ros2_control.CYCLE)
    speeds = (positions[apart:] - positions[:-apart]) / (times[apart:] - times[:-apart])[:, None]
    middles = (times[apart:] + times[:-apart]) / 2
    accelerations = (speeds[apart:] - speeds[:-apart]) / (middles[apart:] - middles[:-apart])[:, None]
    return np.abs(speeds).max(0), np.abs(accelerations).max(0)


def time_to_rest(times: Floats, positions: Floats, cause: float) -> float:
    """Milliseconds from the cause of a hold to the last change of any command."""
    moves = times[1:][np.abs(np.diff(positions, axis=0)).max(1) > 1e-6]
    return 1000 * float(moves[moves < cause + 1].max() - cause)


def rows(hardware: Path) -> Rows:
    model = make_robot().model
    top_speed = model.speed_share * model.speed
    for output in ros2_control.OUTPUTS:
        if output == "servo" and not ros2_control.HAS_SERVO:
            skip("the last rows need moveit_servo")
        for lag in (0.15,) if QUICK in os.environ else (0, 0.05, 0.15):
            with scratch() as folder, Host(folder, os.environ) as host:
                launched = ros2_control.start_example(host, hardware, output, lag)
                runs = ros2_control.operate(host, *CAUSES)
                times, positions = ros2_control.commands(host)
                launched.interrupt()
            speed, acceleration = differences(times, positions, WINDOW)
            each_cycle = differences(times, positions, ros2_control.CYCLE)[0] / top_speed
            shares = (speed / top_speed)[:-1].max(), speed[-1] / top_speed[-1], each_cycle[:-1].max()
            holds = (time_to_rest(times, positions, cause) if ran else "held early" for _, cause, ran in runs)
            yield output, round(1000 * lag), *shares, (acceleration / model.acceleration).max(), *holds


def main() -> None:
    isolate()
    if not ros2_control.HAS_CONTROLLERS:
        skip("it needs ros2_controllers")
    limits = "arm's speed", "gripper's speed", "arm's speed in one cycle", "acceleration"
    header = ["output", "lag, ms", *limits, *(f"ms to rest: {cause}" for cause in CAUSES)]
    with scratch() as hardware:
        ros2_control.build_hardware(hardware)
        title = f"The hardware's commands as shares of the limits, over {WINDOW} s"
        print_table(title, header, rows(hardware))


if __name__ == "__main__":
    main()
