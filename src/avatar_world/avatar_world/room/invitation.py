"""A room's secret, and the invitation that passes it on: `pose:den:ABCD-EFGH-...`.

The last part is 128 random bits and their CRC-32, in base32. An invitation goes only to the terminal and to a
file that its owner alone can read. No message quotes it, since `ros2 launch` logs what nodes print.
"""

import base64
import getpass
import logging
import re
import secrets
import textwrap
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from avatar_world.room.settings import ASK, RoomSettings
from pose_core.errors import PoseError
from pose_core.io.files import as_path, cannot_write, draft_for
from pose_core.io.text_files import read_text

_SECRET_BYTES = 16
_MAX_BYTES = 10_000
_INVITATION = re.compile(r"pose:(\w{1,32}):((?:[\W_]{0,3}[a-z2-7]){32})", re.IGNORECASE | re.ASCII)
"""Mail and chat programs may break the line, or change the hyphens."""

log = logging.getLogger(__name__)


def encode(room: str, secret: bytes) -> str:
    code = base64.b32encode(secret + zlib.crc32(secret).to_bytes(4)).decode()
    return f"pose:{room}:{'-'.join(textwrap.wrap(code, 4))}"


def decode(text: str, room: str, source: str) -> bytes:
    """The secret of the invitation to that room in `text`. `source` names the text in messages."""
    found = _INVITATION.search(text)
    code = base64.b32decode(re.sub("[^A-Z2-7]", "", found[2].upper())) if found else b""
    secret, check = code[:_SECRET_BYTES], code[_SECRET_BYTES:]
    if not found or zlib.crc32(secret).to_bytes(4) != check:
        raise PoseError(
            f"{source} is no invitation, or its secret is wrong or cut short. "
            f"Copy the whole line that begins with pose:{room}: again."
        )
    if (invited := found[1].lower()) != room:
        raise PoseError(f"{source} is an invitation to room {invited}, not {room}. Give room:={invited}.")
    return secret


def secret_of(settings: RoomSettings, environment: Mapping[str, str]) -> bytes:
    """The secret of the invitation that was given, or else this host's own, which is made on first use."""
    room, path = settings.token, _own_file(settings, environment)
    if settings.invitation == ASK:
        ask(settings, environment)
    elif settings.invitation:
        path = as_path(settings.invitation)
    else:
        with suppress(FileExistsError):  # A link is atomic, so two launches at once get the same secret.
            invitation = encode(room, secrets.token_bytes(_SECRET_BYTES))
            _keep(invitation, path, path.hardlink_to)
            _show(invitation, room)
    secret = decode(read_text(path, "invitation", _MAX_BYTES), room, str(path))
    log.info("The room is private. Its invitation is in %s.", path)
    return secret


def ask(settings: RoomSettings, environment: Mapping[str, str]) -> None:
    """Reads an invitation from the terminal with no echo, and keeps it as this host's own."""
    room, path = settings.token, _own_file(settings, environment)
    try:
        text = getpass.getpass(f"Paste the invitation to room {room}, and press Enter. It is not shown: ")
    except EOFError:
        raise PoseError("No invitation was typed. With no terminal, give invitation:=FILE.") from None
    _keep(encode(room, decode(text, room, "What you pasted")), path, lambda draft: draft.replace(path))


def _own_file(settings: RoomSettings, environment: Mapping[str, str]) -> Path:
    return as_path(environment.get("ROS_HOME") or "~/.ros") / "pose" / "rooms" / f"{settings.token}.txt"


def _keep(invitation: str, path: Path, put_in_place: Callable[[Path], object]) -> None:
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(path, error.strerror) from None
    with draft_for(path) as draft:
        draft.chmod(0o600)
        draft.write_text(f"{invitation}\n", encoding="utf-8")
        put_in_place(draft)


def _show(invitation: str, room: str) -> None:
    with suppress(OSError), Path("/dev/tty").open("w") as terminal:
        terminal.write(
            f"\nYou have started room {room}. Send its invitation privately to those who may join:\n\n"
            f"    {invitation}\n\nThey paste it when this asks for it:\n\n"
            f"    ros2 launch pose_bringup world.launch.py room:={room} invitation:={ASK} name:=NAME\n\n"
        )
