"""What a user chooses for one session. Which movement does what is in the bindings."""

from dataclasses import dataclass

from pose_core.settings import Settings, setting


@dataclass(frozen=True)
class ControllerSettings(Settings):
    stance: str = setting(
        "auto",
        "Which movements are the controls; auto goes by whether the legs are seen.",
        choices=("auto", "whole_body", "waist_up"),
    )
    bindings: str = setting("", "A YAML file that says what each movement does; empty for POSE's own.")


@dataclass(frozen=True)
class DriveSettings(Settings):
    person: int = setting(-1, "The id of the person who steers; -1 for the first in view.")
    stamped: bool = setting(True, "Send cmd_vel as TwistStamped; false for Twist.")
    base_frame: str = setting("base_link", "The frame that a stamped cmd_vel names.")
    button: int = setting(4, "The dead-man's button on deadman; -1 ignores that topic.", within=(-1, 255))
