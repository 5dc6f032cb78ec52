"""POSE's own side of the job, as `pose track` does it: SIDE JOB..., where SIDE may end in --smooth."""

import sys
from functools import partial
from pathlib import Path

import numpy as np

from bench.peers.fitting import LIMB_JOINTS, Clips, Fit, serve
from pose_core.arrays import Floats
from pose_core.person import keypoints
from pose_core.rig import read_rig
from pose_estimation.clips import fuse_clips
from pose_estimation.fusion import Fusion
from pose_estimation.settings import FusionSettings


def prepare(job: Path, clips: Clips, smooth: bool) -> Fit:
    rig, views = read_rig(job / "rig.toml"), [view for views in zip(*clips, strict=True) for view in views]

    def fit() -> Floats:
        joints = np.full((len(clips[0]), len(LIMB_JOINTS), 3), np.nan)
        for frame, poses in enumerate(fuse_clips(Fusion(FusionSettings(), rig), views, smooth)):
            for person in poses.people[:1]:
                joints[frame] = keypoints(person)[0][LIMB_JOINTS]
        return joints

    return fit


if __name__ == "__main__":
    serve(partial(prepare, smooth=sys.argv[1].endswith("--smooth")), sys.argv[1], sys.argv[2:])
