"""Several people in the fit, on landmarks made from known skeletons."""

from dataclasses import replace

import numpy as np
import pytest

from pose_core.cameras.camera import look_at
from pose_core.hand_pose import HandPose
from pose_core.person import BONES
from pose_core.rig import Rig
from pose_estimation.camera_monitor.monitor import ViewHealth
from pose_estimation.clips import fuse_clips
from pose_estimation.fusion import Fusion
from pose_estimation.settings import MAX_PEOPLE, FusionSettings
from tests.support.hand_sightings import angle_error, hand_sighting
from tests.support.sightings import (
    KINEMATICS,
    altered,
    error,
    exercising,
    film,
    merged,
    mirror,
    ring,
    standing,
)

RATE = 15


def left(time):
    return exercising(time, y=0.6)


def right(time):
    return exercising(1.3 * time + 1, x=-0.3, y=-0.6)


def together(camera, motions, seconds):
    """Each motion's place in the list is its track."""
    clips = [film(camera, motion, seconds, RATE, seed=track) for track, motion in enumerate(motions)]
    return [
        replace(views[0], people=tuple(replace(s, track=i) for i, v in enumerate(views) for s in v.people))
        for views in zip(*clips, strict=True)
    ]


def during(motion, start, end=np.inf):
    return lambda time: motion(time) if start <= time < end else None


def fuse(rig, clips, people=2, hands=False):
    fusion = Fusion(FusionSettings(people=people), rig, hands)
    return list(fuse_clips(fusion, merged(*clips))), fusion


def whom(take, motions, within=0.04):
    """For each id, the motions that it was ever nearest to. It must end on one."""
    found, errors = {}, {}
    for poses in take:
        for pose in poses.people:
            truths = [motion(poses.stamp) for motion in motions]
            errors[pose.person], index = min((error(pose, x), i) for i, x in enumerate(truths))
            found.setdefault(pose.person, set()).add(index)
    assert max(errors.values()) < within
    return sorted(map(sorted, found.values()))


def test_views_are_matched_whatever_their_track_numbers_and_no_camera_is_blamed():
    rig = ring(3)
    orders = [left, right], [right, left], [left]
    take, fusion = fuse(rig, [together(c, order, 2.2) for c, order in zip(rig.cameras, orders, strict=True)])
    assert whom(take, [left, right]) == [[0], [1]]
    assert all([pose.person for pose in poses.people] == [0, 1] for poses in take)
    assert sorted(len(track.chosen) for track in fusion.association.tracked) == [2, 3]
    assert list(fusion.fits) == [0, 1]
    assert set(fusion.health.values()) == {ViewHealth()}


def test_ids_hold_when_a_view_exchanges_the_tracks_of_people_who_cross():
    paths = [lambda t: exercising(t, x=0.4, y=t - 1), lambda t: exercising(t + 1, x=-0.4, y=1 - t)]
    a, b = (together(camera, paths, 2) for camera in ring(2).cameras)
    take, _ = fuse(ring(2), [altered(a, lambda seen: replace(seen, track=1 - seen.track), start=1.2), b])
    assert whom(take, paths, within=0.06) == [[0], [1]]


@pytest.mark.parametrize("cameras", [1, 2])
def test_people_come_and_go_and_the_one_too_many_waits(cameras):
    def third(time):
        return exercising(time + 2, x=-1.2, y=0.1)

    stays = [during(left, 0), during(right, 0.4, 1), during(third, 0.7)]
    rig = ring(cameras)
    take, _ = fuse(rig if cameras > 1 else None, [together(camera, stays, 2.4) for camera in rig.cameras])
    assert list(dict.fromkeys(tuple(p.person for p in poses.people) for poses in take)) == [
        (0,),
        (0, 1),
        (0, 2),
    ]
    assert [len(poses.people) for poses in take[15:28]] == [1] * 13


def test_a_wrong_pairing_of_people_side_by_side_is_undone():
    """Each camera finds another person first, and the rays of the two meet."""
    places = [(3.3, y, 1.5) for y in (-1.5, 1.5)]
    cameras = zip(ring(2).cameras, places, strict=True)
    rig = Rig(tuple(replace(c, world_from_camera=look_at(place, (0, 0, 0.9))) for c, place in cameras))
    twins = [lambda _: standing(y=-0.4), lambda _: standing(y=0.4)]
    orders = [twins[0], during(twins[1], 0.5)], [twins[1], during(twins[0], 0.5)]
    take, _ = fuse(rig, [together(c, order, 2) for c, order in zip(rig.cameras, orders, strict=True)])
    assert whom(take[-5:], twins) == [[0], [1]]


def test_with_one_person_asked_for_all_views_end_on_the_same():
    orders = [left, right], [right, left]
    clips = [together(camera, order, 1) for camera, order in zip(ring(2).cameras, orders, strict=True)]
    take, fusion = fuse(ring(2), clips, people=1)
    assert len(whom(take, [left, right])) == 1
    assert len(fusion.association.tracked[0].chosen) == 2


def test_a_moved_camera_makes_no_second_person():
    rig = ring(3)
    moved = replace(rig.cameras[2], world_from_camera=look_at(rig.cameras[2].position, (0, 0.3, 1.4)))
    clips = [together(camera, [exercising], 1.5) for camera in (*rig.cameras[:2], moved)]
    fusion = Fusion(FusionSettings(people=2), rig)
    assert whom([fusion(views) for views in zip(*clips, strict=True)], [exercising]) == [[0]]


def test_late_mirrored_and_moved_cameras_are_found_among_two_people():
    rig = ring(5, span=2.4)
    moved = replace(rig.cameras[4], world_from_camera=look_at(rig.cameras[4].position, (0, 0, 1.3)))
    late = [lambda time: right(time - 0.2), lambda time: left(time - 0.2)]
    orders = [left, right], [right, left], late, [left, right], [right, left]
    clips = [together(c, order, 2.5) for c, order in zip((*rig.cameras[:4], moved), orders, strict=True)]
    clips[3] = altered(clips[3], mirror)
    fusion = Fusion(FusionSettings(people=2), rig)
    fusion.survey(merged(*clips))
    health = list(fusion.health.values())
    assert [each.delay for each in health] == pytest.approx([0, 0, 0.2, 0, 0], abs=0.02)
    assert [(each.mirrored, each.bumped) for each in health] == [(0, 0)] * 3 + [(1, 0), (0, 1)]


def test_a_late_camera_is_found_by_the_one_who_moves():
    def still(_):
        return standing(y=-0.7)

    orders = [still, left], [still, lambda time: left(time - 0.13)]
    fusion = Fusion(FusionSettings(people=2), ring(2))
    fusion.survey(
        merged(*(together(c, order, 2.5) for c, order in zip(ring(2).cameras, orders, strict=True)))
    )
    assert fusion.health["cam1"].delay == pytest.approx(0.13, abs=0.02)


def test_as_many_people_as_are_allowed():
    places = [(x, y + x / 3) for x in (-1.6, -0.4) for y in (-1.0, -0.2, 0.6, 1.4)]
    motions = [lambda t, x=x, y=y: exercising(t + x + 2 * y, x=x, y=y) for x, y in places]
    clips = [together(camera, motions[i:] + motions[:i], 0.3) for i, camera in enumerate(ring(3).cameras)]
    take, _ = fuse(ring(3), clips, MAX_PEOPLE)
    assert whom(take, motions) == [[index] for index in range(MAX_PEOPLE)]


def test_each_person_gets_their_own_hand():
    bodies = [standing(y=y, left_shoulder_flexion=0.5, left_elbow_flexion=1.5) for y in (-0.5, 0.5)]
    hands, rng = [], np.random.default_rng(0)
    for body, flexion in zip(bodies, (0.0, 1.3), strict=True):
        KINEMATICS.move(body)
        fingers = HandPose.relaxed("left").with_values(
            {"index_mcp_flexion": flexion, "ring_pip_flexion": flexion}
        )
        hands.append(
            fingers.with_values(dict(zip("xyz", KINEMATICS.positions[BONES.index("leftHand")], strict=True)))
        )
    clips = [
        [
            replace(view, hands=tuple(hand_sighting(camera, hand, rng, i) for i, hand in enumerate(hands)))
            for view in together(camera, [lambda _: bodies[0], lambda _: bodies[1]], 0.6)
        ]
        for camera in ring(2).cameras
    ]
    last = fuse(ring(2), clips, hands=True)[0][-1]
    seen = [hand for hand in last.hands if hand.seen]
    assert [(hand.person, hand.side) for hand in seen] == [(0, "left"), (1, "left")]
    for hand, pose in zip(seen, last.people, strict=True):
        own = int(pose.translations[0, 1] > 0)
        assert angle_error(hand, hands[own]) + 3 < angle_error(hand, hands[1 - own])
