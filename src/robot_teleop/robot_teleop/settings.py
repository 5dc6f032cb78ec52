"""What a user chooses for one session. What belongs to the robot itself is in its map."""

import re
from dataclasses import dataclass

from pose_core.errors import PoseError
from pose_core.settings import Settings, setting

OWN_ARM = "demo_arm"
"""The ready map that comes with its URDF. No such arm was ever built, so it needs no driver."""


@dataclass(frozen=True)
class RobotFiles(Settings):
    robot: str = setting(OWN_ARM, "A ready map (demo_arm, g1, xarm7, shadow, allegro) or a YAML file.")
    urdf: str = setting("", "The robot's URDF file; empty for the map's own, or else robot_description.")

    @property
    def is_own_arm(self) -> bool:
        return self.robot.lower() == OWN_ARM and not self.urdf


@dataclass(frozen=True)
class RobotSettings(Settings):
    speed: float = setting(
        0.0, "The share of the URDF's joint speeds to use; 0 for the map's.", within=(0, 1)
    )
    acceleration: float = setting(0.0, "The most that a joint accelerates; 0 for the map's.", within=(0, 500))
    tip_speed: float = setting(0.0, "The most metres a second of any tip; 0 for the map's.", within=(0, 10))
    scale: float = setting(1.0, "How far an arm's tip moves for each metre of the hand.", within=(0.05, 5))
    mirror_motion: bool = setting(False, "Exchange left and right, for a robot that faces you.")
    side: str = setting(
        "auto", "Which of your hands drives an arm or a hand.", choices=("auto", "left", "right")
    )
    person: int = setting(-1, "The id of the person to follow; -1 for the first in view when enabled.")

    def side_or(self, default: str) -> str:
        return default if self.side == "auto" else self.side


@dataclass(frozen=True)
class WatchdogSettings(Settings):
    stale_after: float = setting(
        0.15, "Seconds with no new pose, or no word from the dead-man, that stop the robot.", within=(0.02, 5)
    )
    max_delay: float = setting(
        0.2, "The oldest that a pose may be when it arrives, in seconds.", within=(0.02, 5)
    )


@dataclass(frozen=True)
class ControlSettings(Settings):
    button: int = setting(4, "The Joy button that is dead-man and clutch; -1 ignores Joy.", within=(-1, 255))
    trajectory_controller: tuple[str, ...] = setting(
        (), "The names of joint_trajectory_controllers to drive."
    )
    position_controller: tuple[str, ...] = setting((), "The names of forward position controllers to drive.")
    servo: tuple[str, ...] = setting((), "The names of MoveIt Servo's nodes, one for each arm, left first.")
    gripper_controller: tuple[str, ...] = setting((), "The names of parallel gripper controllers to drive.")
    trajectory_joints: tuple[str, ...] = setting(
        (),
        "The joints of robot/joint_trajectory, by default all but mimics; "
        "and those of a controller that cannot be asked, in its order.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in self.controllers:
            _check_ros_name(name, "a controller", "arm_controller")
            if self.controllers.count(name) > 1:
                raise PoseError(f"{name} is named twice. A controller is of one kind, so name it once.")

    @property
    def controllers(self) -> tuple[str, ...]:
        return self.trajectory_controller + self.position_controller + self.servo + self.gripper_controller

    def check_servos(self, arms: int) -> None:
        if self.servo and len(self.servo) != arms:
            raise PoseError(
                f"servo names {len(self.servo)} and the map's arms are {arms}. Name one for each arm."
            )


@dataclass(frozen=True)
class EpisodeSettings(Settings):
    episodes: str = setting("", "A folder in which to record demonstrations, each as a bag of its own.")
    task: str = setting("", "What the demonstrations show, in your own words.")
    episode_topics: tuple[str, ...] = setting(
        (), "More topics to record in each, such as the robot's cameras."
    )
    start_button: int = setting(
        0, "The Joy button that starts an episode, and ends it; -1 for none.", within=(-1, 255)
    )
    success_button: int = setting(3, "The button that marks an episode as a success.", within=(-1, 255))
    discard_button: int = setting(1, "The button that discards an episode.", within=(-1, 255))

    def __post_init__(self) -> None:
        super().__post_init__()
        for topic in self.episode_topics:
            _check_ros_name(topic, "a topic", "/wrist_camera/image_raw")
        if len(set(self.buttons)) < len(self.buttons):
            raise PoseError("start_button, success_button and discard_button must differ. Change one.")

    @property
    def buttons(self) -> list[int]:
        """Those that are in use."""
        return [n for n in (self.start_button, self.success_button, self.discard_button) if n >= 0]


@dataclass(frozen=True)
class TableSettings(Settings):
    rate: float = setting(30.0, "The rows a second of an episode's table.", within=(1, 1000))


def _check_ros_name(name: str, what: str, example: str) -> None:
    if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII):
        raise PoseError(f"{name!r} cannot name {what}. Use letters, digits, _ and /, as in {example}.")
