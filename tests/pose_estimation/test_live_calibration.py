from concurrent.futures import Executor, Future
from dataclasses import replace

import numpy as np
import pytest

from pose_core.errors import PoseError
from pose_core.person import keypoints
from pose_estimation.fusion import Fusion
from pose_estimation.live_calibration import LiveCalibration
from pose_estimation.live_fusion import LiveFusion
from pose_estimation.settings import FusionSettings
from tests.support.sightings import LIMB_JOINTS, circling, film, knocked, merged, ring, standing, worst_angle

RIG, RATE = ring(2), 15


class AtOnce(Executor):
    def submit(self, job, *arguments):
        future = Future()
        try:
            future.set_result(job(*arguments))
        except PoseError as error:
            future.set_exception(error)
        return future


def run(clips, rig=None):
    """Returns the fusion, the calibration, the stamps of the new rigs, and the joints of each pose."""
    fusion = Fusion(FusionSettings(), rig)
    live, calibration = LiveFusion(fusion, RIG.names, 0.5), LiveCalibration(fusion, RIG.names, AtOnce())
    changes, joints = [], []
    for view in merged(*clips):
        changes += [view.stamp] if calibration.add(view) else []
        if (poses := live.add(view, view.stamp)) and poses.people:
            joints.append(keypoints(poses.people[0])[0][LIMB_JOINTS])
    return fusion, calibration, changes, np.array(joints)


@pytest.mark.parametrize("latency", [0, 0.12])
def test_both_cameras_are_used_within_ten_seconds_with_no_jump(latency):
    first, second = (film(camera, circling, 10, RATE, start=100) for camera in RIG.cameras)
    fusion, calibration, changes, joints = run([first, [replace(v, stamp=v.stamp + latency) for v in second]])
    assert changes and not calibration.status
    assert np.degrees(worst_angle(fusion.cameras.rig, RIG)) < 2
    steps = np.linalg.norm(np.diff(joints[RATE:, 6:8].mean(1), axis=0), axis=1)
    assert steps.max() < 2 * 0.8 * 0.9 / RATE


def test_somebody_who_stands_still_is_tracked_and_told_what_to_do():
    fusion, calibration, _, joints = run([film(c, lambda _: standing(), 4, RATE) for c in RIG.cameras])
    assert fusion.cameras.rig is None and len(joints) > 3 * RATE
    assert "Walk a circle" in calibration.status


def test_a_bumped_camera_is_put_right():
    after = RIG.updated(knocked(RIG.cameras[1], 6))
    clips = [
        film(old, circling, 3, RATE) + film(new, circling, 10, RATE, start=3)
        for old, new in zip(RIG.cameras, after.cameras, strict=True)
    ]
    fusion, _, changes, _ = run(clips, RIG)
    rig = fusion.anchor.rig_in_recording(fusion.cameras.rig)
    assert len(changes) == 1 and not any(health.bumped for health in fusion.health.values())
    assert np.array_equal(rig.cameras[0].world_from_camera, RIG.cameras[0].world_from_camera)
    assert np.degrees(worst_angle(rig, after)) < 1
    assert np.linalg.norm(rig.cameras[1].position - after.cameras[1].position) < 0.08
