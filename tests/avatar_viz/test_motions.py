"""The performer moves as a person can, and the small motions have the sizes they claim."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial import KDTree

from avatar_retarget.avatar import load_avatar
from avatar_viz import moves, performer
from avatar_viz.motion import Motion
from avatar_viz.score import Score
from pose_core.humanoid import SIDES

AVATAR = load_avatar()
RATE = 30
MOTIONS = {
    "demo": performer.demo,
    **{move.__name__: move for move in (moves.walk, moves.jump, moves.squat, moves.turn, moves.sit)},
}


@cache
def motion(name):
    return MOTIONS[name](AVATAR.rest)


@cache
def poses(name):
    return [motion(name).pose_at(t) for t in np.arange(0, motion(name).duration, 1 / RATE)]


def held(mark, name="demo"):
    return motion(name).pose_at(motion(name).marks[mark])


def direction(pose, start, end):
    vector = pose.position(end) - pose.position(start)
    return vector / np.linalg.norm(vector)


def skin(pose):
    """Vertices, their normals, and the name of the bone that moves each most."""
    transforms = AVATAR.world_from_mesh(pose)
    meshes = [mesh.moved(mesh.blend(transforms)) for mesh in AVATAR.meshes]
    bones = np.concatenate([m.joints[np.arange(len(m.joints)), m.weights.argmax(1)] for m in meshes])
    normals = np.concatenate([mesh.normals for mesh in meshes])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return np.concatenate([mesh.positions for mesh in meshes]), normals, bones


def clearances(pose):
    """For each forearm and hand, metres to the trunk and legs; negative when inside them."""
    points, normals, bones = skin(pose)
    trunk = ("hips", "spine", "chest", "upperChest", "leftUpperLeg", "rightUpperLeg", "leftLowerLeg")
    body = np.isin(bones, [pose.bones.index(bone) for bone in trunk])
    tree, result = KDTree(points[body]), []
    for side in SIDES:
        first_finger = pose.bones.index(f"{side}ThumbMetacarpal")
        own = [pose.bones.index(side + part) for part in ("LowerArm", "Hand")]
        arm = points[np.isin(bones, [*own, *range(first_finger, first_finger + 15)])][::3]
        distances, nearest = tree.query(arm, 4)
        depths = np.sum((arm[:, None] - points[body][nearest]) * normals[body][nearest], -1).mean(1)
        result.append(np.where(distances[:, 0] < 0.05, depths, 0.05).min())
    return result


@pytest.mark.parametrize("name", MOTIONS)
def test_planted_feet_stay_put_and_flat_on_the_floor(name):
    for side in SIDES:
        foot = AVATAR.rest.bones.index(f"{side}Foot")
        frames = np.array([pose.world_from_bone[foot] for pose in poses(name)])
        planted = np.array([pose.planted[foot] for pose in poses(name)])
        assert planted.mean() > 0.4
        assert np.abs(np.diff(frames[:, :3, 3], axis=0)[planted[1:] & planted[:-1]]).max() < 0.0005
        assert frames[planted, 2, 3] == pytest.approx(AVATAR.rest.position(f"{side}Foot")[2], abs=0.001)
        assert frames[planted, 2, 2].min() > np.cos(np.radians(1))


@pytest.mark.parametrize("name", MOTIONS)
def test_no_joint_pops(name):
    positions = np.array([pose.world_from_bone[:, :3, 3] for pose in poses(name)])
    acceleration = np.linalg.norm(np.diff(positions, 2, axis=0), axis=-1) * RATE**2
    assert acceleration.max() < {"jump": 120, "walk": 50}.get(name, 30)


@pytest.mark.parametrize("name", MOTIONS)
def test_nothing_passes_through_the_body_or_the_floor(name):
    for pose in poses(name)[::8]:
        assert min(clearances(pose)) > -0.015
        assert AVATAR.surface(pose)[:, 2].min() > -0.008


@pytest.mark.parametrize("mark", ["hands_on_waist", "hands_on_knee"])
def test_both_hands_touch(mark):
    assert max(clearances(held(mark))) < 0.004


def test_the_six_poses_are_what_their_names_say():
    for side in SIDES:
        assert direction(held("attention"), f"{side}UpperArm", f"{side}Hand")[2] < -0.97
        knee = held("hands_on_knee")
        assert np.linalg.norm(knee.position(f"{side}MiddleProximal") - knee.position("leftLowerLeg")) < 0.12
        assert (
            0.05
            < (held("hands_on_waist").position(f"{side}Hand") - held("hands_on_waist").position("hips"))[2]
            < 0.2
        )
    assert held("raised_hand").position("rightHand")[2] > held("raised_hand").position("head")[2] + 0.2
    assert direction(held("directing_traffic"), "rightUpperArm", "rightHand")[0] > 0.95
    assert direction(held("directing_traffic"), "leftUpperArm", "leftHand")[1] > 0.95
    assert held("hands_on_waist").world_from_bone[AVATAR.rest.bones.index("head"), 1, 0] > 0.85
    assert abs(direction(held("hands_on_knee"), "leftUpperLeg", "leftLowerLeg")[2]) < 0.3
    forward, _, up = direction(held("superman"), "rightUpperArm", "rightHand")
    assert forward > 0.4 and up > 0.6


def test_the_demo_holds_each_pose_and_loops():
    demo = motion("demo")
    pairs = [(t - 0.25, t + 0.25, 0.03) for t in demo.marks.values()] + [(demo.duration - 1e-4, 0, 0.0005)]
    for a, b, metres in pairs:
        change = demo.pose_at(a).world_from_bone - demo.pose_at(b).world_from_bone
        assert np.abs(change[:, :3, 3]).max() < metres


@pytest.mark.parametrize("heading", [0.0, 2.0])
def test_the_walk_covers_its_distance_facing_its_heading(heading):
    walk = moves.walk(AVATAR.rest, 2.0, heading)
    start, end = (walk.pose_at(walk.marks[mark]) for mark in ("start", "end"))
    ahead = np.array([np.cos(heading), np.sin(heading), 0])
    assert end.position("hips") - start.position("hips") == pytest.approx(2 * ahead, abs=0.005)
    assert end.world_from_bone[0, :3, 0] == pytest.approx(ahead, abs=0.02)


def test_the_jump_is_a_free_fall_of_its_height():
    jump = motion("jump")
    times = np.linspace(jump.marks["take_off"], jump.marks["landing"], 15)
    heights = [jump.pose_at(t).position("hips")[2] for t in times]
    assert -2 * np.polyfit(times, heights, 2)[0] == pytest.approx(9.81, rel=0.01)
    assert max(heights) - held("start", "jump").position("hips")[2] == pytest.approx(0.3, abs=0.005)
    assert not held("top", "jump").planted.any()


def test_squat_turn_and_sit_reach_their_marks():
    sunk = held("start", "squat").position("hips") - held("bottom", "squat").position("hips")
    assert sunk[2] == pytest.approx(0.4, abs=0.005)
    yaws = np.unwrap([np.arctan2(*pose.world_from_bone[0, 1::-1, 0]) for pose in poses("turn")])
    assert yaws[-1] - yaws[0] == pytest.approx(2 * np.pi, abs=0.01)
    assert direction(held("seated", "sit"), "leftUpperLeg", "leftLowerLeg")[0] > 0.97


def test_a_mistyped_channel_is_refused():
    with pytest.raises(ValueError, match=r"left_elbow_flexon.*left_elbow_flexion"):
        Motion(AVATAR.rest, Score({"left_elbow_flexon": 90}), 1.0, {})
