"""Recorded motion, whatever holds it. A new kind of take is one entry in `READERS`."""

from collections.abc import Callable, Iterator
from pathlib import Path

from avatar_retarget.motion_files.bvh_reader import read_bvh
from pose_core.errors import PoseError
from pose_core.pose import Poses
from pose_core.rig import Rig
from pose_ros.bags.paths import SUFFIXES, is_bag


def _read_bag(path: Path, start: float) -> Iterator[Poses]:
    from pose_ros.bags.takes import read_poses

    return read_poses(path, start)


READERS: dict[str, Callable[[Path, float], Iterator[Poses]]] = {
    ".bvh": lambda path, _: read_bvh(path).poses(),
    **dict.fromkeys(SUFFIXES, _read_bag),
}


def read_take(path: Path, start: float = 0.0) -> Iterator[Poses]:
    """The people at each moment, as the fit gives them. A file that is no take is refused at once.

    The moments between the first and `start` seconds after it may be left out.
    """
    if not path.exists():
        raise PoseError(f"There is no take {path}. Check the path.")
    if is_bag(path):  # also a folder
        return _read_bag(path, start)
    if path.suffix.lower() not in READERS:
        raise PoseError(
            f"{path} is no take. Give a bag's folder, or a file that ends in {' or '.join(READERS)}."
        )
    return READERS[path.suffix.lower()](path, start)


def read_take_rig(path: Path) -> Rig | None:
    """The cameras that filmed a take, if it is a bag that has them."""
    from pose_ros.bags.reader import Bag
    from pose_ros.bags.rigs import take_rig

    return take_rig(Bag(path)) if is_bag(path) else None
