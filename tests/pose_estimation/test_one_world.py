"""One recording has one world, whatever happens to the cameras and the settings on the way."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from pose_core.geometry import quaternions
from pose_core.geometry.vectors import rigid
from pose_core.landmarks import CameraMotion
from pose_core.live.world_anchor import in_calibrated_world
from pose_core.person import keypoints
from pose_core.pose import PROVISIONAL_WORLD
from pose_core.rig import Rig
from pose_estimation.fusion import Fusion
from pose_estimation.live_fusion import LiveFusion
from pose_estimation.settings import FusionSettings
from pose_ros.bags.cdr import TYPES
from pose_ros.codecs.messages import header
from pose_ros.codecs.poses import decode_poses, encode_poses
from tests.support.sightings import (
    LIMB_JOINTS,
    altered,
    error,
    exercising,
    film,
    merged,
    mirror,
    ring,
    standing,
)

RIG = ring(2)


def still(_):
    return standing(x=0.5, y=-0.4)


def moved(camera, heading=0.0, shift=(0, 0, 0)):
    change = rigid(quaternions.to_matrix(quaternions.about_z(heading)), shift)
    return replace(camera, world_from_camera=change @ camera.world_from_camera)


def run(fusion, clips, events=None):
    """Each person that the live stage gives, by frame number. `events` are called before their frames."""
    live, events, found = LiveFusion(fusion, RIG.names, 0.5), dict(events or {}), {}
    for view in merged(*clips):
        events.pop(round(30 * view.stamp), lambda: None)()
        if (poses := live.add(view, view.stamp) or live.tick(view.stamp)) and poses.people:
            (found[round(30 * poses.stamp)],) = poses.people
    return found


def distance(a, b):
    return np.linalg.norm(keypoints(a)[0] - keypoints(b)[0], axis=1)[LIMB_JOINTS].max()


def largest_step(people):
    return max(distance(a, b) for a, b in pairwise(people))


@pytest.mark.parametrize("floor", [0.0, -1.3])
def test_calibration_moves_the_rig_and_not_the_person(floor):
    rig = Rig(tuple(moved(camera, 2.0, (1, 2, floor)) for camera in RIG.cameras), has_floor=not floor)
    clips, fusion = [film(camera, still, 2) for camera in RIG.cameras], Fusion(FusionSettings())
    people = run(fusion, clips, {30: lambda: fusion.set_rig(rig, keep_world=True)})
    assert list(people) == list(range(60))
    assert largest_step(people[frame] for frame in range(20, 60)) < 0.03
    assert distance(people[29], people[59]) < 0.08
    assert people[0].epoch == people[29].epoch and people[46].epoch == people[59].epoch
    assert len({people[frame].epoch for frame in range(29, 46)}) == 17, "no robot may follow the blend"
    for old, new, clip in zip(rig.cameras, fusion.anchor.rig_in_recording(rig).cameras, clips, strict=True):
        misses = new.project(keypoints(people[59])[0]) - clip[59].people[0].pixels
        assert np.abs(misses[LIMB_JOINTS]).mean() < 4
        assert new.rotation[2] == pytest.approx(old.rotation[2])
        assert floor or new.position[2] == pytest.approx(old.position[2])


def test_the_world_holds_if_the_person_is_away_during_calibration():
    def motion(time):
        return None if 1 <= time < 2 else standing(y=-0.6 if time < 1 else 0.6)

    rig = Rig(tuple(moved(camera, 2.0, (1, 2, 0)) for camera in RIG.cameras))
    clips, fusion = [film(camera, motion, 3) for camera in RIG.cameras], Fusion(FusionSettings())
    people = run(fusion, clips, {45: lambda: fusion.set_rig(rig, keep_world=True)})
    assert np.linalg.norm(people[89].position("hips") - people[29].position("hips")) == pytest.approx(
        1.2, 0.1
    )
    assert people[89].heading() == pytest.approx(people[29].heading(), abs=0.1)


def test_a_rig_that_the_user_gives_brings_its_own_world():
    fusion = Fusion(FusionSettings())
    people = run(fusion, [film(c, still, 1) for c in RIG.cameras], {20: lambda: fusion.set_rig(RIG)})
    assert error(people[22], still(0)) < 0.03


def test_a_camera_that_stands_in_keeps_the_world_while_the_person_moves_on():
    def motion(time):
        leap = np.interp(time, (1.5, 2.0), (0, 1))
        return standing(y=0.8 * leap - 0.4, z=0.869 + 1.2 * leap * (1 - leap))

    first, second = (film(camera, motion, 5) for camera in RIG.cameras)
    unbroken = run(Fusion(FusionSettings()), [first])
    people = run(Fusion(FusionSettings()), [first[:30] + first[120:], second])
    assert distance(people[119], unbroken[119]) < 0.15
    step, noise = (largest_step(take[frame] for frame in range(110, 150)) for take in (people, unbroken))
    assert step < noise + 0.015
    assert len({people[frame].epoch for frame in (29, 119, 120)}) == 3
    assert {person.person for person in people.values()} == {0}


def test_a_bumped_camera_is_put_right_with_no_jump_and_no_new_world():
    wrong = Rig((RIG.cameras[0], moved(RIG.cameras[1], shift=(0, 0.12, 0))))
    fusion = Fusion(FusionSettings(), wrong)
    clips = [film(camera, still, 2) for camera in RIG.cameras]
    people = run(fusion, clips, {30: lambda: fusion.set_rig(RIG, keep_world=True)})
    assert error(people[29], still(0)) > 0.06 > 0.02 > error(people[59], still(0))
    assert largest_step(people[frame] for frame in range(20, 60)) < 0.03
    assert people[29].epoch != people[30].epoch


@pytest.mark.parametrize("smooth", [False, True])
def test_a_cut_keeps_the_person_in_place(fuse, smooth):
    before, after = (film(camera, still, 1) for camera in RIG.cameras)
    after = [replace(view, camera="cam0", camera_motion=CameraMotion(shot=1)) for view in after[15:]]
    people = [poses.people[0] for poses in fuse(None, before[:15] + after, smooth=smooth)]
    assert people[15].position("hips") == pytest.approx(people[14].position("hips"), abs=0.04)
    assert people[15].heading() == pytest.approx(people[14].heading(), abs=0.1)
    assert {pose.person for pose in people} == {0}
    assert people[14].epoch != people[15].epoch


def test_another_height_leaves_one_cameras_person_in_place():
    fusion = Fusion(FusionSettings())
    people = run(
        fusion, [film(RIG.cameras[0], still, 2)], {30: lambda: fusion.configure(FusionSettings(1.9))}
    )
    before, after = (people[frame].position("hips") for frame in (29, 59))
    assert after[:2] == pytest.approx(before[:2], abs=0.06)
    assert after[2] > 1.05 * before[2]
    assert people[29].epoch != people[30].epoch


def test_height_and_mirror_keep_the_delays_and_health_and_move_nobody():
    first, second = (
        film(RIG.cameras[0], exercising, 6),
        film(RIG.cameras[1], lambda t: exercising(t - 0.1), 6),
    )
    clips = [first, altered(second, mirror)]
    plain, changed = Fusion(FusionSettings(), RIG), Fusion(FusionSettings(), RIG)
    expected = run(plain, clips)
    people = run(changed, clips, {160: lambda: changed.configure(FusionSettings(1.9, ("cam1",)))})
    assert changed.health == plain.health
    assert changed.health["cam1"].mirrored and changed.health["cam1"].delay == pytest.approx(0.1, abs=0.02)
    assert max(distance(people[frame], expected[frame]) for frame in expected) == 0
    changed.configure(FusionSettings())
    assert changed.health["cam1"] == replace(plain.health["cam1"], mirrored=False)


def test_a_take_that_nodes_recorded_is_read_in_the_calibrated_world():
    fusion, take = Fusion(FusionSettings()), []
    for frame, views in enumerate(zip(*(film(camera, still, 2) for camera in RIG.cameras), strict=True)):
        if frame == 40:
            fusion.set_rig(RIG)
        poses = fusion(views) if frame >= 40 else replace(fusion(views), world=PROVISIONAL_WORLD)
        take.append(decode_poses(encode_poses(TYPES, poses, header(TYPES, poses.stamp, "world"))))
    assert distance(take[39].people[0], take[40].people[0]) > 0.3
    joined = list(in_calibrated_world(take))
    assert joined[40:] == take[40:]
    assert [poses.stamp for poses in joined] == [poses.stamp for poses in take]
    assert largest_step(poses.people[0] for poses in joined[20:41]) < 0.03
    assert error(joined[15].people[0], still(0)) < 0.05
