"""The ros2_control example on mock hardware that lags, with a scripted operator."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from tests.support.ros.workspace import launch

HERE = Path(__file__).parent
CYCLE = 0.01
OUTPUTS = {
    "trajectory": {"controller": "trajectory"},
    "position": {"controller": "position"},
    "servo": {"controller": "position", "position_controller": "[]", "servo": "servo_node"},
}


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
    if output == "servo":
        _start(host, "servo_node")
    given = OUTPUTS[output] | arguments
    launched = launch(host, "ros2_control", source="none", hardware="LaggingHardware", **given)
    launched.wait_for("Configured and activated", 3)
    return launched


def operate(host, *causes):
    """For each cause of a hold: when the run began, when the cause came, and whether it was enabled then."""
    operator = _start(host, "operator_node", *causes)
    assert operator.wait(300) == 0, operator.output
    return [json.loads(line) for line in operator.output.splitlines() if line.startswith("[")]


def commands(host):
    """The time of each cycle, and (cycles, joints) what the hardware was told in it."""
    table = np.loadtxt((host.folder / "commands.txt").read_text().splitlines()[:-1])
    return table[:, 0], table[:, 1:]


def _start(host, script, *arguments):
    path = f"{HERE.parents[2]}{os.pathsep}{host.environment['PYTHONPATH']}"
    return host.start([sys.executable, "-P", HERE / f"{script}.py", *arguments], {"PYTHONPATH": path})
