"""BVH, GLB and TRC (docs/motion-files.md). Each gathers the take, and is written when the run ends."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from avatar_retarget.motion_files.bvh_writer import write_bvh
from avatar_retarget.motion_files.glb_writer import write_glb
from avatar_retarget.motion_files.recording import Recording
from avatar_retarget.motion_files.trc_writer import markers, write_trc
from avatar_retarget.retargeter import Retargeter
from pose_app.options import Options
from pose_app.outputs.chosen_avatar import chosen_avatar
from pose_app.outputs.output import Output
from pose_core.io.files import replacing
from pose_core.pose import Pose, Poses

T = TypeVar("T")


class Gatherer(Output, Generic[T]):
    def __init__(self, keep: Callable[[Poses], dict[int, T]]) -> None:
        """`keep` gives what the format needs of each person."""
        self.take, self._keep = Recording[T](), keep

    def write(self, bodies: Poses) -> None:
        self.take.add(bodies.stamp, self._keep(bodies))


def _poses(moment: Poses) -> dict[int, Pose]:
    """Copies, without the matrices that other outputs leave cached on a pose."""
    return {pose.person: replace(pose) for pose in moment.people}


@contextmanager
def _bvh(path: Path, _: Options) -> Iterator[Output]:
    with replacing(path) as draft:
        yield (output := Gatherer(_poses))
        output.take.save_each(path, draft, write_bvh)


@contextmanager
def _glb(path: Path, options: Options) -> Iterator[Output]:
    avatar = chosen_avatar(options)
    retarget = Retargeter(avatar.rest, avatar.bulk)
    with replacing(path) as draft:
        yield (output := Gatherer(lambda bodies: _poses(retarget(bodies))))
        write_glb(draft, avatar, output.take)


@contextmanager
def _trc(path: Path, _: Options) -> Iterator[Output]:
    with replacing(path) as draft:
        yield (output := Gatherer(markers))
        output.take.save_each(path, draft, partial(write_trc, name=path.name))


def motion_file(path: Path, options: Options) -> AbstractContextManager[Output]:
    return {".bvh": _bvh, ".glb": _glb, ".trc": _trc}[path.suffix.lower()](path, options)
