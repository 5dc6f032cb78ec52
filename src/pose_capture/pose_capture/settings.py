"""Settings of the capture stages."""

from dataclasses import dataclass

from pose_core.settings import Settings, setting, width_height

_RATES = (1, 1000)


@dataclass(frozen=True)
class FrameRateSettings(Settings):
    """The part of `SourceSettings` that applies to files."""

    fps: float = setting(30.0, "Frames a second of numbered pictures. Videos have their own.", within=_RATES)


@dataclass(frozen=True)
class SourceSettings(Settings):
    """What a webcam is asked for, and the rate of numbered pictures. Videos and streams come as they are."""

    size: str = setting("1280x720", "Picture size to ask of webcams, as WIDTHxHEIGHT.")
    fps: float = setting(30.0, "Frames a second to ask of webcams, or of numbered pictures.", within=_RATES)

    def __post_init__(self) -> None:
        super().__post_init__()
        _ = self.width_height

    @property
    def width_height(self) -> tuple[int, int]:
        return width_height(self.size, 10, 9999)
