"""Gait: foot strikes, cadence and step lengths from one camera, beside marker capture."""

import json

import numpy as np

from avatar_retarget.motion_files.recording import Recording
from avatar_retarget.motion_files.trc_writer import markers
from bench.harness import DATA, Rows, need, print_table
from bench.inputs.detections import Take, landmarks
from bench.one_camera import MODES
from pose_app.biomechanics.gait import Gait, find_gait
from pose_app.biomechanics.sampling import even_times, resampled
from pose_core.arrays import Floats
from pose_core.humanoid import SIDES
from pose_core.landmarks import JOINTS

WALK = DATA / "opencap" / "walk"
SEGMENTS = {"shoulder": "humerus", "hip": "femur", "knee": "tibia", "heel": "calcn", "foot_index": "toes"}
"""The OpenSim segment that starts at each point which the gait needs."""


def marker_gait() -> Gait:
    """By the same method, on the marker capture at 100 Hz."""
    capture = json.loads((WALK / "sample_mocap.json").read_text(encoding="utf-8"))
    points = np.zeros((len(capture["time"]), len(JOINTS), 3))
    for joint, segment in SEGMENTS.items():
        for side in SIDES:
            x, y, z = np.transpose(capture["bodies"][f"{segment}_{side[0]}"]["translation"])
            points[:, JOINTS.index(f"{side}_{joint}")] = np.column_stack([x, -z, y])
    return find_gait(np.array(capture["time"]), points)


def gait_of(take: Take) -> Gait:
    recording = Recording[Floats]()
    for poses in take.frames:
        recording.add(poses.stamp, markers(poses))
    part = recording.parts()[0]
    return find_gait(even_times(recording), resampled(recording, part, part.items))


def rows() -> Rows:
    true, clip = marker_gait(), landmarks(WALK / "video.mp4")
    gaits = {"markers": true} | {name: gait_of(Take.of([clip], smooth=on)) for name, on in MODES.items()}
    for name, gait in gaits.items():
        late = [1000 * (own.time - other.time) for own, other in zip(gait.strikes, true.strikes, strict=True)]
        yield (
            name,
            f"{gait.cadence:.1f}",
            100 * (gait.cadence / true.cadence - 1),
            ", ".join(f"{strike.side} {ms:+.0f}" for strike, ms in zip(gait.strikes, late, strict=True)),
            ", ".join(f"{step.length:.2f}" for step in gait.steps),
        )


def main() -> None:
    need(DATA)
    header = ["", "cadence", "its error, %", "foot strikes' lateness, ms", "step lengths, m"]
    print_table("The opencap walk, which is 1.25 s long", header, rows())


if __name__ == "__main__":
    main()
