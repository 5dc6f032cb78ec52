"""Which room to join, and as whom."""

import re
from dataclasses import dataclass

from avatar_world.room.text import MAX_NAME, plain
from pose_core.errors import PoseError
from pose_core.settings import Settings, setting


@dataclass(frozen=True)
class RoomSettings(Settings):
    room: str = setting("", "The shared room to join; empty for none.")
    name: str = setting("Guest", "Your name in the room.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.room and not re.fullmatch(r"(?=.{1,32}$)[A-Za-z0-9]+([ _-][A-Za-z0-9]+)*", self.room):
            raise PoseError(
                f"room is {self.room[:40]!r}; use up to 32 of A to Z and digits, with - between words."
            )
        if not 0 < len(plain(self.name)) <= MAX_NAME:
            raise PoseError(f"name is {self.name[:40]!r}; give 1 to {MAX_NAME} characters.")

    @property
    def namespace(self) -> str:
        """Where the room's topics are on the network. `Team-7` and `team_7` are one room."""
        token = re.sub("[ -]", "_", self.room.lower())
        return f"/pose_rooms/{'_' * token[:1].isdigit()}{token}"  # ROS forbids a leading digit


@dataclass(frozen=True)
class PeerSettings(Settings):
    peers: tuple[str, ...] = setting((), "Hosts in the room to call, where multicast does not reach.")
