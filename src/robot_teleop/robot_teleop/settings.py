"""What a user chooses for one session. What belongs to the robot itself is in its map."""

from dataclasses import dataclass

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
    speed: float = setting(0.25, "The share of the URDF's joint speeds to use.", within=(0.01, 1))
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
    trajectory_joints: tuple[str, ...] = setting(
        (), "The joints that the trajectory controller has; by default all but mimics."
    )
