"""Which files are bags, and where a new one may go. Launch files import this, so it is light."""

import os
import re
from pathlib import Path

from pose_core.errors import PoseError
from pose_core.io.files import is_folder
from pose_core.io.output_files import announced, numbered

SUFFIXES = (".mcap", ".db3")
METADATA = "metadata.yaml"
PACKED = ".zstd"
"""Follows either suffix where rosbag2 has compressed whole files."""


def is_bag(path: Path) -> bool:
    if is_folder(path):
        return bool(parts(path)) or (path / METADATA).is_file()
    return path.name == METADATA or path.name.lower().removesuffix(PACKED).endswith((*SUFFIXES, ".bag"))


def parts(folder: Path) -> list[Path]:
    """A bag's files, in order. Its metadata.yaml is not asked, since a kill leaves that stale or missing."""
    files = [
        file for file in folder.glob("[!.]*") if file.name != METADATA and file.is_file() and is_bag(file)
    ]
    files = [file for file in files if not (file.suffix == PACKED and file.with_suffix("") in files)]
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda number: number[0].zfill(20), file.name))


def is_one_file(path: Path) -> bool:
    """Whether a new bag of that name is a file, and not a folder."""
    return path.suffix.lower() == ".mcap"


def is_new(path: Path) -> bool:
    """Whether a new bag may have that name. An empty folder may become one."""
    return not os.path.lexists(path) or (not is_one_file(path) and path.is_dir() and not any(path.iterdir()))


def check_new(path: Path) -> None:
    if not is_new(path):
        raise PoseError(f"{path} exists, and a recording never overwrites. Give a new name, or move it away.")


def new_name(path: Path) -> Path:
    """`path` or, if that is taken, the next free name. A recording never overwrites."""
    return announced(path, next(filter(is_new, numbered(path if path.name else path.resolve()))))
