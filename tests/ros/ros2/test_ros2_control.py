"""The example that runs the demo arm under ros2_control, wherever `ros2` and its controllers are found."""

import re

import numpy as np
import pytest

import pose_app
from tests.support.robot import ros2_control
from tests.support.ros.hosts import until
from tests.support.ros.workspace import NEEDS_ROS2, launch, probe_beside

pytestmark = NEEDS_ROS2
PATIENT = {"stale_after": 3.0, "max_delay": 5.0}


@pytest.fixture(scope="module")
def hardware(tmp_path_factory):
    if not ros2_control.HAS_CONTROLLERS:
        pytest.skip("this ros2 has no ros2_controllers")
    ros2_control.build_hardware(prefix := tmp_path_factory.mktemp("hardware"))
    return prefix


@pytest.mark.parametrize("output", ros2_control.OUTPUTS)
def test_a_lagging_arm_and_its_gripper_follow_and_end_at_the_last_target(hardware, host, output):
    if output == "servo" and not ros2_control.HAS_SERVO:
        pytest.skip("this ros2 has no moveit_servo")
    launched = ros2_control.start_example(host, hardware, output, 0.05, **PATIENT)
    targets = probe_beside(host, launched).listen("sensor_msgs/msg/JointState", "/robot/target_states")
    ros2_control.operate(host, "button")
    positions = ros2_control.commands(host)[1]
    assert np.ptp(positions[:, 0]) > 0.2 and np.ptp(positions[:, 6]) > 0.01, launched.output
    assert positions[-1] == pytest.approx(targets[-1].position[:7], abs=0.06)
    assert launched.interrupt() == 0 and "Traceback" not in launched.output, launched.output
    assert "falls behind" not in launched.output


@pytest.mark.skipif(not ros2_control.HAS_SERVO, reason="this ros2 has no moveit_servo")
def test_a_servo_that_limits_the_speed_is_told_what_to_set(hardware, host):
    launched = ros2_control.start_example(host, hardware, "servo", 0, **PATIENT)
    slow = {"moveit_servo.scale.rotational": 0.8}
    assert probe_beside(host, launched).set_parameters("/servo_node", slow) is None
    ros2_control.operate(host, "button")
    assert "Set its moveit_servo.scale.rotational to 0" in launched.output, launched.output
    assert "scale.linear" not in launched.output


def test_an_episode_holds_the_commands_the_state_and_a_topic_of_any_type(hardware, host):
    further = "/arm_trajectory/controller_state"
    given = {"episodes": "demos", "task": "wave: twice", "episode_topics": further}
    launched = ros2_control.start_example(host, hardware, "trajectory", 0.15, **given, **PATIENT)
    probe = probe_beside(host, launched)
    until(lambda: further in probe.topics_of("/episodes")[0] if "/episodes" in probe.nodes() else 0, further)
    assert probe.trigger("/episodes", "start")
    ros2_control.operate(host, "button")
    assert probe.trigger("/episodes", "success")
    (episode,) = pose_app.episodes(host.folder / "demos", rate=100)
    assert (episode.task, episode.outcome) == ("wave: twice", "success") and "NOTHING" not in launched.output
    table = np.genfromtxt(episode.table, delimiter=",", names=True, deletechars="")
    action, state = table["action_turn"], table["state_turn"]
    delay = min(range(1, 60), key=lambda rows: np.abs(action[:-rows] - state[rows:]).mean())
    assert np.ptp(action) > 0.2 and delay >= 15 and table[f"index_{further}"][-1] > 100


def test_a_controller_of_another_kind_or_name_is_told_and_nothing_moves(hardware, host):
    wrong = {"trajectory_controller": "gripper", "gripper_controller": "griper"}
    launched = launch(host, "ros2_control", source="none", **wrong)
    probe = probe_beside(host, launched)
    told = "gripper has no parameter joints.*griper does not answer"
    until(lambda: re.search(told, probe.set_bool("/robot/enable", True)[1]), lambda: launched.output)
    assert launched.interrupt() == 0, launched.output
