"""Settings that the viewer and the virtual cameras have only as ROS nodes."""

from dataclasses import dataclass

from pose_core.settings import Settings, setting

DEMO_CAMERAS = ("left", "right")


@dataclass(frozen=True)
class WithViewer(Settings):
    viewer: bool = setting(True, "Start the viewer.")


@dataclass(frozen=True)
class ScreenSettings(Settings):
    video: str = setting(
        "",
        "An MP4 to record in place of a window; if it exists, the next free name. With no display, pose.mp4.",
    )
    draw_rate: float = setting(30.0, "The most frames a second that the viewer draws.", within=(0.1, 240))


@dataclass(frozen=True)
class PlaceSettings(Settings):
    place: str = setting("left", "Which of the demo's cameras this is.", choices=DEMO_CAMERAS)
    start: float = setting(
        0.0, "When the performance begins, in seconds since 1970. Give every camera the same."
    )


@dataclass(frozen=True)
class FilmSettings(Settings):
    film_height: int = setting(
        720, "Height in pixels of a virtual camera's 16:9 pictures.", within=(180, 2160)
    )
    film_rate: float = setting(
        30.0, "The most frames a second that a virtual camera films.", within=(0.1, 240)
    )
