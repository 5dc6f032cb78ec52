"""Settings of the recorder and player nodes."""

from dataclasses import dataclass

from pose_core.settings import Settings, setting


@dataclass(frozen=True)
class RecorderSettings(Settings):
    cameras: tuple[str, ...] = setting((), "The cameras whose camera_info and pictures are recorded.")
    resume: bool = setting(False, "Add a file to the bag if it exists, as after a respawn.")


@dataclass(frozen=True)
class BagSettings(Settings):
    bag: str = setting("", "The bag to replay: a folder, an .mcap or a .db3.")
    cameras: tuple[str, ...] = setting((), "The cameras in it to play, by name or by topic.")


@dataclass(frozen=True)
class PlayerSettings(Settings):
    rate: float = setting(1.0, "Seconds of the bag that play in a second.", within=(0.001, 100))
    paused: bool = setting(False, "Hold the clock still.")
    position: float = setting(0.0, "Setting it seeks to so many seconds into the bag.", within=(0, 1e7))
    loop: bool = setting(False, "Begin again at the end, in place of ending.")


@dataclass(frozen=True)
class WaitSettings(Settings):
    wait_for: tuple[str, ...] = setting((), "Topics that must have a publisher and a subscriber first.")
