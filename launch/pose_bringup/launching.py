"""Hands a graph to ROS's `launch`."""

import time
from typing import Any

from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch.logging import get_logger
from launch_ros import actions

from launch import Action, LaunchContext, LaunchDescription
from pose_bringup.graph import Graph, Launch
from pose_bringup.node import Node
from pose_bringup.parameter_file import find_mistakes
from pose_bringup.respawn import RESPAWN_DELAY, RespawnPolicy


def describe(launch: Launch) -> LaunchDescription:
    arguments = launch.arguments()

    def start(context: LaunchContext) -> list[Action]:
        typed, log = [word.partition(":=")[0] for word in context.argv], get_logger("launch.user")
        for warning in launch.misspelt(typed):
            log.warning(warning)
        given = {name: context.launch_configurations[name] for name in arguments}
        graph = launch.graph(given, context.environment, typed)
        for warning in find_mistakes(graph, given, typed):
            log.warning(warning)
        return [LogInfo(msg=graph.notice), *(_process(graph, node) for node in graph.processes)]

    declarations = (
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    )
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])


def _process(graph: Graph, node: Node) -> Action:
    policy = RespawnPolicy(node)

    def on_exit(event: Any, context: LaunchContext) -> list[Action]:
        """Launch logs an error raised here in one line, stops every node and exits with a failure."""
        if context.is_shutdown or policy.respawn(event.returncode, time.monotonic()):
            return []
        return [Shutdown(reason=f"{node.name} was closed")]

    return actions.Node(
        package=node.package,
        executable=node.executable,
        exec_name=node.name.replace("/", "."),
        namespace=graph.namespace(node) or None,
        ros_arguments=graph.ros_arguments(node),
        additional_env=dict(node.environment),
        output="both",
        respawn=True,
        respawn_delay=RESPAWN_DELAY,
        on_exit=on_exit,
        sigterm_timeout="30",  # on a busy machine, the usual 5 s may not finish a video
    )
