"""Rigs from the person alone, and the mending of given rigs, on Pose2Sim's recording and on renders."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from runpy import run_path

import numpy as np

from bench.harness import DATA, STUDIO, TOOLS, Rows, cached_landmarks, need, print_table, studio_videos, timed
from bench.inputs.surrounds import CAMERAS, MOTIONS, surround
from pose_capture.settings import SourceSettings
from pose_capture.sources import open_source
from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.landmarks import Landmarks
from pose_core.person import keypoints
from pose_core.rig import Rig, read_rig
from pose_estimation.clips import fuse_clips
from pose_estimation.extrinsics.correction import corrected_rig
from pose_estimation.extrinsics.from_people import place_cameras
from pose_estimation.fusion import Fusion
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import FusionSettings, LandmarkSettings
from tests.support.sightings import LIMB_JOINTS, merged, worst_angle

LAYOUTS = 20
HEADER = [
    "cameras",
    "joints with the true rig, mm",
    "that rig refined, mm",
    "no rig, mm",
    "worst relative rotation, °",
    "predicted, °",
    "up, °",
    "floor, mm",
    "scale, %",
    "CPU, s",
]


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    clips: dict[str, list[Landmarks]]
    rig: Rig
    truth: Floats
    """(frames, 37) the time, and then the scorer's joints."""

    def track(self, rig: Rig) -> tuple[float, float, float, float, float]:
        """The joints' error in metres, the scale and the tilt in degrees that `--align clip` takes out, the
        ankles' height above the true ones, and the person's measured height."""
        scorer, fusion = run_path(str(TOOLS / "score.py")), Fusion(FusionSettings(), rig)
        take = [poses for poses in fuse_clips(fusion, merged(*self.clips.values())) if poses.people]
        rows = np.array([[poses.stamp, *keypoints(poses.people[0])[0][LIMB_JOINTS].flat] for poses in take])
        times, truth = self.truth[:, 0], self.truth[:, 1:].reshape(-1, 12, 3)
        joints = scorer["resample"](rows, times, np.median(np.diff(times)))
        both = np.isfinite(joints + truth).all((1, 2))
        aligned, found = scorer["align"](joints[both], truth[both], "clip")
        lift = np.median(joints[both, 10:, 2].min(1) - truth[both, 10:, 2].min(1))
        height = next((fit.height for fit in fusion.fits.values()), 0.0)
        error = np.linalg.norm(aligned - truth[both], axis=2).mean()
        return error, found["scale"], found["tilt_deg"], lift, height

    def row(self) -> Sequence[object]:
        """`--height` is what the fit measures with the true rig, since no true height is recorded."""
        error, scale, _, lift, height = self.track(self.rig)
        mended = corrected_rig(self.rig, self.clips, FusionSettings())
        given = self.name, 1e3 * error, "left alone" if mended is self.rig else 1e3 * self.track(mended)[0]
        try:
            rig, seconds = timed(lambda: place_cameras(self.clips, FusionSettings(height=height)).rig)
        except PoseError:
            return *given, "refused", *["-"] * 6
        own_error, own_scale, tilt, own_lift, _ = self.track(rig)
        angles = np.degrees([worst_angle(rig, self.rig), rig.uncertainty])
        return (
            *given,
            1e3 * own_error,
            *angles,
            tilt,
            1e3 * (own_lift - lift),
            100 * (scale / own_scale - 1),
            seconds,
        )


def _landmarks(video: Path) -> list[Landmarks]:
    find = make_landmarker(LandmarkSettings(), 2)
    return [find(frame) for frame in open_source(str(video), SourceSettings()).frames()]


def studio_cases() -> Iterator[Case]:
    clips = cached_landmarks(
        "studio-landmarks", lambda: {v.stem: _landmarks(v) for v in studio_videos("1234")}
    )
    truth = max(run_path(str(TOOLS / "score.py"))["read_people"](STUDIO / "reference.csv"), key=len)
    for names in combinations(clips, 2):
        rig = read_rig(STUDIO / "rig.toml").paired(names)
        yield Case("+".join(names), {name: clips[name] for name in names}, rig, truth)


def rendered_cases() -> Iterator[Case]:
    for seed in range(LAYOUTS):
        film = surround(seed % len(MOTIONS))
        names = [f"cam{i}" for i in np.random.default_rng(seed).choice(CAMERAS, 2 + seed % 3, replace=False)]
        times = [view.stamp for view in film.clips[names[0]]]
        yield Case(
            f"{MOTIONS[seed % len(MOTIONS)][0]}: {' '.join(name[-1] for name in names)}",
            {name: film.clips[name] for name in names},
            Rig(tuple(film.cameras[name] for name in names)),
            np.column_stack([times, film.joints.reshape(len(times), -1)]),
        )


def rows(cases: Iterator[Case]) -> Rows:
    return (case.row() for case in cases)


def main() -> None:
    need(DATA)
    logging.disable(logging.WARNING)
    print_table("Pose2Sim's pairs", HEADER, rows(studio_cases()))
    print_table("Layouts drawn from eight cameras around four performances", HEADER, rows(rendered_cases()))


if __name__ == "__main__":
    main()
