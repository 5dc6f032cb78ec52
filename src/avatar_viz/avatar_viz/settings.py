"""Settings of the viewer and the demo."""

from dataclasses import dataclass

from pose_core.settings import Settings, setting


@dataclass(frozen=True)
class ViewerSettings(Settings):
    mirror_view: bool = setting(False, "Show the avatar as a mirror would.")
    show_cameras: bool | None = setting(
        None, "Show each camera's picture beside the avatar. Unless set, only a window and the demo do."
    )
    resolution: int = setting(
        720, "Height in pixels of the window or video, which is 16:9.", within=(180, 2160)
    )

    @property
    def size(self) -> tuple[int, int]:
        """Width and height, both even, as H.264 needs them."""
        return round(self.resolution * 8 / 9) * 2, self.resolution // 2 * 2


@dataclass(frozen=True)
class PlayerSettings(Settings):
    speed: float = setting(1.0, "How fast the window plays: 0.25 is a quarter as fast.", within=(0.05, 8))
    loop: bool = setting(False, "Play in the window again and again.")


@dataclass(frozen=True)
class PerformerSettings(Settings):
    performer: str = setting(
        "",
        "A BVH file for the virtual cameras to film, in place of the demo's poses; world for kicks at goal.",
    )
