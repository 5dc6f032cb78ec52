from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from avatar_retarget.avatar import load_avatar
from avatar_retarget.retargeter import Retargeter
from bench.virtual import limb_errors
from pose_core.angles import joint_angles
from pose_core.person import BONES
from pose_core.pose import Pose, Poses
from pose_core.solver import Solver
from pose_estimation.fit.model import SKELETON
from tests.support.sightings import standing

REST = load_avatar().rest
SOLVER = Solver(SKELETON)


def person(x, planted=(), id_=0):
    SOLVER.kinematics.move(x)
    translations = np.array([x[:3], *SOLVER.kinematics.offsets[1 : len(BONES)]])
    rotations = SOLVER.kinematics.rotations()[: len(BONES)]
    return Pose(id_, BONES, translations, rotations, np.array(BONES) != "leftHand", np.isin(BONES, planted))


def with_limbs(legs=1.0, arms=1.0):
    factors = [
        legs if bone.endswith(("LowerLeg", "Foot")) else arms if bone.endswith(("LowerArm", "Hand")) else 1
        for bone in REST.bones
    ]
    scaled = replace(REST, translations=REST.translations * np.array(factors)[:, None])
    translations = scaled.translations.copy()
    translations[0, 2] += REST.position("leftFoot")[2] - scaled.position("leftFoot")[2]
    return replace(REST, translations=translations)


def retarget(rest, people):
    retargeter = Retargeter(rest)
    return [retargeter(Poses(i / 30, (pose,))).people[0] for i, pose in enumerate(people)]


@given(st.integers(0, 2**32 - 1), st.floats(0.7, 1.3), st.floats(0.7, 1.3))
def test_limbs_point_where_the_persons_do_whatever_the_proportions(seed, legs, arms):
    angles = np.random.default_rng(seed).uniform(-0.9, 0.9, len(SKELETON.angles))
    body = person(SOLVER.limit(standing(z=3, **dict(zip(SKELETON.angles, angles, strict=True)))))
    assume(np.linalg.norm(body.position("leftHand") - body.position("rightHand")) > 0.6)  # or they would meet
    avatar = retarget(with_limbs(legs, arms), [body] * 2)[-1]
    assert limb_errors(avatar, body)[4:].max() < 4
    assert limb_errors(avatar, body).max() < 10  # the avatar's own shoulder line leads its arms
    theirs, ours = joint_angles(body), joint_angles(avatar)
    for name in ("spine_flexion", "spine_twist", "neck_twist", "neck_bend", "left_wrist_extension"):
        assert ours[name] == pytest.approx(theirs[name], abs=0.02)


def squatting(depth, shake=0.0):
    legs = {"hip_flexion": depth, "knee_flexion": 2 * depth, "ankle_flexion": depth, "hip_twist": -0.1}
    both = {f"{side}_{name}": angle for side in ("left", "right") for name, angle in legs.items()}
    return standing(x=shake, y=-shake, z=0.085 + 0.81 * np.cos(depth) + shake, **both)


@pytest.mark.parametrize("legs", [0.7, 1.0, 1.3])
def test_planted_feet_stay_put_on_the_floor_while_the_tracking_shakes(legs):
    shakes = np.random.default_rng(0).normal(0, 0.006, 60)
    depths = 0.05 + 0.3 * (1 - np.cos(np.linspace(0, 2 * np.pi, 60)))
    people = [
        person(squatting(*pair), ("leftFoot", "rightFoot")) for pair in zip(depths, shakes, strict=True)
    ]
    avatars = retarget(with_limbs(legs), people)[5:]
    toes = np.array([avatar.position("leftToes") for avatar in avatars])
    assert np.ptp(toes, axis=0).max() < 0.003
    assert toes[:, 2] == pytest.approx(REST.position("leftToes")[2], abs=0.003)
    assert np.ptp([avatar.position("hips")[2] for avatar in avatars]) > 0.13 * legs


def test_knees_and_elbows_never_bend_backwards():
    broken = person(standing(left_knee_flexion=-0.6, right_elbow_flexion=-0.8))
    angles = joint_angles(retarget(REST, [broken] * 3)[-1])
    assert angles["left_knee_flexion"] > -1e-6 and angles["right_elbow_flexion"] > -1e-6


def test_steps_scale_with_the_legs_and_no_foot_sinks():
    short, people = with_limbs(0.7), [person(standing(x=x, z=0.8)) for x in (0.0, 1.0)]
    avatars = retarget(short, people)
    ours, theirs = (
        each.position("leftUpperLeg")[2] - each.position("leftFoot")[2] for each in (short, people[0])
    )
    step = avatars[1].position("hips")[0] - avatars[0].position("hips")[0]
    assert step == pytest.approx(ours / theirs, abs=0.005)
    assert avatars[1].position("leftToes")[2] == pytest.approx(REST.position("leftToes")[2], abs=0.003)


def test_ids_marks_and_absence_pass_through():
    retargeter = Retargeter(REST)
    first, second = retargeter(Poses(1.5, (person(standing(), id_=4), person(standing(y=2), id_=9)))).people
    assert (first.person, second.person) == (4, 9)
    assert second.position("hips")[1] == pytest.approx(2, abs=0.01)
    guessed = {bone for bone, seen in zip(first.bones, first.seen, strict=True) if not seen}
    assert {"leftHand", "leftIndexDistal"} <= guessed and len(guessed) == 16
    assert retargeter(Poses(1.6, ())).people == ()
