"""Pose2Sim's triangulation and filtering. Runs in `.venv-peers`: SIDE JOB...

It works only from files to files, so reading its JSON and writing its TRC are part of its time.
"""

import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from Pose2Sim import Pose2Sim, filtering, triangulation  # noqa: F401  # its steps would import these late
from Pose2Sim.common import read_trc

from bench.peers.fitting import Clips, Fit, as_array, serve
from pose_core.arrays import Floats

SETTINGS: dict[str, Any] = {
    "pose": {"pose_model": "BLAZEPOSE"},
    "logging": {"use_custom_logging": True},
    "triangulation": {
        "reproj_error_threshold_triangulation": 15,
        "likelihood_threshold_triangulation": 0.01,
        "interp_if_gap_smaller_than": 100,
        "make_c3d": False,
    },
    "filtering": {"display_figures": False, "save_filt_plots": False, "make_c3d": False},
}
"""Changes to its demo's Config.toml. The thresholds are the best found on pose2sim-single's six pairs."""
MARKERS = [side + part for part in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle") for side in "lr"]


def prepare(job: Path, clips: Clips) -> Fit:
    project = job / "pose2sim"
    (project / "calibration").mkdir(parents=True)
    shutil.copy(job / "rig.toml", project / "calibration")
    shutil.copy(Path(Pose2Sim.__file__).parent / "Demo_SinglePerson" / "Config.toml", project)
    for view, frames in enumerate(as_array(clips)):
        (folder := project / "pose" / f"cam{view:02}_json").mkdir(parents=True)
        for frame, points in enumerate(frames):
            people = [{"pose_keypoints_2d": points.ravel().tolist()}]
            (folder / f"frame_{frame:06}.json").write_text(json.dumps({"people": people}))
    rate = round(1 / (clips[0][1].stamp - clips[0][0].stamp))
    config = SETTINGS | {"project": {"project_dir": str(project), "frame_rate": rate, "frame_range": "all"}}
    os.chdir(project)

    def fit() -> Floats:
        Pose2Sim.triangulation(config)
        Pose2Sim.filtering(config)
        values, frames, _, names, _ = read_trc(next(project.glob("pose-3d/*_filt_*.trc")))
        columns = [[name.lower() for name in names].index(marker) for marker in MARKERS]
        joints = np.full((len(clips[0]), len(MARKERS), 3), np.nan)
        joints[frames] = values.to_numpy().reshape(len(frames), -1, 3)[:, columns][
            ..., [2, 0, 1]
        ]  # from Y up
        return joints

    return fit


if __name__ == "__main__":
    serve(prepare, sys.argv[1], sys.argv[2:])
