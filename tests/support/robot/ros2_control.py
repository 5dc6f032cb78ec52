"""The ros2_control example on mock hardware that lags, with a scripted operator."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from pose_ros.workspace import installed
from tests.support.ros.workspace import launch

HERE = Path(__file__).parent
CYCLE = 0.01
SERVO_START = 3
"""Seconds. Servo looks for the first joint state once a second, and does not say when it has one."""
OUTPUTS = "trajectory", "position", "servo"
HAS_CONTROLLERS = bool(installed("share/parallel_gripper_controller"))
HAS_SERVO = bool(installed("lib/moveit_servo/servo_node"))


def build_hardware(prefix):
    source, build = HERE / "lagging_hardware", prefix / "build"
    options = (
        f"-DCMAKE_INSTALL_PREFIX={prefix}",
        f"-DPython3_EXECUTABLE={sys.executable}",
        "-DBUILD_TESTING=OFF",
    )
    subprocess.run(["cmake", "-S", source, "-B", build, *options], check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["cmake", "--build", build, "--target", "install"], check=True, stdout=subprocess.DEVNULL)


def start_example(host, hardware, output, lag, **arguments):
    """`hardware` is the prefix into which that was built."""
    variables = host.environment
    for name, path in {"AMENT_PREFIX_PATH": hardware, "LD_LIBRARY_PATH": hardware / "lib"}.items():
        variables[name] = f"{path}{os.pathsep}{variables[name]}"
    variables |= {"LAG_CYCLES": str(round(lag / CYCLE)), "COMMAND_LOG": str(host.folder / "commands.txt")}
    given = {"controller": output} | arguments
    launched = launch(host, "ros2_control", source="none", hardware="LaggingHardware", **given)
    launched.wait_for("Configured and activated", 3)
    if output == "servo":
        time.sleep(SERVO_START)
    return launched


def operate(host, *causes):
    """For each cause of a hold: when the run began, when the cause came, and whether it was enabled then."""
    path = f"{HERE.parents[2]}{os.pathsep}{host.environment['PYTHONPATH']}"
    operator = host.start([sys.executable, "-P", HERE / "operator_node.py", *causes], {"PYTHONPATH": path})
    assert operator.wait(300) == 0, operator.output
    return [json.loads(line) for line in operator.output.splitlines() if line.startswith("[")]


def commands(host):
    """The time of each cycle, and (cycles, joints) what the hardware was told in it."""
    table = np.loadtxt((host.folder / "commands.txt").read_text().splitlines()[:-1])
    return table[:, 0], table[:, 1:]
