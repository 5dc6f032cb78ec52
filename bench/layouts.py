"""Calibration's accuracy, on rendered rooms with tags on the floor and on public footage."""

from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from bench.harness import DATA, STUDIO, Rows, need, print_table, scratch
from bench.inputs.tag_rooms import TAG_SIZE, Scene, scene
from pose_capture.calibration.calibrator import Calibrator
from pose_capture.calibration.result import Calibration
from pose_capture.calibration.settings import CalibrationSettings
from pose_capture.calibration.targets.tags import SQUARE
from pose_core.errors import PoseError
from pose_core.frame import Frame
from pose_core.rig import Rig, read_rig, write_rig
from tests.support import calibration_checks as checks

LIMITS = {True: (2, 0.1), False: (30, 0.5)}
"""Millimetres and degrees, by whether the lenses are given."""
SWEEPS = {
    "known": (True, range(20), 0, 2),
    "not given": (False, range(20), 0, 2),
    "known, rendered at plain 720p": (True, range(100, 120), 0, 1),
    "not given, centres 10 px off": (False, range(8), 10, 2),
}
"""Whether the lenses are given, the seeds, and the other arguments of `scene`."""


def calibrated(frames: list[Frame], lenses: Path | None, board: str = "") -> Calibration:
    calibrator = Calibrator(CalibrationSettings(board=board, intrinsics=(str(lenses),) if lenses else ()))
    for frame in frames:
        calibrator.add(frame)
    return calibrator.solve()


def errors(room: Scene, known: bool) -> tuple[float, float, bool] | None:
    """The worst camera's millimetres and degrees, and whether a note warns of it; None if refused."""
    with scratch() as folder:
        write_rig(Rig(tuple(room.cameras)), truth := folder / "truth.toml")
        try:
            calibration = calibrated(room.frames, truth if known else None)
        except PoseError:
            return None
    tags = {
        tag: Rotation.from_rotvec((0, 0, yaw)).apply(SQUARE * TAG_SIZE) + np.array([x, y, 0])
        for tag, (x, y, yaw) in enumerate(room.tags)
    }
    metres, degrees = checks.worst_errors(checks.aligned_by_tags(calibration.rig, tags), room.cameras)
    return 1000 * metres, degrees, any("may be up to" in note for note in calibration.notes)


def sweep_rows() -> Rows:
    for name, (known, seeds, off_centre, fine) in SWEEPS.items():
        results = [errors(scene(seed, off_centre, fine), known) for seed in seeds]
        saved = np.reshape([result for result in results if result], (-1, 3))
        past, worst = np.any(saved[:, :2] > LIMITS[known], axis=1), saved.max(0, initial=0)
        limit = "{} mm, {}°".format(*LIMITS[known])
        counts = np.sum(~past), results.count(None), past.sum(), int(saved[past, 2].sum())
        yield name, limit, *counts, worst[0], f"{worst[1]:.3f}"


def footage_rows() -> Rows:
    folder = DATA / "caliscope"
    theirs, frames = read_rig(folder / "rig.toml"), list(checks.caliscope_frames(folder))
    corners = checks.caliscope_corners(folder, frames)
    yield (
        "Caliscope's recording, its own rig",
        "the board's reprojection, px",
        checks.reprojection(theirs, corners),
    )
    for name, lenses in (("with its lenses", folder / "rig.toml"), ("with no lenses", None)):
        ours = calibrated(frames, lenses, str(folder / "charuco.toml")).rig
        yield f"POSE {name}", "the board's reprojection, px", checks.reprojection(ours, corners)
        our_spans, their_spans = np.array(
            [
                [np.linalg.norm(a.position - b.position) for a, b in combinations(rig.cameras, 2)]
                for rig in (ours, theirs)
            ]
        )
        yield (
            f"POSE {name}",
            "worst distance from Caliscope's, %",
            100 * np.abs(our_spans / their_spans - 1).max(),
        )

    calibrator = Calibrator(CalibrationSettings(board="4x7:0.06"))
    calibrator.add_photos(STUDIO / "calibration" / "intrinsics")
    pairs = zip(calibrator.solve().rig.cameras, read_rig(STUDIO / "rig.toml").cameras, strict=True)
    worst = max(abs(ours.matrix[0, 0] / reference.matrix[0, 0] - 1) for ours, reference in pairs)
    yield "Pose2Sim's chessboard photos", "worst focal length from Qualisys's, %", 100 * worst

    misses = [
        abs(yaw - stated) for stated, yaw in checks.duckietown_yaws(DATA / "apriltag-duckietown").items()
    ]
    yield (
        "Duckietown's photos",
        "mean and worst yaw from the nominal, °",
        f"{np.mean(misses):.1f}, {max(misses):.1f}",
    )
    listed, distances = zip(*checks.swarmathon_corners(DATA / "apriltag-swarmathon").values(), strict=True)
    yield "Swarmathon's photos", "tags found", f"{sum(map(len, distances))} of {sum(listed)}"
    yield "Swarmathon's photos", "the worst photo's corners from its list, px", max(map(np.median, distances))


def main() -> None:
    header = [
        "lenses",
        "limit",
        "within it",
        "refused",
        "saved past it",
        "of those, warned",
        "worst, mm",
        "worst, °",
    ]
    print_table("Rendered layouts of 2 to 4 cameras", header, sweep_rows())
    need(DATA)
    print_table("Public footage", ["input", "measure", "result"], footage_rows())


if __name__ == "__main__":
    main()
