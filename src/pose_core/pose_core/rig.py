"""A rig: calibrated cameras that share one world, and their TOML file (docs/several-cameras.md)."""

import logging
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, count
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.cameras.names import pair_names
from pose_core.cameras.resolution import fitted_to
from pose_core.cameras.rig_table import OPTIONAL_KEYS, camera_tables, read_camera, write_camera
from pose_core.cameras.up_direction import stand_upright
from pose_core.errors import PoseError
from pose_core.io.files import replacing
from pose_core.io.tables import Table
from pose_core.io.text_files import read_toml

FORMAT = 1
MAX_CAMERAS = 32
METRES_PER = {"m": 1.0, "cm": 0.01, "mm": 0.001}
_WORLD_KEYS = ("units", "up", "has_floor")

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Rig:
    cameras: tuple[Camera, ...]
    tags: Mapping[int, Floats] = field(default_factory=dict)
    """Where calibration found each tag: its corners (4, 3) in the world, in metres."""
    has_floor: bool = True
    """Whether z = 0 is the floor. If not, Z is only roughly up."""
    mirrored: tuple[str, ...] = ()
    """Cameras whose images come mirrored. Their `Camera` describes the image flipped back."""
    method: str = ""
    """How it was found, such as "tags", "board" or "people". Empty for another tool's rig."""
    uncertainty: float = 0.0
    """The standard deviation of the least sure camera's rotation, in radians. 0 if it is not known."""
    scale_from: str = ""
    """What gave the size of its world, in words."""

    def __post_init__(self) -> None:
        if not 1 <= len(self.cameras) <= MAX_CAMERAS:
            raise PoseError(f"A rig takes 1 to {MAX_CAMERAS} cameras, not {len(self.cameras)}.")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(camera.name for camera in self.cameras)

    def paired(self, names: Sequence[str]) -> "Rig":
        """Returns the rig of just these videos or streams, in their order and under their names."""
        pairs = pair_names(names, self.names)
        if lacking := [name for name in names if name not in pairs]:
            raise PoseError(
                f"The rig has no camera that is clearly {' or '.join(lacking)}; it has "
                f"{', '.join(self.names)}. Name each video after its camera, or edit the names in the rig."
            )
        cameras = tuple(replace(self.cameras[self.names.index(pairs[name])], name=name) for name in names)
        return replace(self, cameras=cameras, mirrored=tuple(n for n in names if pairs[n] in self.mirrored))

    def updated(self, camera: Camera) -> "Rig":
        """Returns the rig with `camera` in place of the camera that it pairs with, whose name it takes."""
        name = pair_names([camera.name], self.names)[camera.name]
        return replace(
            self, cameras=tuple(replace(camera, name=name) if c.name == name else c for c in self.cameras)
        )

    def camera(self, name: str, size: tuple[int, int]) -> Camera:
        """Returns the named camera, with its intrinsics scaled to images of `size` pixels."""
        return fitted_to(self.paired([name]).cameras[0], size)


def read_rig(path: Path) -> Rig:
    """Reads a rig of POSE, Anipose, Pose2Sim, FreeMoCap or Caliscope. The result is in metres, with Z up."""
    document = Table(str(path), read_toml(path, "rig file"))
    if document.table("metadata").number("pose_format", FORMAT) > FORMAT:
        raise PoseError(f"{path} was written by a newer POSE. Upgrade POSE, or calibrate again.")
    tables = camera_tables(document)
    metadata = _metadata(document, tables.values())
    if len(tables) > MAX_CAMERAS:
        raise PoseError(f"{path} has {len(tables)} cameras; remove some to leave at most {MAX_CAMERAS}.")
    cameras = _in_metres([read_camera(name, table) for name, table in tables.items()], metadata)
    for one, other in combinations(cameras, 2):
        if np.allclose(one.world_from_camera, other.world_from_camera):
            raise PoseError(
                f"{path} puts {one.name} and {other.name} at the same place, so it holds only their lenses. "
                "Give it to `pose calibrate` as --intrinsics to place them."
            )
    has_floor = True
    if not metadata.choice("up", ("z",), ""):
        cameras, has_floor, reason = stand_upright(cameras)
        if reason:
            log.info("The world of %s is turned to have Z up: %s.", path, reason)
    mirrored = tuple(name for name, table in tables.items() if table.flag("mirrored"))
    return Rig(
        cameras,
        _read_tags(metadata.table("tags")),
        metadata.flag("has_floor", has_floor),
        mirrored,
        str(metadata.values.get("method", "")),
        np.radians(metadata.within("uncertainty_deg", 0, 180, "degrees", default=0.0)),
        str(metadata.values.get("scale_from", "")),
    )


def write_rig(rig: Rig, path: Path) -> Path | None:
    """Save the rig. An earlier file is kept as NAME.1.toml, NAME.2.toml, ..., whose path is returned."""
    document: dict[str, Any] = {}
    digits = len(str(len(rig.cameras) - 1))  # Anipose sorts the tables as text
    for index, camera in enumerate(rig.cameras):
        mirrored = {"mirrored": True} if camera.name in rig.mirrored else {}
        document[f"cam_{index:0{digits}}"] = write_camera(camera) | mirrored
    # The other tools take every table but this one for a camera.
    document["metadata"] = {"pose_format": FORMAT, "units": "m", "up": "z", "has_floor": rig.has_floor}
    degrees = round(float(np.degrees(rig.uncertainty)), 3)
    history = {"method": rig.method, "uncertainty_deg": degrees, "scale_from": rig.scale_from}
    document["metadata"] |= {key: value for key, value in history.items() if value}
    if rig.tags:
        document["metadata"]["tags"] = {str(tag): rig.tags[tag].round(6).tolist() for tag in sorted(rig.tags)}
    kept = None
    with replacing(path) as draft:
        draft.write_text(_as_toml(document), encoding="utf-8")
        if path.exists() and path.read_bytes() != draft.read_bytes():
            kept = next(p for n in count(1) if not (p := path.with_stem(f"{path.stem}.{n}")).exists())
            with replacing(kept) as copy:
                shutil.copy2(path, copy)
    return kept


def _as_toml(document: dict[str, Any]) -> str:
    """Writes each array on one line. tomli_w alone would give each number a line of its own."""
    text = re.sub(r",\n *\]", "]", tomli_w.dumps(document))
    return re.sub(r",\n +", ", ", re.sub(r"\[\n +", "[", text))


def _metadata(document: Table, cameras: Iterable[Table]) -> Table:
    """Collects the world's keys from all tables, since users add lines at a file's start or end."""
    document.check_spelling("metadata")
    metadata = document.table("metadata")
    for table in (document, metadata):
        table.check_spelling(*_WORLD_KEYS)
        if astray := [key for key in OPTIONAL_KEYS if key in table.values]:
            raise table.error(astray[0], "among the lines of its own camera")
    values = dict(metadata.values)
    for table in (document, *cameras):
        for key in table.values.keys() & _WORLD_KEYS:
            if values.setdefault(key, table.values[key]) != table.values[key]:
                raise table.error(key, "given once, under [metadata]")
    return replace(metadata, values=values)


def _in_metres(cameras: Sequence[Camera], metadata: Table) -> tuple[Camera, ...]:
    """Scales the positions to metres. Anipose and FreeMoCap use the board's unit, and do not name it."""
    units = metadata.choice("units", METRES_PER, "")
    if not units:
        distances = [np.linalg.norm(a.position - b.position) for a, b in combinations(cameras, 2)]
        span = max(distances, default=np.linalg.norm(cameras[0].position))
        if 40 < span < 1000:
            raise PoseError(
                f"{metadata.where}: the rig is {span:.0f} units across, which could be m, cm or mm. "
                'Say which with a line such as units = "mm" under [metadata].'
            )
        units = "m" if span <= 40 else "mm"
        if units == "mm":
            log.info("The rig is %.0f units across, so it is read as millimetres.", span)
    scale = np.ones((4, 4))
    scale[:3, 3] = METRES_PER[units]
    return tuple(replace(camera, world_from_camera=camera.world_from_camera * scale) for camera in cameras)


def _read_tags(table: Table) -> dict[int, Floats]:
    for key in table.values:
        if not key.isdecimal():
            raise PoseError(
                f"{table.where}: {key} is no tag's id, which is a whole number. Remove that line."
            )
    return {int(key): table.numbers(key, 12).reshape(4, 3) for key in table.values}
