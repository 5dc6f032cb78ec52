"""The job that POSE and its peers share, each in a process of its own: from landmarks to clean 3D motion.

A job is a folder with rig.toml and landmarks.pickle, which holds each view's list of `Landmarks`.
"""

import json
import pickle
import resource
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from bench.harness import PEAK_UNIT, timed
from pose_core.arrays import Floats
from pose_core.landmarks import JOINTS, Landmarks

LIMB_JOINTS = [*range(11, 17), *range(23, 29)]
"""The scorer's twelve, among `JOINTS`."""
REAL = "pose2sim"
"""The names of the jobs on real footage start so."""

Clips = Sequence[Sequence[Landmarks]]
Fit = Callable[[], Floats]
"""Gives the limb joints (frames, 12, 3), NaN where unknown. Only this call is timed."""


def as_array(clips: Clips) -> Floats:
    """(views, frames, 33, 3) pixels and confidence, which is 0 where a view shows nobody."""
    points = np.zeros((len(clips), len(clips[0]), len(JOINTS), 3))
    for view, frame in np.ndindex(points.shape[:2]):
        for person in clips[view][frame].people[:1]:
            points[view, frame] = np.column_stack([person.pixels, person.confidence])
    return points


def serve(prepare: Callable[[Path, Clips], Fit], side: str, folders: Sequence[str]) -> None:
    """Leaves `side`.npy and `side`.json in each job. The first is part of start-up, as it may compile."""
    startup = 0.0
    for folder in map(Path, folders):
        joints, cpu = timed(prepare(folder, pickle.loads((folder / "landmarks.pickle").read_bytes())))
        startup = startup or time.process_time()
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / PEAK_UNIT
        np.save(folder / f"{side}.npy", joints)
        (folder / f"{side}.json").write_text(json.dumps({"cpu": cpu, "startup": startup, "memory": memory}))
