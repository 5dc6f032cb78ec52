"""A node's life as a process: how it starts, and the three ways in which it ends on purpose."""

import gc
import os
import pkgutil
import re
import signal
import sys
from types import FrameType

from pose_core.errors import PoseError
from pose_ros.settings import BAD_INPUT


class _Signals:
    """Notes Ctrl-C and SIGTERM. Only the start is interrupted, so that no output is cut off half way."""

    def __init__(self) -> None:
        self.received = 0
        self.interrupts = True
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._handle)

    def _handle(self, number: int, _: FrameType | None) -> None:
        self.received = self.received or number
        if self.interrupts:
            self.interrupts = False  # Ctrl-C comes twice: from the terminal, and from launch
            raise KeyboardInterrupt


def run(node_class: str) -> int:
    """Run the `StageNode` or `Container` named as `module:Class`, and return the exit status.

    It is named, not imported, so that all this is in force before NumPy and the stage's libraries load.
    """
    for pool in ("OPENBLAS", "OMP", "MKL"):  # their idle threads spin, and starve the other nodes
        os.environ.setdefault(f"{pool}_NUM_THREADS", "1")
    signals = _Signals()
    try:
        _spin(node_class, signals)
    except PoseError as error:
        print(error, file=sys.stderr)
        return BAD_INPUT
    except ModuleNotFoundError as error:
        remedy = "Source ROS, and run colcon from the venv that has POSE's dependencies (docs/ros.md)."
        print(f"{sys.executable} has no module {error.name}. {remedy}", file=sys.stderr)
        return BAD_INPUT
    except BaseException:
        if not signals.received:  # an interrupted import may raise anything
            raise
    finally:
        for number in (signal.SIGINT, signal.SIGTERM):  # Python drops its handlers while it exits
            signal.signal(number, signal.SIG_IGN)
    return 128 + signal.SIGTERM if signals.received == signal.SIGTERM else 0


def cause_of(error: RuntimeError) -> str:
    """rcl's messages end with places in its own source, and may quote an address with a password."""
    return re.sub(r"(?<=://)\S+", "...", str(error).split(", at ")[0].strip())


def _spin(node_class: str, signals: _Signals) -> None:
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    make_node = pkgutil.resolve_name(node_class)
    if peers := os.environ.get("ROS_STATIC_PEERS"):
        from pose_ros.network.environment import addresses

        os.environ["ROS_STATIC_PEERS"] = ";".join(addresses(peers.split(";")))
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        remedy = "Check the arguments and the parameter file"
        raise PoseError(f"ROS cannot start. {remedy}: {cause_of(error)}") from None
    try:
        node = make_node()
        signals.interrupts = False
        gc.freeze()  # or each full collection stalls a frame to walk through every library
        with node.resources:
            while not (signals.received or node.finished):
                node.spin_once(0.2)
        node.destroy_node()
    finally:
        rclpy.try_shutdown()
