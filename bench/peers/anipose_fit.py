"""aniposelib's `triangulate_optim`, on just the twelve scored joints. Runs in `.venv-peers`: SIDE JOB..."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from aniposelib.cameras import CameraGroup

from bench.peers.fitting import LIMB_JOINTS, Clips, Fit, as_array, serve

SETTINGS: dict[str, Any] = {
    "constraints": [(0, 2), (2, 4), (1, 3), (3, 5), (6, 8), (8, 10), (7, 9), (9, 11), (6, 7)],
    "constraints_weak": [(0, 1), (0, 6), (1, 7)],
    "scale_smooth": 4,
    "scale_length": 10,
    "n_deriv_smooth": 1,
    "reproj_error_threshold": 0.5,
}
"""Limbs keep their lengths. The numbers are the best found on pose2sim-single's six pairs."""


def prepare(job: Path, clips: Clips) -> Fit:
    group = CameraGroup.load(job / "rig.toml").subset_cameras_names([clip[0].camera for clip in clips])
    points = as_array(clips)[:, :, LIMB_JOINTS]
    pixels = np.where(points[..., 2:] > 0, points[..., :2], np.nan)
    return lambda: group.triangulate_optim(pixels, scores=points[..., 2], **SETTINGS)


if __name__ == "__main__":
    serve(prepare, sys.argv[1], sys.argv[2:])
