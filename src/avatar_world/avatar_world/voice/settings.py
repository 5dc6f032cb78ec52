"""Where a room's sound comes from and goes to, and the ways to talk."""

from dataclasses import dataclass
from enum import StrEnum

from pose_core.settings import Settings, setting

NONE = "none"


class Talk(StrEnum):
    """What the user asks of the microphone."""

    OFF = "off"
    HELD = "held"
    """Push to talk: everything is sent."""
    HANDS_FREE = "hands_free"
    """Only speech is sent, and none while the speakers could echo."""


@dataclass(frozen=True)
class VoiceSettings(Settings):
    microphone: str = setting(
        "", f"Part of a sound device's name, a WAV file to speak, or {NONE}. Unless set, the system's."
    )
    speakers: str = setting(
        "", f"Part of a sound device's name, a WAV file to record to, or {NONE}. Unless set, the system's."
    )
    headphones: bool = setting(False, "There is no echo, so send hands-free speech while others talk too.")
