"""POSE without ROS: the Python API (docs/python.md), and the `pose` command over it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pose_core.errors import PoseError

if TYPE_CHECKING:
    from pose_app.runs.calibrate import calibrate
    from pose_app.runs.demo import demo
    from pose_app.runs.episodes import episodes
    from pose_app.runs.live import live
    from pose_app.runs.play import play
    from pose_app.runs.robot import robot
    from pose_app.runs.track import track
    from pose_app.runs.track_each import track_each

__all__ = ["PoseError", "calibrate", "demo", "episodes", "live", "play", "robot", "track", "track_each"]


def __getattr__(name: str) -> Any:
    """Each run is loaded when it is first used, so that importing this package costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from pose_app.arguments import check_arguments

    run = globals()[name] = check_arguments(getattr(import_module(f"{__name__}.runs.{name}"), name))
    run.__module__ = __name__  # where pickle looks for it, when a process pool runs it
    return run
