"""Limits for an avatar from an unknown source: only files in its own folder, and bounded sizes."""

import posixpath
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

from pose_core.errors import PoseError

LIMITS = {
    "bytes": 256_000_000,
    "unpacked bytes": 256_000_000,
    "JSON values": 2_000_000,
    "levels of JSON": 64,
    "nodes": 5_000,
    "levels of nodes": 128,
    "mesh parts": 2_000,
    "vertices": 500_000,
    "triangles": 1_000_000,
    "numbers": 50_000_000,
    "texture pixels": 2**28,
    "morph targets": 4_000,
    "morph target numbers": 200_000_000,
    "morphed vertices": 10_000_000,
    "expression binds": 5_000,
    "spring bones": 2_000,
    "colliders": 500,
    "collider groups of springs": 100_000,
}
_SUFFIXES = (".bin", ".glbin", ".glbuf", ".png", ".jpg", ".jpeg", ".webp", ".ktx2", ".dds", ".avif")


class ResourceLimits:
    def __init__(self, avatar: Path) -> None:
        self._avatar = avatar
        self._spent = Counter[str]()

    def spend(self, amount: int, what: str) -> None:
        """Counts `amount` against a limit. Call it before the work, since a small file can ask for much."""
        if not isinstance(amount, int) or amount < 0:
            raise ValueError(f"it has {amount!r:.20} {what}")
        self._spent[what] += amount
        if self._spent[what] > LIMITS[what]:
            raise PoseError(
                f"{self._avatar} has more than the {LIMITS[what]:,} {what} that an avatar may have. "
                "Simplify it, in Blender for example."
            )

    def read(self, file: Path) -> bytes:
        self.spend(file.stat().st_size, "bytes")
        return file.read_bytes()

    def linked(self, uri: str) -> Path:
        """The buffer or image that the avatar names. No other kind of file may end up in an export."""
        file = self.beside(unquote(uri))
        if file is None or file.suffix.lower() not in _SUFFIXES:
            raise PoseError(
                f"{self._avatar} needs {uri[:100]!r}, which is not in its folder, or is no .bin or picture. "
                "Put it there, or export the avatar as one GLB."
            )
        return file

    def beside(self, name: str) -> Path | None:
        """The plain file of that name in or under the avatar's folder, wherever links lead."""
        name = posixpath.normpath(name.replace("\\", "/"))
        # The text is judged first: on Windows, merely looking at //host/share reaches the network.
        if name.split("/")[0] in ("", "..") or ":" in name or "\0" in name:
            return None
        folder = self._avatar.parent.resolve()
        file = (folder / name).resolve()
        return file if file.is_relative_to(folder) and file.is_file() else None
