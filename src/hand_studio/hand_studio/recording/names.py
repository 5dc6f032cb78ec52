"""The names of a recording's files."""

import re
from pathlib import Path

from pose_core.errors import PoseError
from pose_core.io.files import as_path

_IMAGE_ENDINGS = r"\d{3}\.\d{6}\.(?:png|rgb|mat|ang|mask\.png|depth\.png)"
_OTHER_ENDINGS = r"\d{3}\.mp4|rig\.toml|coco\.json"


def named(base: Path, ending: str) -> Path:
    return base.with_name(f"{base.name}.{ending}")


def image_path(base: Path, camera: int, frame: int, suffix: str) -> Path:
    return named(base, f"{camera:03}.{frame:06}.{suffix}")


def existing(base: Path) -> list[Path]:
    """Every file of the recording of this name, and no other."""
    if not base.parent.is_dir():
        return []
    # Where the disk ignores case, a recording whose name differs only in case is the same one.
    pattern = re.compile(rf"{re.escape(base.name)}\.(?:{_IMAGE_ENDINGS}|{_OTHER_ENDINGS})", re.IGNORECASE)
    found = (path for path in base.parent.iterdir() if pattern.fullmatch(path.name))
    return [
        ours for path in found if (ours := base.with_name(base.name + path.name[len(base.name) :])).exists()
    ]


def base_of(path: Path) -> Path:
    """Returns a recording's base name, given any of its files or the base itself."""
    match = re.fullmatch(rf"(.+)\.(?:{_IMAGE_ENDINGS}|{_OTHER_ENDINGS})", path.name)
    return path.with_name(match[1]) if match else path


def checked_base(text: str) -> Path:
    """Checks the start of every file's name, as a user typed it."""
    base = as_path(text)
    if not text.strip() or text.endswith(("/", "\\")) or base.name in ("", "..") or base.is_dir():
        raise PoseError(f"{text!r} is a folder. Add the start of the files' names, as in {base / 'hand'}.")
    return base
