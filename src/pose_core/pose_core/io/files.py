"""Paths as users name them, and the low-level ways to write a file without leaving half of it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path

from pose_core.errors import PoseError


def as_path(name: object) -> Path:
    """Expands a leading ~ to the user's home."""
    return Path(os.path.expanduser(str(name)))  # noqa: PTH111  # Path's own raises on "~draft.csv"


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112  # Path's own raises on a name that is too long


def refuse_folder(path: Path) -> None:
    if is_folder(path):
        raise PoseError(f"{path} is a folder; name a file to write.")


def cannot_write(path: Path, cause: str | None) -> PoseError:
    return PoseError(
        f"Cannot write {path}: {cause}. Choose a folder that exists, is yours and has free space."
    )


@contextmanager
def draft_for(path: Path) -> Iterator[Path]:
    """Yields an empty hidden file beside `path`, with the same suffix, and removes it afterwards."""
    refuse_folder(path)
    draft = path.with_name(f".{path.stem[:40]}.{os.urandom(4).hex()}.part{path.suffix}")
    try:
        draft.touch()
    except OSError as error:
        raise cannot_write(path, error.strerror) from None
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Atomic write: yields a draft that replaces `path`, whatever that holds, if the block succeeds.

    For a file that a user named as an output, use `OutputFile`, which protects what is already there.
    """
    target = path.resolve()
    with draft_for(target) as draft:
        yield draft
        draft.replace(target)


def sync(path: Path) -> None:
    """Waits until a file and its name are on the disk, so that they survive a power cut."""
    for name, mode in ((path, os.O_WRONLY), (path.parent, os.O_RDONLY)):
        with suppress(OSError):  # Windows cannot open a folder, and some file systems cannot sync
            descriptor = os.open(name, mode)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


class LineFile(FileIO):
    """A text file that takes each write whole or not at all, so that a full disk leaves no half line."""

    def __init__(self, draft: Path, path: Path) -> None:
        """Writes to `draft`. Errors name `path`."""
        super().__init__(draft, "w")
        self._path = path

    def append(self, lines: str) -> None:
        size, left = self.tell(), lines.encode()
        try:
            while left:
                left = left[self.write(left) :]
        except OSError as error:
            self.truncate(self.seek(size))
            raise cannot_write(self._path, error.strerror) from None


def spreadsheet_text(text: str) -> str:
    """A user's text for a cell of a table, such that a spreadsheet never runs it as a formula.

    As OWASP advises against CSV injection, an apostrophe goes before each place where a formula could start.
    Some spreadsheets also start a new cell after a semicolon or a tab.
    """
    return re.sub(r"(^|[;\t\r\n])(?=\s*[-=+@])", r"\1'", text)
