"""A recording as a motion, read from its angle files as it plays."""

from dataclasses import replace
from pathlib import Path

from hand_studio.recording import formats, names
from hand_studio.space import rest_pose
from pose_core.errors import PoseError
from pose_core.hand_pose import HandPose


class Replay:
    def __init__(self, path: Path) -> None:
        """`path` is the recording's base, or any of its files."""
        self.base = names.base_of(path)
        found = sorted(file for file in names.existing(self.base) if file.suffix == ".ang")
        if not found:
            raise PoseError(
                f"{path} is no animation (.toml), and no recording with .ang files. Check the path."
            )
        camera = found[0].suffixes[-3]
        self._files = [file for file in found if file.suffixes[-3] == camera]
        self.hand, start, _ = formats.read_angles(self._files[0])
        self.duration = max(formats.read_angles(self._files[-1])[1] - start, 0)

    def pose_at(self, time: float) -> HandPose:
        """Returns the pose of the nearest frame."""
        fraction = min(max(time / (self.duration or 1), 0), 1)
        values = formats.read_angles(self._files[round(fraction * (len(self._files) - 1))])[2]
        return replace(rest_pose(self.hand), values=values)
