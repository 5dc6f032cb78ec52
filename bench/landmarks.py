"""Learns from renders where the pose network puts its landmarks on the body, and how it misjudges depth."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from bench.harness import DATA, Rows, cached_landmarks, need, print_table
from bench.inputs.shoots import Shoot
from pose_core.arrays import Floats
from pose_core.cameras.camera import Camera
from pose_core.geometry.vectors import unit
from pose_core.humanoid import LIMBS, SIDES, parent_indices
from pose_core.landmarks import Sighting
from pose_core.pose import Pose
from pose_estimation.detection import depth_bias
from pose_estimation.detection.keypoint_models.mediapipe import MODEL
from pose_estimation.detection.mediapipe.body import BodyNetwork
from pose_estimation.detection.region import Region
from pose_estimation.fit.model import LANDMARKS, OTHER_SIDE, POINTS, points
from pose_estimation.fit.view import View

SEEDS = range(1000, 1084)
"""No shoot that is scored has one of these."""
JOINTS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
BONES = dict(zip(JOINTS, (*LIMBS["arm"], *LIMBS["leg"]), strict=True))
"""The bone that starts at each joint."""
NEXT = {"shoulder": "elbow", "elbow": "wrist", "hip": "knee", "knee": "ankle"}
SURE = 0.8


@dataclass(frozen=True)
class Sample:
    view: View
    truth: Pose

    @property
    def joints(self) -> Floats:
        """(12, 3) the true ones, in the order of `points(*BONES)`."""
        return np.array([self.truth.position(side + bone) for bone in BONES.values() for side in SIDES])


def read(seed: int) -> list[tuple[Camera, Pose, Sighting]]:
    """Four seconds from two cameras on any side, each picture read where the network itself would look."""
    shoot, network, times = (
        Shoot.seeded(seed, 4, anywhere=True),
        BodyNetwork("full"),
        [i / 8 for i in range(32)],
    )
    readings = []
    for index, camera in enumerate(shoot.cameras):
        for frame in shoot.film(index, times, exposures=1):
            pose = shoot.truth(frame.stamp)
            pixels = camera.project(pose.world_from_bone[:, :3, 3])
            hips, neck = (
                pixels[[pose.bones.index(side + bone) for side in SIDES]].mean(0)
                for bone in ("UpperLeg", "UpperArm")
            )
            rough = Region(hips, unit(neck - hips) * 1.12 * np.linalg.norm(pixels - hips, axis=1).max())
            reading = network(frame.picture, network(frame.picture, rough).region)
            readings.append((camera, pose, reading.sighting(0)))
    return readings


def robust_fit(rows: Floats, values: Floats, weights: Floats, usual: float, ridge: float = 0.0) -> Floats:
    """Least squares for rows (n, m, unknowns) and values (n, m), in which misses past `usual` count less."""
    shares = weights
    for _ in range(6):
        weighted = rows * (shares / shares.sum())[:, None, None]
        normal = np.einsum("nmi,nmj->ij", weighted, rows) + ridge * np.eye(rows.shape[2])
        solution = np.linalg.solve(normal, np.einsum("nmi,nm->i", weighted, values))
        shares = weights / np.hypot(1, np.linalg.norm(rows @ solution - values, axis=1) / usual)
    return solution


def offsets(samples: list[Sample]) -> Rows:
    for joint, bone in BONES.items():
        rows, values = [], []
        for view, truth in ((sample.view, sample.truth) for sample in samples):
            for point, side, outwards in zip(points(joint), SIDES, (1, -1), strict=True):
                if view.confidence[point] > SURE:
                    ideal = view.lens.undistort(view.sighting.pixels[LANDMARKS[[point]]])[0]
                    ray = unit(view.lens.rotation @ [*ideal, 1])
                    across, place = np.eye(3) - np.outer(ray, ray), truth.position(side + bone)
                    parent = parent_indices(truth.bones)[truth.bones.index(side + bone)]
                    axes = truth.world_from_bone[parent, :3, :3] * (1, outwards, 1)
                    along = truth.position(side + BONES[NEXT.get(joint, joint)]) - place
                    rows.append(across @ np.column_stack([axes, along]))
                    values.append(across @ (view.origin - place))
        learned = robust_fit(np.array(rows), np.array(values), np.ones(len(rows)), usual=0.03, ridge=1e-9)
        misses = (np.linalg.norm(np.array(rows) @ x - values, axis=1) for x in (0 * learned, learned))
        used = (*MODEL.offsets.get(joint, (0, 0, 0)), MODEL.shifts[joint][1] if joint in MODEL.shifts else 0)
        yield joint, _numbers(learned, 3), used, *(1000 * np.median(each) for each in misses)


def depth_biases(samples: list[Sample]) -> Rows:
    ends = depth_bias.SEGMENTS[:, LANDMARKS[points(*BONES)]]
    cues = np.array([depth_bias.cues(sample.view.sighting.metric)[1] for sample in samples])
    errors = np.array([unit(ends @ sample.joints) @ sample.view.axes[2] for sample in samples]) - cues[..., 0]
    sure = np.array(
        [np.where(depth_bias.SEGMENTS[:, LANDMARKS], s.view.confidence, 1).min(1) ** 2 for s in samples]
    )
    for kind, used in (MODEL.depth_biases or {}).items():
        own = np.array(depth_bias.KINDS) == kind
        rows, values, weights = (
            cues[:, own].reshape(-1, 1, 4),
            errors[:, own].reshape(-1, 1),
            sure[:, own].ravel(),
        )
        learned = robust_fit(rows, values, weights, usual=0.14, ridge=3e-3)
        before, after = (
            np.average(np.abs(rows @ b - values)[:, 0], weights=weights) for b in (0 * learned, learned)
        )
        yield kind, _numbers(learned, 2), used, f"{before:.3f}", f"{after:.3f}"


def _numbers(values: Floats, decimals: int) -> tuple[float, ...]:
    return tuple((values.round(decimals) + 0).tolist())


def _has_its_sides(sample: Sample) -> bool:
    positions = np.zeros((len(POINTS), 3))
    positions[limbs := points(*BONES)] = sample.joints
    kept, exchanged = sample.view.misses(np.array([positions, positions[OTHER_SIDE]]))[:, limbs].sum(1)
    return bool(kept < exchanged)


def main() -> None:
    need(DATA)
    readings = [
        reading for seed in SEEDS for reading in cached_landmarks(f"landmarks-{seed}", partial(read, seed))
    ]
    samples = [Sample(View.of(sighting, camera, 0.0), pose) for camera, pose, sighting in readings]
    samples = list(filter(_has_its_sides, samples))
    print_table(
        f"Each landmark from its joint (forward, outward, up, share of the bone), in {len(samples)} pictures",
        ["joint", "learned", "in use", "median miss, mm", "with the offset"],
        offsets(samples),
    )
    print_table(
        "What each segment's slope in depth lacks",
        ["segment", "learned", "in use", "mean error", "corrected"],
        depth_biases(samples),
    )


if __name__ == "__main__":
    main()
