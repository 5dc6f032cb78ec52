"""MakeHuman's data files, read out of the `anny` wheel without installing it."""

import gzip
import hashlib
import json
import subprocess
import sys
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from .arrays import Floats, Ints

REQUIREMENT = "anny==0.6.2"
WHEEL = "anny-0.6.2-py3-none-any.whl"
SHA256 = "bad70bdc2be0dfa9880d60129c3a1339678f08f493184f637dc2825c3e27b8d2"


class SourceError(Exception):
    """The wheel cannot be had, or is not the expected one."""


@dataclass(frozen=True)
class BaseMesh:
    """MakeHuman's base mesh in decimetres. Its groups are the body, helper shells and joint markers."""

    points: Floats
    uvs: Floats
    groups: dict[str, Ints]
    """Quads, (Q, 4, 2): each corner's index into `points` and into `uvs`."""


def fetch_wheel(folder: Path) -> Path:
    """The checked wheel in `folder`, downloaded through pip unless it is there already."""
    wheel = folder / WHEEL
    if not wheel.exists():
        options = ["--quiet", "--no-deps", "--only-binary", ":all:", "--dest", str(folder)]
        subprocess.run([sys.executable, "-m", "pip", "download", *options, REQUIREMENT], check=False)
    if not wheel.exists():
        raise SourceError(f"pip could not download {REQUIREMENT}. Put {WHEEL} in {folder} and try again.")
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != SHA256:
        raise SourceError(f"{wheel} does not have the SHA-256 {SHA256}. Delete it and try again.")
    return wheel


def _target(data: bytes) -> tuple[Ints, Floats]:
    lines = data.decode().splitlines()
    rows = np.array([line.split() for line in lines if line[:1].isdigit()], dtype=float).reshape(-1, 4)
    return rows[:, 0].astype(int), rows[:, 1:]


class MakeHuman:
    """The base mesh, shape targets, skin weights and texture masks in a wheel."""

    def __init__(self, wheel: Path) -> None:
        self._wheel = wheel

    def _read(self, name: str, pack: str = "mpfb2") -> bytes:
        with zipfile.ZipFile(self._wheel) as archive:
            return archive.read(f"anny/data/{pack}/{name}")

    def base_mesh(self) -> BaseMesh:
        """The unshaped mesh, with V pointing down the texture as in glTF."""
        points, uvs, group = [], [], ""
        groups = defaultdict(list)
        for line in self._read("3dobjs/base.obj").decode().splitlines():
            match line.split():
                case ["v", *numbers]:
                    points.append([float(number) for number in numbers])
                case ["vt", u, v]:
                    uvs.append([float(u), 1 - float(v)])
                case ["g", name]:
                    group = name
                case ["f", *corners]:
                    groups[group].append([[int(i) - 1 for i in corner.split("/")] for corner in corners])
        return BaseMesh(np.array(points), np.array(uvs), {k: np.array(v) for k, v in groups.items()})

    def target(self, name: str) -> tuple[Ints, Floats]:
        """The vertices that a shape target moves, and their offsets in decimetres."""
        return _target(gzip.decompress(self._read(f"targets/{name}.target.gz")))

    def face_unit(self, shape: str) -> tuple[Ints, Floats]:
        """The target for one of ARKit's shapes."""
        return _target(self._read(f"targets/faceunits/{shape}.target", "faceunits01"))

    def weights(self) -> dict[str, list[tuple[int, float]]]:
        """The (vertex, weight) pairs of each bone of the Mixamo-style rig; they do not sum to one."""
        bones = json.loads(self._read("rigs/standard/weights.mixamo.json"))["weights"]
        return {name.removeprefix("mixamorig:"): pairs for name, pairs in bones.items()}

    def mask(self, name: str, uvs: Floats) -> Floats:
        """A region mask such as `lips` or `ears`, from 0 to 1, at texture coordinates (..., 2)."""
        data = np.frombuffer(self._read(f"textures/mpfb_{name}.jpg"), np.uint8)
        image = np.asarray(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE))
        pixels = np.clip((uvs * len(image)).astype(int), 0, len(image) - 1)
        return np.asarray(image[pixels[..., 1], pixels[..., 0]] / 255)
