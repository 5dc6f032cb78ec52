"""`pose track --hands` beside stock MediaPipe: accuracy on renders and on real footage, and CPU time.

python -m bench.hands [renders] [recording] [footage] [speed]
"""

import json
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

import pose_app
from avatar_viz.video import recording
from bench._hand_scores import Protractor, bends, bones, read_hand
from bench._runs import DATA, STUDIO, TRACKERS, measure, print_table
from bench.inputs.clips import recut
from bench.inputs.hand_scenes import HandScene
from hand_studio.recording.formats import read_angles
from pose_core.hand import FINGER_ANGLES, RANGES
from pose_core.hand_pose import HandModel
from pose_core.humanoid import SIDES
from pose_core.rig import read_rig

SCENES, FRAMES = 8, 60
CLIPS = {
    "caliscope 1, seated": DATA / "caliscope" / "cam_1.mp4",
    "temugeb body": DATA / "temugeb-bodypose3d" / "cam0_test.mp4",
    "opencap squat": DATA / "opencap" / "squat" / "video.mp4",
    "pose2sim 1": STUDIO / "videos" / "cam01.mp4",
}
Rows = Iterator[Sequence[object]]


def stock_hands(videos: Sequence[Path], scratch: Path) -> list[list[Any]]:
    script, output = Path(__file__).with_name("_stock_hands.py"), scratch / "stock.pickle"
    measure([TRACKERS["stock"][0], script, output, *videos])
    return pickle.loads(output.read_bytes())


def renders(scratch: Path) -> Rows:
    """Means over the frames in which each tracker found the hand."""
    errors: dict[str, list[list[float]]] = {
        "POSE, two views": [],
        "POSE, one view": [],
        "stock, one view": [],
    }
    for seed in range(SCENES):
        scene = HandScene(seed, FRAMES)
        videos = [scratch / f"{name}.mp4" for name in scene.rig.names]
        with ExitStack() as stack:
            files = [stack.enter_context(recording(video, (1280, 720))) for video in videos]
            for frames in scene.film():
                for file, view in zip(files, frames, strict=True):
                    file.write(view.picture.rgb(), view.stamp)
        truth = list(scene.truth.values())
        side, one = truth[0].side, seed // 2 % 2
        model, protractor = HandModel(side, coupled=False), Protractor(side)
        pose_app.track(videos, scratch / "two.csv", rig=scene.rig, hands=True)
        pose_app.track(videos[one], scratch / "one.csv", hands=True)
        found = [read_hand(scratch / name, side) for name in ("two.csv", "one.csv")]
        stock = enumerate(stock_hands([videos[one]], scratch)[0])
        found.append({frame: (hand[1], protractor(hand[1])) for frame, hand in stock if hand})
        for scores, hands in zip(errors.values(), found, strict=True):
            for frame, (points, angles) in hands.items():
                true = model.keypoints(truth[frame])
                misses = angles - np.degrees(truth[frame].values[6:]), bends(points) - bends(true)
                tips = 1000 * np.linalg.norm(points - true, axis=1)[4::4]
                scores.append([np.abs(each).mean() for each in (*misses, tips)])
    for name, scores in errors.items():
        angle, bend, tip = np.mean(scores, axis=0)
        share = f"{len(scores) / SCENES / FRAMES:.1%}"
        yield name, share, f"{angle:.1f}", f"{bend:.1f}", f"{tip:.1f}" if "two" in name else ""


def studio_recording(scratch: Path) -> Rows:
    for number, options in enumerate((["--cameras", "0,1", "--size", "1280x720"], [])):
        base, pose = scratch / f"take{number}", TRACKERS["POSE"][0]
        measure([pose, "hand", "record", "-o", base, *options])
        videos = sorted(scratch.glob(f"{base.name}.00[0-7].mp4"))  # the rig lacks the orbiting camera
        measure([pose, "track", *videos, "--rig", f"{base}.rig.toml", "--hands", "-o", scratch / "take.csv"])
        truth = [read_angles(path) for path in sorted(scratch.glob(f"{base.name}.000.*.ang"))]
        hands = read_hand(scratch / "take.csv", truth[0][0].side)
        misses = np.abs([angles - np.degrees(truth[frame][2][6:]) for frame, (_, angles) in hands.items()])
        worst = f"{misses.mean(0).max():.1f} ({FINGER_ANGLES[misses.mean(0).argmax()]})"
        yield " ".join(options) or "defaults", f"{len(hands)} of {len(truth)}", f"{misses.mean():.1f}", worst


def footage(scratch: Path) -> Rows:
    """The CSV's points, projected onto what stock MediaPipe finds in each view."""
    folder = DATA / "temugeb-handpose3d"
    videos, rig = sorted(folder.glob("*.mp4")), read_rig(folder / "rig.toml")
    frames = pose_app.track(videos, scratch / "take.csv", rig=rig, hands=True).frames
    hands, stock = read_hand(scratch / "take.csv", "right"), stock_hands(videos, scratch)
    misses = [
        np.linalg.norm(camera.project(points) - seen[frame][0], axis=1)
        for camera, seen in zip(rig.cameras, stock, strict=True)
        for frame, (points, _) in hands.items()
        if seen[frame]
    ]
    lengths = [np.linalg.norm(bones(points), axis=1) for points, _ in hands.values()]
    low, high = np.transpose([RANGES[name] for name in FINGER_ANGLES])
    outside = sum(np.count_nonzero((angles < low) | (angles > high)) for _, angles in hands.values())
    yield (
        f"{len(hands)} of {frames}",
        f"{np.median(misses):.2f}",
        f"{1000 * np.std(lengths, 0).max():.2f}",
        outside,
    )


def timed(video: Path, scratch: Path) -> tuple[float, int]:
    """CPU milliseconds a frame, and the number of hands that the CSV marks as seen."""
    times: list[float] = []
    take = scratch / "take.csv"
    pose_app.track(video, take, hands=True, on_poses=lambda _: times.append(time.process_time()))
    return 1000 * (times[-1] - times[0]) / (len(times) - 1), sum(len(read_hand(take, s, 1e3)) for s in SIDES)


def speed(scratch: Path) -> Rows:
    """From the first frame to the last, with decoding and the CSV, as the stock script times itself."""
    for name, clip in CLIPS.items():
        video = recut(clip, scratch, 150)
        command = [*TRACKERS["stock"], video, "--hands", "-o", scratch / "stock.csv"]
        stock = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        ours, count = timed(video, scratch)
        yield name, f"{ours:.1f}", stock["cpu_ms"], f"{ours / stock['cpu_ms']:.2f}", count, stock["hands"]


TABLES = {
    "renders": (renders, ["tracker", "found", "21 angles, deg", "15 bends, deg", "fingertips, mm"]),
    "recording": (studio_recording, ["pose hand record", "frames", "21 angles, deg", "worst angle, deg"]),
    "footage": (footage, ["frames", "median reprojection, px", "bone length SD, mm", "angles out of range"]),
    "speed": (speed, ["clip", "POSE, ms", "Holistic, ms", "ratio", "POSE's hands", "Holistic's hands"]),
}

if __name__ == "__main__":
    for title in sys.argv[1:] or TABLES:
        rows, header = TABLES[title]
        with tempfile.TemporaryDirectory() as temporary:
            print_table(title, header, rows(Path(temporary)))
