"""One camera with and without an aligned depth image, on renders with a stereo sensor's noise and holes."""

from dataclasses import replace
from functools import partial

import numpy as np

from bench.harness import DATA, Rows, cached_landmarks, need, print_table
from bench.inputs.depth_cameras import sensed, true_depths
from bench.inputs.shoots import JOINTS, MOTIONS, RATE, Shoot
from pose_core.arrays import Floats
from pose_core.landmarks import JOINTS as LANDMARKS
from pose_core.landmarks import Landmarks
from pose_core.rig import Rig
from pose_estimation.fusion import Fusion
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import FusionSettings, LandmarkSettings

SEEDS = range(303, 310)
"""One for each motion. Nothing is tuned to them."""
TIMES = (np.arange(3 * RATE) / RATE).tolist()
_CASES = "legs hidden", "no depth"


def film(seed: int) -> tuple[Rig, list[Landmarks], Floats]:
    """The camera, its landmarks with their depths, and the true joints (frames, 12, 3)."""
    shoot, random = Shoot.seeded(seed, TIMES[-1], anywhere=True), np.random.default_rng(seed)
    find = make_landmarker(LandmarkSettings())
    filmed = zip(shoot.film(0, TIMES, exposures=1), true_depths(shoot, 0, TIMES), strict=True)
    views = [find(replace(frame, depth=sensed(depths, random))) for frame, depths in filmed]
    truth = [[pose.position(bone) for bone in JOINTS.values()] for pose in map(shoot.truth, TIMES)]
    return Rig((shoot.cameras[0],)), views, np.array(truth)


def without_depth(view: Landmarks) -> Landmarks:
    return replace(view, people=tuple(replace(each, depths=None) for each in view.people))


def behind_a_table(view: Landmarks) -> Landmarks:
    """The depths of the hips and legs are those of something 0.5 m nearer, which the network overlooks."""
    low = np.arange(len(LANDMARKS)) >= LANDMARKS.index("left_hip")
    people = (
        replace(each, depths=np.where(low, np.median(each.depths) - 0.5, each.depths))
        for each in view.people
        if each.depths is not None
    )
    return replace(view, people=tuple(people))


def errors(rig: Rig, views: list[Landmarks], truth: Floats, calibrated: bool) -> tuple[float, float]:
    """Mean millimetres from the truth: as placed before the camera, and from the middle of the hips."""
    fusion, camera = Fusion(FusionSettings(), rig if calibrated else None), rig.cameras[0]
    if not calibrated:
        fusion.set_lens(replace(camera, world_from_camera=np.eye(4)))
    misses = []
    for view, true in zip(views, truth, strict=True):
        for pose in fusion([view]).people:
            found, own = np.array([pose.position(bone) for bone in JOINTS.values()]), fusion.camera or camera
            misses.append((found - own.position) @ own.rotation - (true - camera.position) @ camera.rotation)
    placed = 1000 * np.array(misses)
    rooted = placed - placed[:, [name.endswith("hip") for name in JOINTS]].mean(1, keepdims=True)
    return float(np.linalg.norm(placed, axis=2).mean()), float(np.linalg.norm(rooted, axis=2).mean())


def rows(seeds: range, calibrated: bool) -> Rows:
    table = []
    for seed in seeds:
        rig, views, truth = cached_landmarks(f"depth-{seed}", partial(film, seed))
        cases = views, list(map(behind_a_table, views)), list(map(without_depth, views))
        table.append(np.transpose([errors(rig, case, truth, calibrated) for case in cases]).ravel())
        yield MOTIONS[seed % len(MOTIONS)], *table[-1].tolist()
    yield "mean", *np.mean(table, 0).tolist()


def main() -> None:
    need(DATA)
    header = ["motion", "in the room, mm", *_CASES, "from the hips, mm", *_CASES]
    print_table("A camera whose place is known", header, rows(SEEDS, calibrated=True))
    print_table("One of which only the lens is known", header, rows(SEEDS, calibrated=False))


if __name__ == "__main__":
    main()
