"""aniposelib's `triangulate_optim`, on just the twelve scored joints. Runs in `.venv-peers`: SIDE JOB..."""

import sys
from pathlib import Path

import numpy as np
from aniposelib.cameras import CameraGroup

from bench.peers.fitting import LIMB_JOINTS, REAL, Clips, Fit, as_array, serve

LIMBS = {
    "constraints": [(0, 2), (2, 4), (1, 3), (3, 5), (6, 8), (8, 10), (7, 9), (9, 11), (6, 7)],
    "constraints_weak": [(0, 1), (0, 6), (1, 7)],
}
"""Pairs of joints that keep their distance."""
TUNED = {"scale_length": 10, "reproj_error_threshold": 0.5}
"""The best found on pose2sim-single, and used only there: on the rendered take its defaults do better."""


def prepare(job: Path, clips: Clips) -> Fit:
    group = CameraGroup.load(job / "rig.toml").subset_cameras_names([clip[0].camera for clip in clips])
    points = as_array(clips)[:, :, LIMB_JOINTS]
    pixels = np.where(points[..., 2:] > 0, points[..., :2], np.nan)
    settings = LIMBS | (TUNED if job.name.startswith(REAL) else {})
    return lambda: group.triangulate_optim(pixels, scores=points[..., 2], **settings)


if __name__ == "__main__":
    serve(prepare, sys.argv[1], sys.argv[2:])
