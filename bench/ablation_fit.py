"""What each term and heuristic of the fit gains: it is switched off in turn, on real and rendered clips.

`python -m bench.ablation_fit WORD...` runs only those whose names hold one of the words.
"""

import math
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from statistics import mean
from typing import Any
from unittest.mock import patch

import numpy as np

from bench.harness import DATA, STUDIO, Rows, need, print_table, studio_videos
from bench.inputs import one_camera
from bench.inputs.detections import Take, landmarks
from bench.one_camera import OPENCAP, wander
from bench.shortcuts import filmed
from pose_estimation.detection.keypoint_models import keypoint_models
from pose_estimation.fit import (
    kalman_filter,
    left_right,
    limb_reinitializer,
    limb_visibility,
    person,
)
from pose_estimation.fit.model import SKELETON, SPREAD
from pose_estimation.fit.residuals import contacts, directions, frame, prior, rays

SEEDS = range(105, 112)
"""Of the two-camera renders that may be tuned to: one for each motion."""


def _without(**fields: Any) -> Any:
    return patch.dict(keypoint_models(), mediapipe=replace(keypoint_models()["mediapipe"], **fields))


def _held(name: str) -> Any:
    return patch.object(limb_visibility, "SPREAD", np.where(np.array(SKELETON.names) == name, 1e-3, SPREAD))


OFF: dict[str, Any] = {
    "prior: depths": patch.object(prior, "DEPTH", 0.01),
    "prior: directions across the image": patch.object(prior, "LATERAL", 0.0),
    "prior: gravity": patch.object(prior, "GRAVITY", 0.0),
    "prior: travel": patch.object(contacts, "TRAVEL_MEMORY", math.inf),
    "prior: its lean as a coordinate": _held("camera_lean"),
    "prior: robust loss": patch.object(directions, "OUTLIER", 1e3),
    "rays: robust loss": patch.object(rays, "OUTLIER", 1e3),
    "the network's slopes of the hands": patch.object(person, "HAND_SLOPE_NOISE", np.full(2, 1e3)),
    "keypoints: offsets": _without(offsets={}),
    "keypoints: shifts": _without(shifts={}),
    "keypoints: depth biases": _without(depth_biases={}),
    "contacts: on the floor": patch.object(contacts, "FLOOR_NOISE", 1e3),
    "contacts: no sinking": patch.object(contacts, "SINKING", 1e3),
    "contacts: staying put": patch.object(contacts, "CREEP", 1e3),
    "contacts: release by the rays": patch.object(contacts, "RELEASE", math.inf),
    "contacts: steps": patch.object(contacts, "KNOWN_AFTER", math.inf),
    "camera: focal length": _held("camera_zoom"),
    "bones add up to the height": patch.object(frame, "_KNOWN_HEIGHT", 0.0),
    "left and right tried both ways": patch.object(left_right, "CLEARLY", 0.0),
    "a contradicted fit starts again": patch.object(left_right, "PATIENCE", math.inf),
    "long agreement earns patience": patch.object(left_right, "CREDIT", 0.0),
    "stuck limbs are posed afresh": patch.object(limb_reinitializer, "STUCK_FOR", math.inf),
    "unseen limbs are damped": patch.object(limb_visibility, "_DAMPING", 0.0),
    "more process noise at speed": patch.object(kalman_filter, "LIVELY", math.inf),
    "walks coast": patch.object(person, "COASTING", 0.25),
}


def figures() -> Iterator[float]:
    """The mean error of each set in millimetres, and last the squat's wander in centimetres."""
    reference = STUDIO / "reference.csv"
    studio = [landmarks(video, 2) for video in studio_videos("1234")]
    yield mean(
        Take.of(pair, STUDIO / "rig.toml").score(reference)["error_mm"] for pair in combinations(studio, 2)
    )
    yield mean(
        Take.of([landmarks(v, 2) for v in sorted(f.glob("*.mp4"))], f / "rig.toml").score(f / "truth.csv")[
            "error_mm"
        ]
        for f in map(filmed, SEEDS)
    )
    markers = {folder: Take.of([landmarks(folder / "video.mp4")]) for folder in OPENCAP}
    for align in ("root", "clip"):
        yield mean(
            take.score(folder / "reference.csv", align)["error_mm"] for folder, take in markers.items()
        )
    floor = [one_camera.floor_work(path, 0) for path in one_camera.FLOOR_WORK]
    for folders in (floor, [one_camera.walk(move, 1) for move in one_camera.CAMERA_MOVES[1:]]):
        yield mean(
            Take.of([landmarks(f / "video.mp4")]).score(f / "truth.csv", "clip")["error_mm"] for f in folders
        )
    yield wander(markers[OPENCAP[0]].joints)


def rows() -> Rows:
    base = list(figures())
    yield "nothing", *base
    for name, switch in OFF.items():
        if any(word in name for word in sys.argv[1:] or [""]):
            with switch:
                yield name, *(f"{off - on:+.1f}" for off, on in zip(figures(), base, strict=True))


def main() -> None:
    need(DATA)
    sets = "pose2sim pairs", "rendered pairs", "opencap, root", "opencap, clip", "floor work", "walks"
    header = ["switched off", *sets, "squat's ankles, cm"]
    print_table("The error in mm with everything on, and its change without each", header, rows())


if __name__ == "__main__":
    main()
