"""Reads the text files that users write or carry over from other tools."""

import tomllib
from pathlib import Path
from typing import Any

from pose_core.errors import PoseError

MAX_BYTES = 1_000_000


def read_text(path: Path, kind: str, largest: int = MAX_BYTES) -> str:
    """`kind` says in messages what the file should be, such as "rig file". It may have `largest` bytes."""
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
    try:
        return tomllib.loads(read_text(path, kind))
    except (ValueError, RecursionError) as error:
        raise PoseError(f"{path} is not valid TOML: {error}. Mend it, or name another {kind}.") from None
