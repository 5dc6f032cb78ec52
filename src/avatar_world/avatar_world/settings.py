"""Settings of the world."""

from dataclasses import dataclass

from pose_core.settings import Settings, setting


@dataclass(frozen=True)
class WorldSettings(Settings):
    companion: bool = setting(True, "In the world, show the companion.")
    walk_speed: float = setting(
        2.0, "Metres a second at which the briskest jog moves the avatar.", within=(0, 4)
    )
