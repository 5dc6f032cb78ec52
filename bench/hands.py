"""`pose track --hands` beside stock MediaPipe: accuracy on renders and on real footage."""

import json
import pickle
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

import pose_app
from avatar_viz.display.video import recording
from bench._hand_scores import Protractor, bends, bones, read_hand
from bench.harness import DATA, POSE, REFERENCE, STOCK, STUDIO, Rows, measure, need, print_table, scratch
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


def stock_hands(videos: Sequence[Path], folder: Path) -> list[list[Any]]:
    output = folder / "stock.pickle"
    measure([REFERENCE, "-m", "bench.peers.stock_hands", output, *videos])
    return pickle.loads(output.read_bytes())


def renders(folder: Path) -> Rows:
    """Means over the frames in which each tracker found the hand."""
    errors: dict[str, list[list[float]]] = {
        "POSE, two views": [],
        "POSE, one view": [],
        "stock, one view": [],
    }
    for seed in range(SCENES):
        scene = HandScene(seed, FRAMES)
        videos = [folder / f"{name}.mp4" for name in scene.rig.names]
        with ExitStack() as stack:
            files = [stack.enter_context(recording(video, (1280, 720))) for video in videos]
            for frames in scene.film():
                for file, view in zip(files, frames, strict=True):
                    file.write(view.picture.rgb(), view.stamp)
        truth = list(scene.truth.values())
        side, one = truth[0].side, seed // 2 % 2
        model, protractor = HandModel(side, coupled=False), Protractor(side)
        pose_app.track(videos, folder / "two.csv", rig=scene.rig, hands=True)
        pose_app.track(videos[one], folder / "one.csv", hands=True)
        found = [read_hand(folder / name, side) for name in ("two.csv", "one.csv")]
        stock = enumerate(stock_hands([videos[one]], folder)[0])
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


def studio_recording(folder: Path) -> Rows:
    for number, options in enumerate((["--cameras", "0,1", "--size", "1280x720"], [])):
        base = folder / f"take{number}"
        measure([POSE, "hand", "record", "-o", base, *options])
        videos = sorted(folder.glob(f"{base.name}.00[0-7].mp4"))  # the rig lacks the orbiting camera
        measure([POSE, "track", *videos, "--rig", f"{base}.rig.toml", "--hands", "-o", folder / "take.csv"])
        truth = [read_angles(path) for path in sorted(folder.glob(f"{base.name}.000.*.ang"))]
        hands = read_hand(folder / "take.csv", truth[0][0].side)
        misses = np.abs([angles - np.degrees(truth[frame][2][6:]) for frame, (_, angles) in hands.items()])
        worst = f"{misses.mean(0).max():.1f} ({FINGER_ANGLES[misses.mean(0).argmax()]})"
        yield " ".join(options) or "defaults", f"{len(hands)} of {len(truth)}", f"{misses.mean():.1f}", worst


def footage(folder: Path) -> Rows:
    """The CSV's points, projected onto what stock MediaPipe finds in each view."""
    source = DATA / "temugeb-handpose3d"
    videos, rig = sorted(source.glob("*.mp4")), read_rig(source / "rig.toml")
    frames = pose_app.track(videos, folder / "take.csv", rig=rig, hands=True).frames
    hands, stock = read_hand(folder / "take.csv", "right"), stock_hands(videos, folder)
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


def hands_found(folder: Path) -> Rows:
    """How many hands each marks as seen in the first 150 frames."""
    for name, clip in CLIPS.items():
        video, take = recut(clip, folder, 150), folder / "take.csv"
        stock = json.loads(measure([*STOCK, video, "--hands", "-o", folder / "stock.csv"]).output)
        pose_app.track(video, take, hands=True)
        yield name, sum(len(read_hand(take, side, 1e3)) for side in SIDES), stock["hands"]


TABLES = {
    "renders": (renders, ["tracker", "found", "21 angles, deg", "15 bends, deg", "fingertips, mm"]),
    "recording": (studio_recording, ["pose hand record", "frames", "21 angles, deg", "worst angle, deg"]),
    "footage": (footage, ["frames", "median reprojection, px", "bone length SD, mm", "angles out of range"]),
    "hands found": (hands_found, ["clip", "POSE", "Holistic"]),
}


def main() -> None:
    need(DATA, REFERENCE)
    for title, (rows, header) in TABLES.items():
        with scratch() as folder:
            print_table(title.capitalize(), header, rows(folder))


if __name__ == "__main__":
    main()
