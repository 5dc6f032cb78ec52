"""Blender reads our BVH and GLB files, and sees the take to 1 mm and half a degree."""

import pickle
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import KDTree

from avatar_retarget.avatar import load_avatar
from tests.support.avatar import takes
from tests.support.avatar.takes import RATE, comings_and_goings, degrees_apart, export, moments_of, retargeter

pytestmark = pytest.mark.skipif(not shutil.which("blender"), reason="Blender is not installed")

TAKE = comings_and_goings()
# Blender has Z up, and its figures face -Y.
FROM_BLENDER = np.array([[0.0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blender")
    export(TAKE, folder / "take.bvh", folder / "take.glb")
    files = sorted(folder.iterdir())
    script = Path(takes.__file__).with_name("in_blender.py")
    command = ["blender", "-b", "--factory-startup", "-t", "1", "--python-exit-code", "1", "--python", script]
    result = subprocess.run([*command, "--", str(RATE), "100", *files], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return {file.name: pickle.loads(Path(f"{file}.pickle").read_bytes()) for file in files}


def compared(figure, moments):
    """The bones' transforms (moments, n, 4, 4) in Blender, in POSE's axes, and in the take."""
    theirs = [[figure[frame][bone] for bone in pose.bones] for frame, pose in moments]
    return FROM_BLENDER @ theirs, np.array([pose.world_from_bone for _, pose in moments])


@pytest.mark.parametrize(("name", "people"), [("take.bvh", (0, 7)), ("take.person3.bvh", (3,))])
def test_a_bvh_is_upright_and_true_in_size_and_time(seen, name, people):
    file, moments = seen[name], moments_of(TAKE, people)
    theirs, ours = compared(file["figures"][0], moments)
    rest = FROM_BLENDER @ [file["rest"][bone] for bone in moments[0][1].bones]
    assert file["seconds"] == pytest.approx(99 / RATE, abs=1e-4)
    assert np.linalg.norm((theirs - ours)[..., :3, 3], axis=-1).max() < 0.001
    assert degrees_apart((theirs @ np.linalg.inv(rest))[..., :3, :3], ours[..., :3, :3]) < 0.5


def test_a_bvh_waits_out_a_gap(seen):
    (figure,) = seen["take.bvh"]["figures"]
    hand = np.array([frame["leftHand"] for frame in figure])
    for stay in (hand[:6], hand[39:60], hand[89:]):
        assert np.ptp(stay, axis=0).max() < 1e-5


@pytest.mark.parametrize(("index", "people"), [(0, (0, 7)), (1, (3,))])
def test_a_glb_moves_each_avatar_and_hides_it_in_between(seen, index, people):
    avatars = list(map(retargeter(), TAKE))
    figure, moments = seen["take.glb"]["figures"][index], moments_of(avatars, people)
    theirs, ours = compared(figure, moments)
    assert seen["take.glb"]["seconds"] == pytest.approx(99 / RATE, abs=1e-4)
    assert np.linalg.norm((theirs - ours)[..., :3, 3], axis=-1).max() < 0.001
    # Blender gives bones axes of its own, so turns are measured from the first pose.
    turns = [(frames @ np.linalg.inv(frames[0]))[..., :3, :3] for frames in (theirs, ours)]
    assert degrees_apart(*turns) < 0.5
    shown = {frame for frame, bones in enumerate(figure) if abs(np.linalg.det(bones["hips"])) > 0.5}
    assert shown - {10, 11, 12} == {frame for frame, _ in moments}


def test_a_glb_bends_the_skin_as_the_viewer_does(seen):
    avatar = load_avatar()
    pose = dict(moments_of(list(map(retargeter(), TAKE)), (0,)))[25]
    skin = np.array(seen["take.glb"]["skin"]) @ FROM_BLENDER[:3, :3].T
    distances = KDTree(skin).query(avatar.surface(pose))[0]
    assert distances.max() < 0.001
