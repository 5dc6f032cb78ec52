"""Which room to join, and as whom."""

import re
from dataclasses import dataclass

from avatar_world.room.text import MAX_NAME, plain
from pose_core.errors import PoseError
from pose_core.settings import Settings, setting

ASK = "ask"
_LIKE_AN_INVITATION = re.compile(r"pose:\w+:|([a-z2-7]{4}-){6}[a-z2-7]{4}", re.IGNORECASE)


@dataclass(frozen=True)
class RoomSettings(Settings):
    room: str = setting("", "The shared room to join; empty for none.")
    name: str = setting("Guest", "Your name in the room.")
    invitation: str = setting(
        "", f"{ASK}, to paste the room's invitation, or a file that holds it. Unless set, this host's own."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(map(_LIKE_AN_INVITATION.search, vars(self).values())):  # before any message quotes it
            raise PoseError(
                "An invitation is secret, and other users of this host can read arguments. "
                f"Give invitation:={ASK} and paste it then, or name a file that holds it."
            )
        if self.room and not re.fullmatch(r"(?=.{1,32}$)[A-Za-z0-9]+([ _-][A-Za-z0-9]+)*", self.room):
            raise PoseError(
                f"room is {self.room[:40]!r}; use up to 32 of A to Z and digits, with - between words."
            )
        if self.invitation and not self.room:
            raise PoseError("An invitation needs its room. Add room:=NAME, which is its second word.")
        if not 0 < len(plain(self.name)) <= MAX_NAME:
            raise PoseError(f"name is {self.name[:40]!r}; give 1 to {MAX_NAME} characters.")

    @property
    def token(self) -> str:
        """The room's name in one spelling. `Team-7` and `team_7` are one room."""
        return re.sub("[ -]", "_", self.room.lower())


@dataclass(frozen=True)
class PeerSettings(Settings):
    peers: tuple[str, ...] = setting((), "Hosts in the room to call, where multicast does not reach.")
