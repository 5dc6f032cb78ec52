"""Settings that users can change only on the ROS nodes."""

from dataclasses import dataclass

from pose_core.settings import Settings, setting


@dataclass(frozen=True)
class SilenceSettings(Settings):
    timeout: float = setting(
        0.5, "Seconds with no landmarks from any camera, after which nobody is tracked.", within=(0.05, 600)
    )


@dataclass(frozen=True)
class RivalSettings(Settings):
    rivals: bool = setting(
        False, "Also report one more person of like size, so that fusion can choose the same in all views."
    )
