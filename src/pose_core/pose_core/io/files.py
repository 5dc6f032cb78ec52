"""Paths as users name them, and output files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path

from pose_core.errors import PoseError


def as_path(name: object) -> Path:
    """With the user's home for a leading ~."""
    return Path(os.path.expanduser(str(name)))  # noqa: PTH111  # Path's own raises on "~draft.csv"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft beside `path`, with the same suffix, that takes its place if the block succeeds."""
    if path.is_dir():
        raise PoseError(f"{path} is a folder; name a file to write.")
    target = path.resolve()
    draft = target.with_name(f".{target.stem}.{os.getpid()}.part{path.suffix}")
    try:
        draft.touch()
    except OSError as error:
        raise PoseError(
            f"Cannot write {path}: {error.strerror}. Choose a folder that exists and is yours."
        ) from None
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


class LineFile:
    """Takes each write whole or not at all, so that closing it needs no room and leaves no half line."""

    def __init__(self, file: FileIO, path: Path) -> None:
        self._file, self._path, self._size = file, path, 0

    def write(self, lines: str) -> None:
        left = data = lines.encode()
        try:
            while left:
                left = left[self._file.write(left) :]
        except OSError as error:
            self._file.truncate(self._file.seek(self._size))
            raise no_room(self._path, error.strerror) from None
        self._size += len(data)


@contextmanager
def line_file(path: Path) -> Iterator[LineFile]:
    """As with `replacing`. A caller that catches a failure to write keeps the lines before it."""
    with replacing(path) as draft, FileIO(draft, "w") as file:
        yield LineFile(file, path)


def no_room(path: Path, cause: str | None) -> PoseError:
    return PoseError(f"Cannot write {path}: {cause}. Free some space, or choose another place.")
