"""A video's landmarks, found once and cached, and takes that are fitted to them in this process."""

import runpy
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.harness import TOOLS, cached_landmarks, scratch
from bench.inputs.clips import name_of
from bench.inputs.shoots import write_truth
from pose_capture.sources import SourceSettings, open_source
from pose_core.arrays import Floats
from pose_core.landmarks import Landmarks
from pose_core.person import keypoints
from pose_core.pose import Poses
from pose_core.rig import read_rig
from pose_estimation.clips import fuse_clips
from pose_estimation.fusion import Fusion
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import FusionSettings, LandmarkSettings


def landmarks(video: Path, cameras: int = 1, every_frame: bool = False) -> list[Landmarks]:
    """As `pose track` finds them with so many cameras."""

    def find() -> list[Landmarks]:
        with closing(open_source(str(video), SourceSettings())) as source:
            return list(
                map(make_landmarker(LandmarkSettings(every_frame=every_frame), cameras), source.frames())
            )

    return cached_landmarks(f"landmarks-{cameras}-{every_frame}-{name_of(video)}", find)


@dataclass(frozen=True)
class Take:
    frames: list[Poses]

    @classmethod
    def of(
        cls, clips: Sequence[Sequence[Landmarks]], rig: Path | None = None, smooth: bool = False
    ) -> "Take":
        cameras = read_rig(rig).paired([clip[0].camera for clip in clips]) if rig else None
        fusion = Fusion(FusionSettings(), cameras)
        views = sorted((view for clip in clips for view in clip), key=lambda view: view.stamp)
        return cls(list(fuse_clips(fusion, views, smooth)))

    @property
    def tracked(self) -> list[Poses]:
        return [poses for poses in self.frames if poses.people]

    @property
    def joints(self) -> Floats:
        """(tracked frames, 33, 3) of the first person."""
        return np.array([keypoints(poses.people[0])[0] for poses in self.tracked])

    def score(self, reference: Path, align: str = "none") -> dict[str, float]:
        with scratch() as folder:
            write_truth(
                folder / "take.csv", [p.stamp for p in self.tracked], [p.people[0] for p in self.tracked]
            )
            return score(folder / "take.csv", reference, align)


def score(take: Path, reference: Path, align: str) -> dict[str, float]:
    """The scorer's figures for a joint CSV."""
    return runpy.run_path(str(TOOLS / "score.py"))["score"](take, reference, align)
