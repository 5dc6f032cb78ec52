"""The same motion comes out, however a BVH file spells it."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from avatar_retarget.avatar import load_avatar
from avatar_retarget.motion_files import bvh_parser
from avatar_retarget.motion_files.bvh_reader import read_bvh
from avatar_viz import moves
from avatar_viz.reenactment import Reenactment
from pose_core.angles import joint_angles
from pose_core.errors import PoseError
from pose_core.person import BONES, keypoints
from pose_core.pose import Poses
from tests.support.avatar.takes import RATE, REST, dancer, degrees_apart, export, foreign_bvh

pytestmark = pytest.mark.filterwarnings("ignore:Gimbal lock")

POSES = [dancer(frame / RATE) for frame in range(50)]
TRUTH = np.array([pose.world_from_bone for pose in POSES])
CLEAN = foreign_bvh([dancer(frame / RATE, fingers=False) for frame in range(3)])


def read(text):
    Path("take.bvh").write_bytes(text.encode())
    return np.array([moment.people[0].world_from_bone for moment in read_bvh(Path("take.bvh")).poses()])


def bent(**degrees):
    """The `rest` of a file whose rest pose has those parts, and all below them, turned outwards."""
    rotations = REST.rotations.copy()
    for part, angle in degrees.items():
        for side, sign in (("left", 1), ("right", -1)):
            turn = Rotation.from_euler("x", sign * angle, degrees=True)
            rotations[REST.bones.index(side + part)] = turn.as_quat()
    return replace(REST, rotations=rotations).world_from_bone[:, :3, :3].swapaxes(1, 2)


def heap(seed):
    """Each bone has square axes of its own, and the legs rest upwards."""
    group = Rotation.create_group("O").as_matrix()
    axes = group[np.random.default_rng(seed).integers(24, size=len(REST.bones))]
    axes[0], axes[[REST.bones.index("leftUpperLeg")]] = np.eye(3), np.diag([1, -1, -1])
    return axes


@pytest.mark.parametrize(
    "style",
    [
        {"unit": 0.01, "order": "XYZ"},
        {"unit": 0.0254, "order": "YXZ"},
        {"unit": 0.001, "order": "ZYX"},
        {"rest": bent(UpperArm=-45)},
        {"rest": bent(UpperArm=-90, UpperLeg=20)},
    ],
    ids=["centimetres", "inches", "millimetres", "a-pose", "arms-down"],
)
def test_units_orders_and_rest_poses(style):
    frames = read(foreign_bvh(POSES, name=lambda bone: f"Bip01 {bone}", **style))
    errors = (frames - TRUTH)[..., :3, 3]
    errors[..., 2] -= errors[0, 0, 2]  # the floor is found anew
    assert np.abs(errors).max() < 1e-4
    assert degrees_apart(frames[..., :3, :3], TRUTH[..., :3, :3]) < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_bones_with_axes_of_their_own(seed):
    frames = read(foreign_bvh(POSES, rest=heap(seed)))
    assert np.abs(frames - TRUTH)[..., :3, 3].max() < 1e-4
    limbs = [index for index, bone in enumerate(REST.bones) if not re.search("Toes|Distal", bone)]
    assert degrees_apart(frames[:, limbs, :3, :3], TRUTH[:, limbs, :3, :3]) < 1


def test_z_up_and_an_unknown_unit():
    frames = read(foreign_bvh(POSES, unit=0.3, axes="XYZ"))
    assert np.abs(frames - TRUTH)[..., 2, :].max() < 1e-3


def test_somebody_who_lies_down_throughout_stays_down():
    lying = []
    for pose in POSES[:5]:
        pose = replace(pose, translations=pose.translations.copy(), rotations=pose.rotations.copy())
        pose.translations[0], pose.rotations[0] = (0.8, 0, 0.12), (0, 0.5**0.5, 0, 0.5**0.5)
        lying.append(pose)
    assert np.allclose(read(foreign_bvh(lying)), [pose.world_from_bone for pose in lying], atol=1e-4)


def test_missing_bones_are_filled_in():
    kept = [i for i, bone in enumerate(BONES) if not re.search("chest|neck|Shoulder|Toes", bone)]
    sparse = [
        replace(
            p,
            bones=tuple(BONES[i] for i in kept),
            translations=p.translations[kept],
            rotations=p.rotations[kept],
        )
        for p in POSES
    ]
    frames, truth = read(foreign_bvh(sparse)), np.array([pose.world_from_bone for pose in sparse])
    assert frames.shape[1] == len(BONES)
    assert np.ptp((frames[:, kept] - truth)[..., :3, 3], axis=(0, 1)).max() < 1e-4
    foot, toes = (frames[:, BONES.index(bone)] for bone in ("leftFoot", "leftToes"))
    assert np.allclose(np.linalg.solve(foot, toes)[:, :3, 3], (0.12, 0, -0.06), atol=0.005)


def test_our_own_file_comes_back_as_it_was():
    export([Poses(frame / RATE, (pose,)) for frame, pose in enumerate(POSES)], Path("own.bvh"))
    assert np.abs(read(Path("own.bvh").read_text()) - TRUTH).max() < 1e-4


def test_a_jump_leaves_the_floor_and_lands():
    avatar = load_avatar()
    jump = moves.jump(avatar.rest, height=0.3)
    poses = [jump.pose_at(time) for time in np.arange(0, jump.duration, 1 / RATE)]
    Path("jump.bvh").write_text(foreign_bvh(poses, name=lambda bone: f"x:{bone}"))
    planted = read_bvh(Path("jump.bvh")).planted.sum(1)
    assert planted[[0, round(jump.marks["top"] * RATE), -1]].tolist() == [2, 0, 2]
    again = Reenactment(avatar, Path("jump.bvh"))
    for time in (0.0, jump.marks["top"]):
        for bone in ("head", "leftHand", "rightFoot"):
            height = again.pose_at(time + again.duration).position(bone)[2]
            assert height == pytest.approx(jump.pose_at(time).position(bone)[2], abs=0.04)


def test_the_public_clips_show_upright_people_with_human_joints(shared):
    for path in (shared / "data/bvh").glob("*.bvh"):
        poses = [moment.people[0] for moment in read_bvh(path).poses()][1::25]
        heights = np.array([keypoints(pose)[0][:, 2] for pose in poses])
        assert 1.3 < np.median(heights.max(1)) < 1.95, path
        assert -0.06 < heights.min() < 0.06, path
        for name, values in zip(
            joint_angles(poses[0]), np.degrees([list(joint_angles(p).values()) for p in poses]).T, strict=True
        ):
            if name.endswith(("elbow_flexion", "knee_flexion")):
                assert np.percentile(values, 10) > -10 and values.max() < 170, (path, name)
            elif not name.endswith(("yaw", "shoulder_elevation")):
                assert abs(np.median(values)) < 75, (path, name)


@pytest.mark.parametrize(
    "typed",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n{", " {").replace(" ", "\t ").replace("\n", " \n\n"),
        lambda text: text.replace("OFFSET", "offset").replace("rotation", "ROTATION").rstrip(),
        lambda text: text.replace("Frames: 3", "Frames: 300"),
    ],
    ids=["windows", "spaces", "case", "count"],
)
def test_a_file_as_it_is_typed(typed):
    assert np.array_equal(read(typed(CLEAN)), read(CLEAN))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no MOTION"),
        (CLEAN[:-30], r"line 1\d\d has \d+ values for 66 channels"),
        (CLEAN.replace(".", ","), "1.5"),
        (CLEAN.replace("0.900000", "nan"), "'nan'"),
        (CLEAN.replace("Time: 0.04", "Time: 0"), "Frame Time is 0"),
        (CLEAN.replace("Xrotation", "Wrotation"), "channels other than"),
        (CLEAN.replace("}\nMOTION", "MOTION"), "never closed"),
        (CLEAN.replace("leftFoot", "paw"), "read as .*leftFoot"),
        (CLEAN.partition("0.04\n")[0] + "0.04\n", "no frames"),
        (CLEAN.replace("JOINT head", "JOINT a {\n" * 5000 + "JOINT head"), "over 100 deep"),
        (re.sub("OFFSET .*", "OFFSET 0 0 0", CLEAN), "no length"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_a_bad_file_is_refused_with_the_cause(text, cause):
    with pytest.raises(PoseError, match=cause):
        read(text)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_JOINTS", "MAX_TRANSFORMS"])
def test_the_limits_hold(limit, monkeypatch):
    monkeypatch.setattr(bvh_parser, limit, 10)
    with pytest.raises(PoseError, match=r"over|may have"):
        read(CLEAN)


@given(
    st.integers(0, len(CLEAN)), st.integers(0, 40), st.sampled_from(["", "}", "{", " End Site {", "-", "\n"])
)
def test_damage_gives_a_motion_or_a_message(start, length, patch):
    try:
        assert np.isfinite(read(CLEAN[:start] + patch + CLEAN[start + length :])).all()
    except PoseError as error:
        assert "take.bvh" in str(error)
