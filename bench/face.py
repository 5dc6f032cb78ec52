"""`--face` beside stock MediaPipe: shapes on real clips, the head and blinks on renders, and the cost."""

import pickle
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from bench.feed import HEADER
from bench.harness import DATA, REFERENCE, Rows, measure, need, print_table, scratch
from bench.inputs import footage
from bench.inputs.face_scenes import BLINKS, WINKS, FaceScene
from bench.inputs.webcams import webcams
from bench.live import Program
from bench.race import SCALES, race
from bench.tracking import Clips
from pose_capture.sources import SourceSettings, open_source
from pose_core.arrays import Floats
from pose_core.face import SHAPE_INDEX
from pose_core.geometry import quaternions
from pose_core.landmarks import Landmarks
from pose_core.pose import Pose
from pose_core.rig import Rig
from pose_estimation.clips import fuse_clips
from pose_estimation.detection.mediapipe.models import FACE_BUNDLE, load_model, model_path
from pose_estimation.fusion import Fusion
from pose_estimation.landmarker import make_landmarker
from pose_estimation.settings import FusionSettings, LandmarkSettings

EVERYDAY = DATA / "everyday"
MOVING = 0.03
"""The standard deviation of stock's shape from which it counts as moving."""
SCENES = {
    "default avatar, 0.7 m": (None, [(0.7, 0)]),
    "two views, 1.3 m": (None, [(1.3, 40), (1.3, -35)]),
    "default avatar, 2.6 m": (None, [(2.6, 0)]),
    "Rocketbox, whose eyes have its skin's colour": (
        EVERYDAY / "avatars/rocketbox_male_08_arkit.glb",
        [(0.7, 0)],
    ),
}
"""Each avatar, and its cameras' distances and azimuths."""
LIVE = """
import sys, time, pose_app
report = lambda poses: poses.people and print(time.time(), poses.stamp, flush=True)
pose_app.live(sys.argv[1], hands=True, face=True, window=False, on_poses=report)
"""


def fused(views: Sequence[Landmarks], rig: Rig | None = None, face: bool = True) -> list[Pose]:
    views = [view if face else replace(view, faces=()) for view in sorted(views, key=lambda v: v.stamp)]
    return [poses.people[0] for poses in fuse_clips(Fusion(FusionSettings(), rig, face=face), views)]


def shapes_of(poses: Sequence[Pose]) -> Floats:
    return np.array([pose.face.shapes for pose in poses if pose.face])


def correlations(ours: Floats, stock: Floats) -> Floats:
    return np.diagonal(np.corrcoef(ours.T, stock.T), len(ours.T))


def clips(folder: Path) -> Rows:
    """Jitter is the mean size of the second differences. It and the lag are those of the final shapes."""
    videos, output = sorted((EVERYDAY / "face").glob("*.mp4")), folder / "stock.pickle"
    measure([REFERENCE, "-m", "bench.peers.stock_face", model_path(FACE_BUNDLE), output, *videos])
    for video, stock in zip(videos, pickle.loads(output.read_bytes()), strict=True):
        with closing(open_source(str(video), SourceSettings())) as source:
            views = list(map(make_landmarker(LandmarkSettings(face=True)), source.frames()))
        moving = stock.std(0) > MOVING
        raw = np.array([view.faces[0].shapes for view in views])
        raw, final, stock = (shapes[:, moving] for shapes in (raw, shapes_of(fused(views)), stock))
        ours, theirs = (np.abs(np.diff(shapes, 2, axis=0)).mean() for shapes in (final, stock))
        lags = {lag: correlations(np.roll(final, -lag, 0)[3:-3], stock[3:-3]).mean() for lag in range(-3, 4)}
        before, after = (
            f"{c.min():.2f}, {c.mean():.2f}" for c in (correlations(s, stock) for s in (raw, final))
        )
        yield video.stem, moving.sum(), before, after, ours / theirs, max(lags, key=lags.__getitem__)


def head_error(poses: Sequence[Pose], truth: Sequence[Pose]) -> float:
    """The mean angle in degrees."""
    ours, true = (
        np.array([p.world_from_bone[p.bones.index("head"), :3, :3] for p in each]) for each in (poses, truth)
    )
    misses = quaternions.to_vector(quaternions.from_matrix(true.swapaxes(1, 2) @ ours))
    return float(np.degrees(np.linalg.norm(misses, axis=1)).mean())


def renders(_: Path) -> Rows:
    """An eye counts as shut above 0.9, and as open below 0.3."""
    for name, (avatar, places) in list(SCENES.items())[: len(SCALES) ** 2]:
        scene = FaceScene(avatar)
        rig = Rig(tuple(scene.camera(f"cam{i}", *place) for i, place in enumerate(places)))
        views: list[Landmarks] = []
        for camera in rig.cameras:
            views += map(make_landmarker(LandmarkSettings(face=True), len(places)), scene.film(camera))
        poses, times = fused(views, rig), np.array(scene.times)
        eyes = {side: shapes_of(poses)[:, SHAPE_INDEX[f"eyeBlink{side}"]] for side in ("Left", "Right")}
        wider = np.minimum(*eyes.values())
        blinks = sum(wider[abs(times - time) < 0.1].max() > 0.9 for time in BLINKS)
        winks = sum(
            ((eyes[s] > 0.9) & (wider < 0.3))[abs(times - time) < 0.1].any() for time, s in WINKS.items()
        )
        errors = (head_error(each, scene.truth) for each in (poses, fused(views, rig, face=False)))
        yield name, *errors, f"{blinks} of {len(BLINKS)}", f"{winks} of {len(WINKS)}"


def live(_: Path) -> Rows:
    with (
        webcams([EVERYDAY / "desk" / "sign_book.mp4"]) as urls,
        closing(Program([sys.executable, "-c", LIVE, *urls])) as program,
    ):
        for seconds, spell in program.spells():
            yield seconds, *spell


TABLES = {
    "shapes beside stock's face landmarker; correlations are the least and the mean": (
        clips,
        ["clip", "shapes that move", "correlation", "less the resting face", "jitter ratio", "lag, frames"],
    ),
    "renders": (renders, ["scene", "head, deg", "with no --face", "blinks", "winks"]),
    "one 720p webcam with body, hands and face": (live, HEADER),
}


def main() -> None:
    need(DATA, REFERENCE, Path("/proc"))
    load_model(FACE_BUNDLE)
    with scratch() as folder:
        for title, (rows, header) in TABLES.items():
            print_table(title.capitalize(), header, rows(folder))
        desk = DATA / "caliscope"
        takes = {
            "2 rendered views": Clips(footage.videos(2), footage.rig(), folder / "rendered"),
            "2 real views at a desk": Clips(
                [desk / f"cam_{n}.mp4" for n in (1, 2)], desk / "rig.toml", folder
            ),
        }
        jobs = (take.job(name, 12, ["--hands", "--face"], ["--hands"]) for name, take in takes.items())
        race("With `--hands --face`: POSE (stock MediaPipe Holistic)", jobs)


if __name__ == "__main__":
    main()
