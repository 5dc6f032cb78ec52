"""A tail of three spring bones, which sticks out backwards from the hips."""

from dataclasses import replace

import numpy as np
import pytest

from avatar_retarget.motion_files.axes import Y_UP
from avatar_retarget.secondary_motion import SecondaryMotion
from tests.support.avatar.vrm_files import HIPS, AvatarFile

PLACES = np.array([[-0.1 * joint, 0, 1] for joint in (1, 2, 3, 4)])
BALL, RADIUS = np.array([-0.27, 0, 0.88]), 0.08


class Tail:
    def __init__(self, folder, version=1, stiffness=1, gravity=0, shape=None, **spring):
        file, nodes = AvatarFile(folder, version), [HIPS]
        for place in PLACES:
            nodes.append(file.node(nodes[-1], place))
        file.mesh(nodes[-1], np.eye(3) * 1e-6)
        holder, offset = file.node(HIPS, BALL + np.array([0.2, 0, 0])), (Y_UP @ (-0.2, 0, 0)).tolist()
        joint = {"gravityPower": gravity, "dragForce": 0.4, "hitRadius": 0.02}
        spring["colliderGroups"] = [0] if shape else []
        if version:
            ends = {"offset": offset, "radius": RADIUS}
            ends |= {"offset": [-1, *offset[1:]], "tail": [1, *offset[1:]]} if shape == "capsule" else {}
            file.document["extensions"]["VRMC_springBone"] = {
                "colliders": [{"node": holder, "shape": {shape or "sphere": ends}}],
                "colliderGroups": [{"colliders": [0]}],
                "springs": [
                    spring | {"joints": [joint | {"node": n, "stiffness": stiffness} for n in nodes[1:]]}
                ],
            }
        else:
            file.vrm["secondaryAnimation"] = {
                "colliderGroups": [
                    {"node": holder, "colliders": [{"offset": {"z": -offset[2]}, "radius": RADIUS}]}
                ],
                "boneGroups": [spring | joint | {"bones": nodes[1:2], "stiffiness": stiffness}],
            }
        self.avatar = file.load()
        self.motion = SecondaryMotion(self.avatar)

    def joints(self, now, left=0.0):
        """Where the three that follow the first are, with the sideways step of the figure taken off."""
        translations = self.avatar.rest.translations.copy()
        translations[0, 1] += left
        matrices = self.motion.world_from_mesh(replace(self.avatar.rest, translations=translations), now)
        at_rest = self.avatar.world_from_mesh(self.avatar.rest)[0]
        in_mesh = np.linalg.solve(at_rest, np.c_[PLACES[1:], np.ones(3)].T).T
        return (matrices[:3] @ in_mesh[..., None])[:, :3, 0] - (0, left, 0)

    def step_aside(self, rate):
        """The tip's distance to the left, each tenth of a second, as the figure steps left and stops."""
        times = np.arange(3 * rate) / rate
        return np.array([self.joints(now, min(now, 0.5))[-1, 1] for now in times])[:: rate // 10]


@pytest.mark.parametrize("version", [0, 1])
def test_it_lags_behind_a_step_and_comes_back(tmp_path, version):
    tail = Tail(tmp_path, version)
    tips = tail.step_aside(30)
    assert tips[0] == pytest.approx(0, abs=1e-3) and tips[-1] == pytest.approx(0, abs=1e-3)
    assert tips[:5].min() < -0.04


def test_it_swings_alike_at_any_frame_rate(tmp_path):
    slow, usual, fast = (Tail(tmp_path).step_aside(rate) for rate in (10, 60, 140))
    assert slow == pytest.approx(usual, abs=0.002)
    assert fast == pytest.approx(usual, abs=0.15 * np.abs(usual).max())


def test_it_ignores_the_movement_of_its_centre(tmp_path):
    assert Tail(tmp_path, center=HIPS).step_aside(30) == pytest.approx(0, abs=1e-3)


def test_gravity_and_stiffness_balance_and_lengths_are_kept(tmp_path):
    tail = Tail(tmp_path, stiffness=1, gravity=1)
    bones = np.diff([PLACES[0], *[tail.joints(frame / 30) for frame in range(30)][-1]], axis=0)
    assert bones[0] == pytest.approx(0.1 * np.array([-1, 0, -1]) / 2**0.5, abs=2e-3)
    assert np.linalg.norm(bones, axis=1) == pytest.approx(0.1)


@pytest.mark.parametrize(("version", "shape"), [(0, "sphere"), (1, "sphere"), (1, "capsule")])
def test_it_rests_on_a_collider(tmp_path, version, shape):
    gaps = [
        np.linalg.norm(Tail(tmp_path, version, gravity=0.5, shape=each).joints(0) - BALL, axis=1).min()
        for each in (None, shape)
    ]
    assert gaps[0] < RADIUS
    assert gaps[1] == pytest.approx(RADIUS + 0.02, abs=0.003)


@pytest.mark.parametrize(("now", "left"), [(-1, 0.5), (9, 0.5), (0.03, 5)])
def test_a_seek_or_a_leap_starts_it_again_with_no_whip(tmp_path, now, left):
    tail = Tail(tmp_path)
    tail.joints(0)
    assert tail.joints(now, left) == pytest.approx(PLACES[1:], abs=1e-3)
