"""Reads the text files that users write or carry over from other tools."""

import tomllib
from pathlib import Path
from typing import Any

from pose_core.errors import PoseError

MAX_BYTES = 1_000_000


def read_text(path: Path, kind: str, largest: int = MAX_BYTES) -> str:
    """Reads a UTF-8 file of at most `largest` bytes. `kind` names it in messages, such as "rig file"."""
    try:
        if path.stat().st_size > largest:
            limit = f"{largest // 10**6} MB" if largest >= 10**6 else f"{largest // 1000} kB"
            raise PoseError(f"The {kind} {path} is over {limit}. Check the path, or make the file smaller.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise PoseError(f"Cannot read the {kind} {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise PoseError(
            f"The {kind} {path} is not UTF-8 text. Check the path, or save it as UTF-8."
        ) from None


def read_toml(path: Path, kind: str) -> dict[str, Any]:
    text = read_text(path, kind)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise syntax_error(f"the {kind} {path}, which is not valid TOML", error, text, "Mend it") from None


def syntax_error(file: str, error: Exception, text: str, remedy: str) -> PoseError:
    """Words a parser's error for the user. A no-break space cannot be seen in an editor, so it is named."""
    reason = " ".join(str(error).replace('in "<unicode string>",', "at").split())[:300]
    if (at := text.find("\xa0")) >= 0:
        line = text.count("\n", 0, at) + 1
        remedy = f"Line {line} has a no-break space, as text from a web page does. Type a plain space there"
    return PoseError(f"Cannot read {file}: {reason}. {remedy}.")
