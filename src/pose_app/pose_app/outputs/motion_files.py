"""Formats that cannot grow, such as BVH and GLB. The take is gathered, and written when the run ends.

Until then a live take also goes to a bag beside the output, which survives a kill or a full disk.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Generic, TypeVar

from avatar_retarget.motion_files.bvh_writer import write_bvh
from avatar_retarget.motion_files.glb_writer import write_glb
from avatar_retarget.motion_files.recording import Recording
from avatar_retarget.motion_files.trc_writer import markers, write_trc
from avatar_retarget.motion_files.vrma_writer import write_vrma
from avatar_retarget.retargeter import BATCH, Retargeter
from pose_app.options import Options
from pose_app.outputs.chosen_avatar import chosen_avatar
from pose_app.outputs.output import Output
from pose_core.errors import PoseError
from pose_core.io.files import draft_for
from pose_core.io.output_files import OutputFile, journal_of
from pose_core.pose import Pose, Poses

T = TypeVar("T")

log = logging.getLogger(__name__)


class MotionFile(Output, Generic[T]):
    def __init__(self, extract: Callable[[Poses], dict[int, T]]) -> None:
        """`extract` gives what the format needs of each person."""
        self.take, self._extract = Recording[T](), extract
        self.journal: Output | None = None

    def write(self, bodies: Poses) -> None:
        self._gather(bodies)
        if self.journal:
            self.journal.write(bodies)

    def finished(self) -> Recording[T]:
        return self.take

    def _gather(self, bodies: Poses) -> None:
        if self.origin is not None and not self.take.times:
            self.take.skipped = bodies.stamp - self.origin
        self.take.add(bodies.stamp, self._extract(bodies))


class AvatarMotionFile(MotionFile[Pose]):
    def __init__(self, retargeter: Retargeter, batch: int) -> None:
        """It gathers the avatar's poses, and retargets `batch` moments at a time."""
        super().__init__(_poses)
        self._retargeter, self._batch = retargeter, batch
        self._waiting: list[Poses] = []

    def finished(self) -> Recording[Pose]:
        self._retarget()
        return self.take

    def _gather(self, bodies: Poses) -> None:
        self._waiting.append(bodies)
        if len(self._waiting) == self._batch:
            self._retarget()

    def _retarget(self) -> None:
        waiting, self._waiting = self._waiting, []
        for avatars in self._retargeter.batch(waiting):
            super()._gather(avatars)


def motion_file(file: OutputFile, options: Options) -> AbstractContextManager[Output]:
    match file.path.suffix.lower():
        case ".bvh":
            return gathering(file, MotionFile(_poses), lambda take: take.save_each(file, write_bvh))
        case ".trc":
            write = partial(write_trc, name=file.path.name)
            return gathering(file, MotionFile(markers), lambda take: take.save_each(file, write))
        case ".c3d":
            from pose_app.biomechanics.c3d_writer import write_c3d  # SciPy is slow to load

            return gathering(file, MotionFile(markers), lambda take: take.save_each(file, write_c3d))
    avatar = chosen_avatar(options)
    # A live run must not stall for a whole batch.
    output = AvatarMotionFile(Retargeter(avatar.rest, avatar.geometry), 1 if file.live else BATCH)

    def save(take: Recording[Pose]) -> None:
        if file.path.suffix.lower() == ".vrma":
            take.save_each(file, partial(write_vrma, avatar=avatar))
        else:
            with file.drafting() as draft:
                write_glb(draft, avatar, take)

    return gathering(file, output, save)


@contextmanager
def gathering(
    file: OutputFile, output: MotionFile[T], save: Callable[[Recording[T]], None]
) -> Iterator[Output]:
    with draft_for(file.path):  # a folder that cannot be written to is refused before the work
        pass
    if not file.live:
        yield output
        save(output.finished())
        return

    from pose_app.outputs.bag import bag_file

    journal, ended = OutputFile(journal_of(file.path), live=True), False
    try:
        with bag_file(journal, images=False) as output.journal:
            yield output
            ended = True
    except PoseError:
        if not ended:  # otherwise the journal lacks only its index, and the output may still fit
            raise
    try:
        save(output.finished())
    except BaseException:
        log.warning("The take is kept. Convert it with `pose play %s -o %s`.", journal.path, file.path)
        raise
    with suppress(OSError):
        journal.path.unlink()


def _poses(poses: Poses) -> dict[int, Pose]:
    """Copies each pose without the matrices that other outputs leave cached on it, to save memory."""
    return {pose.person: replace(pose) for pose in poses.people}
