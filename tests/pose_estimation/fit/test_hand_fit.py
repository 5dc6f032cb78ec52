"""The hand fit, on landmarks made from known hands."""

from dataclasses import replace

import numpy as np
import pytest

from avatar_retarget.avatar import load_avatar
from avatar_retarget.retargeter import Retargeter
from hand_studio.space import studio_camera
from pose_core.angles import joint_angles
from pose_core.geometry import quaternions
from pose_core.hand import KEYPOINT_BONES, RANGES
from pose_core.hand_pose import HandPose
from pose_core.landmarks import Landmarks
from pose_core.person import BONES
from pose_core.pose import Pose
from pose_core.rig import Rig
from pose_estimation.clips import fuse_clips
from pose_estimation.fusion import Fusion
from pose_estimation.settings import FusionSettings
from tests.support.hand_sightings import MODELS, angle_error, hand_sighting, playing
from tests.support.sightings import KINEMATICS, film, merged, ring, standing

DESK = Rig(tuple(studio_camera(number, (1280, 720), zoom=0.5) for number in (0, 1)), has_floor=False)
ROOM = ring(2)
ARM = {"left_shoulder_flexion": 0.5, "left_elbow_flexion": 1.5}
WRIST = {"forearm_pronation": 0.9, "wrist_extension": -0.5, "wrist_deviation": 0.15}


def clips(hands, seconds, cameras=DESK.cameras):
    """`hands(time)` lists those in view."""
    rng, times = np.random.default_rng(0), np.arange(round(30 * seconds)) / 30
    return [
        [Landmarks(c.name, t, c.size, (), tuple(hand_sighting(c, h, rng) for h in hands(t))) for t in times]
        for c in cameras
    ]


def changed(clip, change):
    return [replace(view, hands=tuple(map(change, view.hands))) for view in clip]


def fuse(rig, views, smooth=False, **settings):
    return list(fuse_clips(Fusion(FusionSettings(**settings), rig, hands=True), merged(*views), smooth))


def lengths(hand):
    return np.linalg.norm(np.diff(hand.keypoints[np.array(KEYPOINT_BONES)], axis=1), axis=2)


def mislabelled(hand):
    return replace(hand, side="left" if hand.side == "right" else "right", confidence=0.6)


@pytest.mark.parametrize(("side", "size"), [("left", 0.85), ("right", 1.15)])
def test_two_views_give_angles_and_tips_of_a_tumbling_hand_with_constant_bones(side, size):
    def truth(t):
        return playing(side, t, size=size, mount=quaternions.from_vector(t * np.array([1.0, 1.5, 2.5])))

    take = fuse(DESK, clips(lambda t: [truth(t)], 2.5))
    for poses in take:
        (hand,), true = poses.hands, truth(poses.stamp)
        assert (hand.side, hand.seen, hand.alone) == (side, True, True)
        assert angle_error(hand, true) < 5
        assert np.linalg.norm(hand.keypoints - MODELS[side].keypoints(true), axis=1)[4::4].mean() < 0.006
        assert lengths(hand) == pytest.approx(lengths(take[0].hands[0]), abs=1e-5)


def test_live_bones_are_learned_and_then_held():
    fusion, views = Fusion(FusionSettings(), DESK), clips(lambda t: [playing("left", t, size=1.15)], 5)
    found = [lengths(fusion(moment).hands[0]) for moment in zip(*views, strict=True)]
    assert found[-1] == pytest.approx(found[-25], abs=1e-5)
    assert found[-1][8] == pytest.approx(1.15 * 0.0976, rel=0.03)


def test_one_uncalibrated_view_is_enough_even_in_a_mirror():
    (clip,) = clips(lambda t: [playing("right", t)], 1, DESK.cameras[:1])
    flipped = changed(
        clip,
        lambda h: replace(
            h, side="left", pixels=(1279, 0) + h.pixels * (-1, 1), metric=h.metric * (-1, 1, 1)
        ),
    )
    for take in (fuse(None, [clip]), fuse(None, [flipped], mirror=(clip[0].camera,))):
        assert {hand.side for poses in take for hand in poses.hands} == {"right"}
        assert np.mean([angle_error(p.hands[0], playing("right", p.stamp)) for p in take]) < 7


def test_a_view_that_mistakes_the_side_is_outvoted():
    first, second = clips(lambda t: [playing("right", t)], 0.5)
    for poses in fuse(DESK, [changed(first, mislabelled), second]):
        assert [hand.side for hand in poses.hands] == ["right"]


def test_two_hands_with_no_body_keep_apart():
    def both(t):
        return [
            playing("left", t).with_values({"y": 0.02}),
            playing("right", t + 1).with_values({"y": -0.02}),
        ]

    for poses in fuse(DESK, clips(both, 0.5)):
        assert max(map(angle_error, poses.hands, both(poses.stamp))) < 5
        assert len(poses.hands) == 2


def test_wild_landmarks_leave_every_angle_in_range_and_the_fit_recovers():
    rng, views = np.random.default_rng(1), clips(lambda t: [playing("left", t)], 1.5)
    for clip in views:
        clip[5:15] = changed(clip[5:15], lambda h: replace(h, pixels=rng.permutation(h.pixels)))
        clip[15:17] = changed(clip[15:17], lambda h: replace(h, pixels=h.pixels * np.nan))
        clip[17:19] = changed(clip[17:19], lambda h: replace(h, pixels=h.pixels * 0, metric=h.metric * 0))
    take = fuse(DESK, views)
    for hand in (hand for poses in take for hand in poses.hands):
        assert all(
            RANGES[n][0] - 1e-6 <= np.degrees(a) <= RANGES[n][1] + 1e-6 for n, a in hand.angles.items()
        )
    assert angle_error(take[-1].hands[0], playing("left", take[-1].stamp)) < 5


def test_a_lost_hand_with_no_body_relaxes_and_goes():
    take = fuse(DESK, clips(lambda t: [playing("left", t)] if t < 0.7 else [], 2.5))
    lost = [poses.hands[0] for poses in take[22:] if poses.hands]
    gaps = [angle_error(hand, HandPose.relaxed("left")) for hand in lost]
    assert not any(hand.seen for hand in lost)
    assert gaps == sorted(gaps, reverse=True) and gaps[0] > 10 and gaps[-1] < 2
    assert take[-1].people == ()


def on_body(cameras, seconds, seen_for=np.inf):
    """A standing person's clips, in which only the hand's own landmarks tell how the left wrist is turned."""
    KINEMATICS.move(standing(**ARM, **{f"left_{name}": angle for name, angle in WRIST.items()}))
    frames = replace(
        Pose.t_pose(BONES, KINEMATICS.offsets[: len(BONES)]), rotations=KINEMATICS.rotations()[: len(BONES)]
    ).world_from_bone
    mount = quaternions.from_matrix(frames[BONES.index("leftHand"), :3, :3])
    place = dict(zip("xyz", KINEMATICS.positions[BONES.index("leftHand")], strict=True))
    rng = np.random.default_rng(0)

    def hands(camera, t):
        pose = playing("left", t, mount=mount).with_values(place)
        return (hand_sighting(camera, pose, rng, track=0),) if t < seen_for else ()

    return [
        [replace(v, hands=hands(c, v.stamp)) for v in film(c, lambda _: standing(**ARM), seconds)]
        for c in cameras
    ]


@pytest.mark.parametrize("rig", [ROOM, None], ids=["two views", "one view"])
@pytest.mark.parametrize("smooth", [False, True])
def test_fingers_and_twist_reach_the_avatar(rig, smooth):
    take = fuse(rig, on_body(ROOM.cameras[: 2 if rig else 1], 1), smooth)
    retarget = Retargeter(load_avatar().rest)
    avatar = [retarget(poses) for poses in take][-1].people[0]
    (body,), (left, right) = take[-1].people, take[-1].hands
    assert (left.seen, right.seen, left.alone) == (True, False, False)
    assert angle_error(left, playing("left", take[-1].stamp)) < 8
    assert np.linalg.norm(left.keypoints[0] - body.position("leftHand")) < 0.04
    for name, true in WRIST.items():
        assert left.angles[name] == pytest.approx(true, abs=0.25)
        assert joint_angles(avatar)[f"left_{name}"] == pytest.approx(left.angles[name], abs=0.02)
    for side in ("left", "right"):
        row = avatar.bones.index(f"{side}IndexIntermediate")
        bend = np.linalg.norm(quaternions.to_vector(avatar.rotations[row]))
        assert bend == pytest.approx(take[-1].hands[side == "right"].angles["index_pip_flexion"], abs=1e-3)
        assert avatar.seen[row] == (side == "left")


def test_the_body_says_which_hand_it_is():
    hands = fuse(ROOM, [changed(clip, mislabelled) for clip in on_body(ROOM.cameras, 0.3)])[-1].hands
    assert [hand.side for hand in hands if hand.seen] == ["left"]


def test_a_lost_hand_relaxes_on_its_arm():
    last = fuse(ROOM, on_body(ROOM.cameras, 2, seen_for=0.5))[-1]
    (body,), (left, _) = last.people, last.hands
    assert not left.seen and not body.seen[body.bones.index("leftIndexDistal")]
    assert angle_error(left, HandPose.relaxed("left")) < 1
    assert left.keypoints[6] == pytest.approx(body.position("leftIndexIntermediate"))


def test_a_body_that_blinks_out_stays_where_it_was():
    (clip,) = on_body(ROOM.cameras[:1], 0.5)
    clip[-3:] = [replace(view, people=()) for view in changed(clip[-3:], lambda h: replace(h, track=None))]
    take = fuse(None, [clip])
    assert take[-1].hands[0].seen and take[-1].hands[0].alone
    assert take[-1].people[0].position("leftHand") == pytest.approx(take[-4].people[0].position("leftHand"))


def test_without_hands_a_pose_has_no_fingers():
    poses = Fusion(FusionSettings())(film(ROOM.cameras[0], lambda _: standing(), 0.04))
    assert (poses.people[0].bones, poses.hands) == (BONES, ())
