"""What the gateway carries between a launch and other hosts."""

from dataclasses import dataclass

from pose_core.errors import PoseError
from pose_core.settings import Settings, setting


@dataclass(frozen=True)
class Input:
    kind: str
    reliable: bool
    """Whether a lost packet is sent again. A stream of small messages does better to go on with the next."""


INPUTS = {
    "landmarks": Input("sensor_msgs/msg/PointCloud2", reliable=False),
    "image_raw": Input("sensor_msgs/msg/Image", reliable=True),
    "joint_states": Input("sensor_msgs/msg/JointState", reliable=False),
    "robot_description": Input("std_msgs/msg/String", reliable=True),
}
"""All that can ever come in, by the last part of the topic's name."""


@dataclass(frozen=True)
class GatewaySettings(Settings):
    nodes: tuple[str, ...] = setting((), "The nodes whose topics other hosts may read.")
    inputs: tuple[str, ...] = setting((), "The topics that it takes from other hosts.")
    may_move_robot: bool = setting(False, "Take them even while a robot or gestures node reads pose/body.")
    peers: tuple[str, ...] = setting((), "Hosts to call, where multicast does not reach.")
    discovery_server: str = setting("", "Fast DDS's ROS_DISCOVERY_SERVER, through which to find other hosts.")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in self.inputs:
            if name.rpartition("/")[2] not in INPUTS:
                raise PoseError(f"inputs names {name}; only these can come in: {', '.join(INPUTS)}.")
