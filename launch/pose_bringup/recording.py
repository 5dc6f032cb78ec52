"""The recorder, which any launch file starts when it is given record:=."""

from collections.abc import Sequence
from pathlib import Path

from pose_bringup.node import Node, cameras_of
from pose_ros.bags.paths import new_name
from pose_ros.settings import RecordSettings


def recorder(settings: RecordSettings, nodes: Sequence[Node]) -> list[Node]:
    """For those nodes' cameras, and on their clock."""
    if not settings.record:
        return []
    # The name is free now, so a bag that the node finds there is its own, from before a respawn.
    record = str(new_name(Path(settings.record)))
    parameters = vars(settings) | {"record": record, "cameras": cameras_of(nodes), "resume": True}
    node = Node("pose_ros", "recorder", parameters=parameters)
    return [node.simulated() if any(n.parameters.get("use_sim_time") for n in nodes) else node]
