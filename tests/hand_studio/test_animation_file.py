"""Keyframes, and their file as people write it."""

from pathlib import Path

import numpy as np
import pytest

from hand_studio.animation import Animation, Keyframe
from hand_studio.animation_file import read_animation, write_animation
from hand_studio.improvisation import Improvisation
from hand_studio.settings import HandSettings
from pose_core.errors import PoseError

TEXT = """format = 1
side = "left"
[[keyframe]]
time = 0
gesture = "flat"
[[keyframe]]
time = 2
index_pip_flexion = 60
"""


def read(text):
    Path("a.toml").write_bytes(text.encode())
    return read_animation(Path("a.toml"))


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("flat", "Flat"),
        TEXT.replace("format = 1", ""),
    ],
)
def test_the_hand_eases_between_keyframes_and_holds_after_them(text):
    animation = read(text)
    angles = [animation.pose_at(time).named() for time in (-1, 0.5, 1, 2, 9)]
    assert np.degrees([each["index_pip_flexion"] for each in angles]) == pytest.approx([0, 9.375, 30, 60, 60])
    assert np.degrees(angles[-1]["index_dip_flexion"]) == pytest.approx(40)
    assert angles[-1]["ring_pip_flexion"] == 0
    assert (animation.hand.side, animation.duration) == ("left", 2)


@pytest.mark.parametrize("coupling", [True, False])
def test_a_saved_animation_comes_back(coupling, caplog):
    motion = Improvisation(HandSettings("left", 0.9, coupling), 1)
    saved = Animation(
        motion.hand, tuple(Keyframe(time, motion.pose_at(time).values) for time in (0.0, 0.8, 7 / 3))
    )
    write_animation(saved, Path("a.toml"))
    loaded = read_animation(Path("a.toml"))
    assert (loaded.hand, loaded.duration, caplog.text) == (saved.hand, 7 / 3, "")
    assert np.allclose(loaded.pose_at(1.1).values, saved.pose_at(1.1).values, atol=1e-4)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        (
            "index_pip_flexion",
            "index_pip_flexoin",
            "keyframe 2.*'index_pip_flexoin'. Did you mean index_pip_flexion",
        ),
        ("= 60", "= 160", "keyframe 2: index_pip_flexion is 160.*-5 to 110 degrees"),
        ("= 60", '= "sixty"', "keyframe 2: index_pip_flexion is 'sixty'"),
        ("= 60", "= true", "keyframe 2: index_pip_flexion is True"),
        ("= 60", "= nan", "keyframe 2: index_pip_flexion is nan"),
        ("= 60", "= 6,5", "line 8"),
        ("= 60", "= 60\nindex_dip_flexion = 5", "keyframe 2: index_dip_flexion is 5.*coupling = false"),
        ("= 60", "= 60\nx = 30", "keyframe 2: x is 30.*metres"),
        ("time = 2", "time = 0", "keyframe 2: time is 0.*later"),
        ("time = 2", "", "keyframe 2: time is missing"),
        ("flat", "falt", "keyframe 1: gesture is 'falt'.*fist"),
        ("left", "lfet", "side is 'lfet'"),
        ("[[keyframe]]", "[[keyframes]]", "Did you mean keyframe"),
        ("format = 1", "format = 2", "newer POSE"),
        (TEXT, "", "keyframe is missing"),
        ("= 60\n", "= 60\n" + "[[keyframe]]\n" * 1000, "1002 keyframes"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named(right, wrong, message):
    with pytest.raises(PoseError, match=f"a.toml.*{message}"):
        read(TEXT.replace(right, wrong))


def test_a_joint_that_cannot_go_so_far_both_ways_is_held_with_a_notice(caplog):
    pose = read(TEXT + "ring_mcp_flexion = 90\nring_mcp_abduction = 25").pose_at(2)
    assert np.degrees(pose.named()["ring_mcp_abduction"]) < 20
    assert "keyframe 2: ring_mcp_abduction is held" in caplog.text
