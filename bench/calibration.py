"""How well calibration does on rendered rooms and on real footage.

python -m bench.calibration layouts [--seeds 0 20] [--off-centre PIXELS] [--fine 1]
python -m bench.calibration real [--data ../shared/data]
"""

import argparse
import tempfile
import time
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from bench.inputs.tag_rooms import TAG_SIZE, Scene, scene
from pose_capture.calibration.calibrator import Calibrator
from pose_capture.calibration.settings import CalibrationSettings
from pose_capture.calibration.tags import SQUARE
from pose_core.errors import PoseError
from pose_core.rig import Rig, read_rig, write_rig
from tests.support import calibration_checks as checks

LIMITS = {"known": (2, 0.1), "unknown": (30, 0.5)}
"""Millimetres and degrees, by whether the lenses are given."""


def layouts(seeds: range, off_centre: float, fine: int, cache: Path) -> None:
    results: dict[str, list[tuple[float, ...]]] = {lenses: [] for lenses in LIMITS}
    seconds = []
    for seed in seeds:
        room = scene(seed, off_centre, fine, cache)
        write_rig(Rig(tuple(room.cameras)), truth := cache / f"layout-{seed}-{off_centre:g}.toml")
        for lenses in LIMITS:
            room = scene(seed, off_centre, fine, cache)  # afresh, so that decoding is timed as well
            start = time.process_time()
            calibrator = Calibrator(CalibrationSettings(intrinsics=(str(truth),) * (lenses == "known")))
            for frame in room.frames:
                calibrator.add(frame)
            try:
                results[lenses].append(errors(calibrator.solve().rig, room))
                outcome = "{:5.1f} mm {:.3f} deg; a body's points {:.1f} mm".format(*results[lenses][-1])
            except PoseError as error:
                outcome = f"refused: {str(error).splitlines()[0]}"
            seconds.append(time.process_time() - start)
            print(f"{seed:3} {len(room.cameras)} cameras, {lenses:7} lenses, {seconds[-1]:.1f} s: {outcome}")
    for lenses, rows in results.items():
        table = np.reshape(rows, (-1, 3))
        within = np.all(table[:, :2] <= LIMITS[lenses], axis=1).sum()
        print(f"{lenses} lenses: {within} within {LIMITS[lenses]}, {len(rows) - within} not, ", end="")
        print(f"{len(seeds) - len(rows)} refused")
        if rows:
            print(f"  mm, deg, mm: median {np.median(table, 0).round(3)}, worst {table.max(0).round(3)}")
    print(f"CPU seconds: median {np.median(seconds):.1f}, worst {max(seconds):.1f}")


def errors(rig: Rig, room: Scene) -> tuple[float, ...]:
    """The worst camera's mm and degrees, and the mean mm of triangulated points where a body would be."""
    tags = {
        tag: Rotation.from_rotvec((0, 0, yaw)).apply(SQUARE * TAG_SIZE) + np.array([x, y, 0])
        for tag, (x, y, yaw) in enumerate(room.tags)
    }
    cameras = checks.aligned_by_tags(rig, tags)
    metres, degrees = checks.worst_errors(cameras, room.cameras)
    points = np.random.default_rng(0).uniform((-0.5, -0.5, 0), (0.5, 0.5, 1.7), (100, 3))
    found = checks.triangulate(cameras, np.array([camera.project(points) for camera in room.cameras]))
    return 1000 * metres, degrees, 1000 * np.linalg.norm(found - points, axis=1).mean()


def real(data: Path) -> None:
    folder = data / "caliscope"
    theirs, frames = read_rig(folder / "rig.toml"), list(checks.caliscope_frames(folder))
    corners = checks.caliscope_corners(folder, frames)
    print(f"Caliscope's own rig: the board reprojects at {checks.reprojection(theirs, corners):.3f} px")
    for intrinsics in ((str(folder / "rig.toml"),), ()):
        start = time.process_time()
        calibrator = Calibrator(
            CalibrationSettings(board=str(folder / "charuco.toml"), intrinsics=intrinsics)
        )
        for frame in frames:
            calibrator.add(frame)
        calibration = calibrator.solve()
        print(f"\n{calibration.report()}\n{time.process_time() - start:.1f} s of CPU")
        print(f"The board reprojects at {checks.reprojection(calibration.rig, corners):.3f} px")
        for (a, b), (c, d) in zip(
            combinations(calibration.rig.cameras, 2), combinations(theirs.cameras, 2), strict=True
        ):
            ratio = np.linalg.norm(a.position - b.position) / np.linalg.norm(c.position - d.position)
            print(f"  {a.name} to {b.name}: {ratio - 1:+.2%} from Caliscope's distance")

    calibrator = Calibrator(CalibrationSettings(board="4x7:0.06"))
    calibrator.add_photos(data / "pose2sim-single/calibration/intrinsics")
    qualisys = read_rig(data / "pose2sim-single/rig.toml")
    print()
    for ours, reference in zip(calibrator.solve().rig.cameras, qualisys.cameras, strict=True):
        print(f"{reference.name}: focal length {ours.matrix[0, 0] / reference.matrix[0, 0] - 1:+.2%} off")

    yaws = checks.duckietown_yaws(data / "apriltag-duckietown")
    print("\nStated and measured yaw:", ", ".join(f"{stated} {yaw:.1f}" for stated, yaw in yaws.items()))
    for name, (listed, distances) in checks.swarmathon_corners(data / "apriltag-swarmathon").items():
        print(
            f"{name}: {len(distances)} of {listed} tags, corners {np.median(distances):.2f} px from the list"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", nargs="?", choices=("layouts", "real"), help="both, if left out")
    parser.add_argument(
        "--seeds", type=int, nargs=2, default=(0, 20), help="the first, and one past the last"
    )
    parser.add_argument(
        "--off-centre", type=float, default=0, help="spread of the lenses' centres, in pixels"
    )
    parser.add_argument("--fine", type=int, default=2, help="how many times finer than 720p to render")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "pose-calibration")
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared/data")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    if options.part != "layouts":
        real(options.data)
    if options.part != "real":
        layouts(range(*options.seeds), options.off_centre, options.fine, options.cache)


if __name__ == "__main__":
    main()
