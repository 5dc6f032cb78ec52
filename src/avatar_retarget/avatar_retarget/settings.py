"""Settings of the stages that send an avatar's motion elsewhere."""

import re
from dataclasses import dataclass

from pose_core.errors import PoseError
from pose_core.settings import Settings, setting

VMC_PORT = 39539


@dataclass(frozen=True)
class VmcSettings(Settings):
    vmc: str = setting(
        "",
        f"Send the avatar's motion to a VMC receiver, such as 127.0.0.1:{VMC_PORT}. "
        "For several people, give one each, with commas between.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.vmc and len(set(receivers := self.receivers())) < len(receivers):
            raise PoseError(f"vmc is {self.vmc!r}; a receiver shows one person, so give each once.")

    def receivers(self) -> list[tuple[str, int]]:
        """Each one's host and port."""
        return [self._receiver(text) for text in self.vmc.split(",")]

    def _receiver(self, text: str) -> tuple[str, int]:
        # The system would take a bare number, such as a port alone, for some host's address.
        match = re.fullmatch(
            r"(?!\d+(?:\.\d+){0,2}(?::|$))(?:([\w.-]+)|\[([\w:.%]+)\])(?::(\d{1,5}))?", text.strip()
        )
        if not match or not 0 < (port := int(match[3] or VMC_PORT)) < 65536:
            raise PoseError(f"vmc is {self.vmc!r}; give HOST:PORT, such as 127.0.0.1:{VMC_PORT}.")
        return match[1] or match[2], port
