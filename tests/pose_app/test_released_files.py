"""Each file that a released POSE wrote opens whole, and gives its recorded values again."""

import csv
import tomllib
from pathlib import Path

import cv2
import numpy as np
import pytest

import pose_app
from hand_studio.animation_file import read_animation, write_animation
from pose_core.rig import read_rig
from pose_ros.bags.reader import Bag
from tests.support.bags import read_bag

RELEASED = Path(__file__).resolve().parents[3] / "shared/data/released"


def table(path):
    with path.open(newline="") as file:
        header, *rows = csv.reader(file)
    return {
        name: [float(cell or "nan") for cell in cells] for name, *cells in zip(header, *rows, strict=True)
    }


def check_take(path):
    """The bag and the table are of one run."""
    bag, recorded = path.with_suffix(".mcap"), table(path.with_suffix(".csv"))
    moments = []
    pose_app.play(bag, "again.csv", on_poses=moments.append)
    again, messages = table(Path("again.csv")), read_bag(bag)
    for name, values in recorded.items():
        last_digit = 0.01 if name.endswith("_deg") else 1e-4
        np.testing.assert_allclose(again[name], values, rtol=0, atol=1.01 * last_digit, err_msg=name)
    assert {name: topic.count for name, topic in Bag(bag).topics.items()} == {
        name: len(each) for name, each in messages.items()
    }
    assert len(moments) == len(messages["/pose/body"])
    for side in ("left", "right"):
        states = messages[f"/hand/{side}/joint_states"]
        hands = [hand for moment in moments for hand in moment.hands if hand.side == side]
        for hand, state in zip(hands, states, strict=True):
            assert sorted(hand.angles.values()) == pytest.approx(sorted(state.position))


def check_rig(path):
    tables, rig = tomllib.loads(path.read_text()), read_rig(path)
    metadata = tables.pop("metadata")
    assert rig.has_floor == metadata["has_floor"] and len(rig.tags) == len(metadata.get("tags", ()))
    for camera, stored in zip(rig.cameras, tables.values(), strict=True):
        assert (camera.name, list(camera.size), camera.delay) == (
            stored["name"],
            stored["size"],
            stored["delay"],
        )
        camera_from_world = np.linalg.inv(camera.world_from_camera)
        np.testing.assert_allclose(
            camera_from_world[:3, :3], cv2.Rodrigues(np.array(stored["rotation"]))[0], atol=1e-9
        )
        np.testing.assert_allclose(camera_from_world[:3, 3], stored["translation"], atol=1e-9)
        np.testing.assert_allclose(camera.matrix, stored["matrix"])
        np.testing.assert_allclose(camera.distortions, stored["distortions"])


def check_animation(path):
    write_animation(read_animation(path), Path("again.toml"))
    recorded, again = (tomllib.loads(file.read_text()) for file in (path, Path("again.toml")))
    for old, new in zip(recorded.pop("keyframe"), again.pop("keyframe"), strict=True):
        assert {name: new[name] for name in old} == pytest.approx(old, abs=1e-4)
    assert recorded.items() - {("format", recorded["format"])} <= again.items()


CHECKS = {
    "take.mcap": check_take,
    "take.csv": check_take,
    "rig.toml": check_rig,
    "hand-animation.toml": check_animation,
}


@pytest.mark.parametrize(
    "path", sorted(RELEASED.glob("*/*")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_a_released_file_gives_its_values_again(path):
    CHECKS[path.name](path)
