"""What the outputs share: their interface, asking a controller for its joints, and streaming setpoints."""

import logging
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from types import ModuleType

from rcl_interfaces.srv import GetParameters
from rclpy.publisher import Publisher
from rclpy.task import Future

from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.io.suggestions import find
from pose_ros.nodes.stage_node import STEADY_CLOCK, StageNode
from robot_teleop.command import Command
from robot_teleop.description.model import RobotModel
from robot_teleop.setpoints import SetpointStream

ASK_PERIOD = 0.5

log = logging.getLogger(__name__)


class Output(ABC):
    """Every `now` is in seconds of `time.monotonic`."""

    @abstractmethod
    def fault(self) -> str:
        """What keeps the controller from taking commands, or nothing."""

    @abstractmethod
    def send(self, command: Command, now: float) -> None:
        """Takes a command whose trajectory began at `now`."""

    def prepare(self) -> None:  # noqa: B027
        """The robot has just been enabled."""

    def interpret(self, measured: Mapping[str, float]) -> Mapping[str, float]:
        """The measured joints, in the form in which they can be compared with the commands."""
        return measured


class ControllerJoints:
    """Reads a controller's joints from its parameters, so that the user need not repeat them in order.

    It keeps asking, since a controller may start late or be loaded again with other joints.
    """

    def __init__(
        self, node: StageNode, robot: RobotModel, name: str, parameter: str, assumed: Sequence[str] = ()
    ) -> None:
        """The `assumed` joints stand in until the controller answers. One behind a gateway never does."""
        self._robot, self._name, self._parameter = robot, name, parameter
        self.names, self.columns = tuple(assumed), columns_of(robot, assumed)
        self.fault = "" if assumed else f"{name} does not answer, so it is not running or has another name"
        self.uses_system_clock = False
        self._client = node.create_client(GetParameters, f"{name}/get_parameters")
        self._asked = Future()
        node.create_timer(ASK_PERIOD, self._ask, clock=STEADY_CLOCK)

    def _ask(self) -> None:
        self._client.remove_pending_request(self._asked)
        if self._client.service_is_ready():
            self._asked = self._client.call_async(
                GetParameters.Request(names=[self._parameter, "use_sim_time"])
            )
            self._asked.add_done_callback(self._on_answer)

    def _on_answer(self, answer: Future) -> None:
        values = answer.result().values
        names = tuple(filter(None, [*values[0].string_array_value, values[0].string_value])) if values else ()
        if not names:
            self.fault = f"{self._name} has no parameter {self._parameter}, so it is of another kind"
        elif unknown := [name for name in names if name not in self._robot.joints]:
            self.fault = f"{self._name} has {unknown[0]}, which is no moving joint of the URDF"
        else:
            if self.fault or names != self.names:
                log.info("%s takes %s.", self._name, ", ".join(names))
            self.names, self.columns, self.fault = names, columns_of(self._robot, names), ""
            self.uses_system_clock = not values[1].bool_value


class SetpointThread:
    """Calls back with each setpoint. It has a thread of its own, since the executor pauses for each IK."""

    def __init__(self, node: StageNode, stream: SetpointStream, callback: Callable[[Floats], None]) -> None:
        self._node, self._stream, self._callback = node, stream, callback
        self._changed, self._is_closing = threading.Condition(), False
        sys.setswitchinterval(min(sys.getswitchinterval(), stream.period / 4))
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        node.resources.callback(self._close)

    def follow(self, command: Command, now: float) -> None:
        with self._changed:
            self._stream.follow(command, now)
            self._changed.notify()

    def _run(self) -> None:
        stream = self._stream
        try:
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: self._is_closing or stream.is_playing(time.monotonic()))
                    setpoint = stream.next(time.monotonic())
                if setpoint is None and self._is_closing:
                    return
                if setpoint is not None:
                    self._callback(setpoint)
                time.sleep(stream.period - time.monotonic() % stream.period)
        finally:
            self._node.finished = True

    def _close(self) -> None:
        """Lets the robot brake to its end, which the controller cannot do by itself."""
        with self._changed:
            self._is_closing = True
            self._changed.notify()
        self._thread.join()


def columns_of(robot: RobotModel, joints: Sequence[str]) -> list[int]:
    return [find(name, robot.joints, "moving joint", "The URDF") for name in joints]


def unheard(publisher: Publisher) -> str:
    return "" if publisher.get_subscription_count() else f"nothing subscribes to {publisher.topic_name}"


def optional_module(name: str, setting: str) -> ModuleType:
    """Imports from a ROS package that only the output chosen by `setting` needs."""
    try:
        return import_module(name)
    except ImportError:
        package = name.partition(".")[0]
        remedy = f"sudo apt install ros-$ROS_DISTRO-{package.replace('_', '-')}"
        raise PoseError(f"{setting} needs the ROS package {package}. Install it: {remedy}") from None
