"""Which files a run may replace, and which name an output gets when it may not.

A live take cannot be made again. It never replaces a file, and no run replaces it. A run on files may
replace only what an earlier run on files wrote, unchanged. Such outputs are known by their SHA-256, in a list
in the user's cache. A mark inside the file would not do: CSV and BVH have no place for one, and it would
survive a user's edits. If the list is lost, nothing is replaced.
"""

import hashlib
import logging
import os
import re
import stat
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import count
from pathlib import Path

from pose_core.errors import PoseError
from pose_core.io.files import cannot_write, draft_for, refuse_folder, sync

SYNC_PERIOD = 0.4
"""Seconds between two syncs of a live take. With the time to write, a power cut costs under a second."""

log = logging.getLogger(__name__)


class OutputFile:
    """A file that a run writes. `path` changes to the next free name if that one cannot be used."""

    def __init__(self, path: Path, live: bool = False, beside: Path | None = None) -> None:
        """`beside` is the named output that this file belongs to, if the user did not name this one."""
        self.path, self.live, self._beside = path, live, beside
        self.further: list[Path] = []
        """The files that were written beside it, for further people."""

    def writing(self) -> AbstractContextManager[Path]:
        """Yields the path to write to, during the run. If the block raises `PoseError`, nothing is kept.

        A live take grows under its own name, so that a kill leaves it there.
        """
        if self.live:
            return self._growing()
        if not self._beside:
            check_replaceable(self.path)
        return self.drafting()

    @contextmanager
    def drafting(self) -> Iterator[Path]:
        """Yields a draft that becomes the file if the block succeeds."""
        is_followed = os.path.islink(self.path) and self._may_replace(self.path)  # noqa: PTH114
        with draft_for(self.path.resolve() if is_followed else self.path) as draft:
            try:
                yield draft
                sync(draft)
                self._claim_name(self._may_replace)  # another program may have written there meanwhile
                draft.replace(self.path.resolve())
            except OSError as error:
                raise cannot_write(self.path, error.strerror) from None
        self._finish()

    def for_person(self, person: int) -> "OutputFile":
        """The file for a further person, as in take.person3.bvh."""
        return OutputFile(self.path.with_stem(f"{self.path.stem}.person{person}"), self.live, self.path)

    def remove_stale_people(self) -> None:
        """Removes the further people's files of the output that this one has replaced."""
        for path in set(person_files(self.path)) - set(self.further):
            if is_replaceable(path, self.path):
                path.unlink()
                log.info("Removed %s, which belonged to the earlier %s.", path, self.path)
            else:
                log.warning("%s is left as it was. It is no part of the new %s.", path, self.path)

    @contextmanager
    def _growing(self) -> Iterator[Path]:
        try:
            self._claim_name(lambda _: False)
        except OSError as error:
            raise cannot_write(self.path, error.strerror) from None
        try:
            with periodically(lambda: sync(self.path)):
                yield self.path
        except BaseException as error:
            if isinstance(error, PoseError) or not self.path.stat().st_size:
                self.path.unlink()
            raise
        self._finish()

    def _finish(self) -> None:
        sync(self.path.resolve())
        with suppress(OSError):
            _history().parent.mkdir(parents=True, exist_ok=True)
            with _history().open("ab") as history:
                digest = _digest(self.path)
                history.write(_live_entry(digest, self.path) if self.live else _entry(digest, self._beside))

    def _may_replace(self, path: Path) -> bool:
        return (
            not self.live and bool(self._beside or path == self.path) and is_replaceable(path, self._beside)
        )

    def _claim_name(self, may_replace: Callable[[Path], bool]) -> None:
        """Creating a file exclusively is atomic, so two runs at once never get the same name."""
        for path in numbered(self.path):
            with suppress(FileExistsError):
                if not may_replace(path):
                    path.touch(exist_ok=False)
                self.path = announced(self.path, path)
                return


def is_replaceable(path: Path, beside: Path | None = None) -> bool:
    """Whether a run on files may write there. A file `beside` an output must have been written beside it."""
    try:
        if path.is_symlink() and (beside or not path.exists()):  # a link to nowhere loses nothing
            return not (beside or Path(os.path.realpath(path)).is_symlink())
        status = path.stat()
        if not (path.is_file() and status.st_mode & stat.S_IWUSR):
            return False
        if not status.st_size:
            return not beside
        history = _history().read_bytes()
        if b"\n%d " % status.st_size not in history:  # so gigabytes of footage are refused unread
            return False
        digest = _digest(path)
        return _entry(digest, beside) in history and _live_entry(digest, path) not in history
    except OSError:
        return False


def check_replaceable(path: Path) -> None:
    refuse_folder(path)
    if os.path.lexists(path) and not is_replaceable(path):
        raise PoseError(
            f"{path} exists, and would be overwritten. POSE replaces only its own unchanged output from "
            "files: never footage, a live take or another program's file. Give the output another name, "
            "or move that file away."
        )


def check_rig_output(path: Path) -> None:
    """Any tool's rig may be there, since `write_rig` keeps the earlier rig under a numbered name."""
    with suppress(OSError):
        if path.is_file() and re.search(rb"(?m)^\s*matrix\s*=", path.read_bytes()):
            return
    check_replaceable(path)


def numbered(path: Path) -> Iterator[Path]:
    """take.csv, take-2.csv, take-3.csv, and so on."""
    yield path
    for number in count(2):
        yield path.with_stem(f"{path.stem}-{number}")


def free_names(paths: Sequence[Path]) -> list[Path]:
    """Unused names for a live take's files. Those that differ only in their suffix get the same number."""
    chosen: dict[Path, Path] = {}
    for path in paths:
        if path not in chosen:
            group = [other for other in paths if other.with_suffix("") == path.with_suffix("")]
            others = {*paths, *chosen.values()} - {*group}
            tries = zip(*map(numbered, group), strict=True)
            names = next(names for names in tries if others.isdisjoint(names) and all(map(_is_free, names)))
            chosen |= zip(group, names, strict=True)
    return [chosen[path] for path in paths]


def announced(wanted: Path, used: Path) -> Path:
    """Returns `used`, and tells the user if that is not the name that they gave."""
    if used != wanted:
        log.warning("%s is taken by an earlier recording or file, so this one goes to %s.", wanted, used)
    return used


def journal_of(path: Path) -> Path:
    """The bag that holds a live take until `path`, which is written in one piece at the end, is safe."""
    return path.with_name(f"{path.name}.mcap")


def is_person_file(path: Path, output: Path) -> bool:
    """Whether `path` has the name of a further person's file beside `output`."""
    pattern = rf"{re.escape(output.stem)}\.person\d+(-\d+)?{re.escape(output.suffix)}"
    return bool(re.fullmatch(pattern, path.name)) and path.parent.resolve() == output.parent.resolve()


def person_files(output: Path) -> list[Path]:
    return [path for path in output.parent.glob("*.person*") if is_person_file(path, output)]


@contextmanager
def periodically(action: Callable[[], object]) -> Iterator[None]:
    """Calls `action` every `SYNC_PERIOD` on another thread, so that a slow disk does not delay the poses."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(SYNC_PERIOD):
            action()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def _is_free(path: Path) -> bool:
    return not any(map(os.path.lexists, (path, journal_of(path), *person_files(path))))


def _history() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("pose") / "outputs.txt"


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return f"{path.stat().st_size} {hashlib.file_digest(file, 'sha256').hexdigest()}"


def _entry(digest: str, beside: Path | None) -> bytes:
    """The history's line for a replaceable file, with the name of the output that it belongs to."""
    return os.fsencode(f"\n{digest} {beside.name + '/' if beside else ''}")


def _live_entry(digest: str, path: Path) -> bytes:
    """The line that protects a live take, even after `pose play` has made the same bytes from its bag."""
    return os.fsencode(f"\nlive {digest} {path.name}/")
