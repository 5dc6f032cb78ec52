"""Starts the graph of a launch file without `launch`: the same processes, arguments and environment."""

import os
import signal
from dataclasses import dataclass

from tests.support.ros.hosts import Host
from tests.support.ros.probe import Probe

IMAGE, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
CLOUD, POSES = "sensor_msgs/msg/PointCloud2", "sensor_msgs/msg/MultiDOFJointState"
CAMERA_INFO, TF = "sensor_msgs/msg/CameraInfo", "tf2_msgs/msg/TFMessage"
DIAGNOSTICS, TEXT = "diagnostic_msgs/msg/DiagnosticArray", "std_msgs/msg/String"


@dataclass
class Ros:
    host: Host
    python: str

    def graph(self, launch, **arguments):
        return launch.graph({name: str(value) for name, value in arguments.items()}, self.host.environment)

    def start(self, graph, only=None):
        """Processes by their nodes' names."""
        return {
            node.name: self.run_node(
                node.package,
                node.executable,
                ["-r", f"__ns:=/{graph.namespace(node).lstrip('/')}", *graph.ros_arguments(node)],
                node.environment,
            )
            for node in graph.processes
            if only is None or node.name in only
        }

    def run_node(self, package, executable, ros_arguments, environment=None):
        code = f"import sys, {package}.nodes as nodes; sys.exit(nodes.run_{executable}())"
        return self.host.start([self.python, "-c", code, "--ros-args", *ros_arguments], environment)

    def probe(self, graph):
        """One that stands beside the graph's nodes."""
        return Probe(self.host, self.python, graph.nodes[-1].environment)


def stop_cleanly(processes):
    for process in processes.values():
        process.check_running()
        os.kill(process.pid, signal.SIGINT)
    for process in processes.values():
        assert process.interrupt() == 0, process.output  # under launch in a terminal, Ctrl-C comes twice
        assert "Traceback" not in process.output, process.output


def statuses(diagnostics):
    """The latest of each name: its message, and its figures."""
    return {
        status.name: {"message": status.message} | {pair.key: pair.value for pair in status.values}
        for message in list(diagnostics)
        for status in message.status
    }


def nanoseconds(header):
    return header.stamp.sec * 10**9 + header.stamp.nanosec
