"""`pose play` in a real window, worked with a real pointer and keys."""

from dataclasses import replace

import numpy as np

from avatar_viz.player.control_bar import MARKED
from pose_core.doubt import Doubt
from pose_core.pose import Poses
from tests.support.avatar.takes import REST
from tests.support.bags import TYPES, encode_poses, stamped, write_bag
from tests.support.command import finish, started

LEFT, RIGHT, TRACK_ROW, BUTTON_ROW = 10, 630, 328, 348


def playhead(picture):
    """Its second in the take."""
    columns = np.flatnonzero(picture[TRACK_ROW].min(1) > 250)
    return np.interp(columns.mean(), (LEFT, RIGHT), (0, 100)) if len(columns) else np.nan


def figure(picture):
    """The width and height of the avatar's shirt."""
    rows, columns = np.nonzero(picture[..., 1] > picture[..., 0] + 60)
    return (np.ptp(columns), np.ptp(rows)) if len(rows) else (0, 0)


def test_keys_and_pointer_work_the_player(desktop, tmp_path):
    pose = replace(REST, translations=np.vstack([(0, 0, 0.9), REST.translations[1:]]))
    times = [*range(0, 60, 5), 60, 60.2, *range(65, 105, 5)]
    take = [Poses(t, (replace(pose, doubt=Doubt.DEPTH) if 60 <= t < 61 else pose,)) for t in times]
    messages = [(p.stamp, "/pose/body", encode_poses(TYPES, p, stamped(p.stamp, "world"))) for p in take]
    bag, display = write_bag(tmp_path / "bag", messages), desktop.environment["DISPLAY"]

    def reaches(second, words):
        desktop.do(words)
        return desktop.wait_until(lambda picture: abs(playhead(picture) - second) < 0.5)

    with started("play", bag, "--resolution", 360, "--speed", 0.1, DISPLAY=display) as player:
        desktop.wait_until(lambda picture: figure(picture)[0])
        first = reaches(0, "search --name ^POSE$ windowmove 0 0 windowfocus key space f")
        marked = np.flatnonzero((first[TRACK_ROW] == MARKED).all(1))
        assert np.abs(marked - (LEFT + 0.6 * (RIGHT - LEFT))).mean() < 3
        reaches(10, "key Right Right")
        reaches(60, "key n")
        reaches(55, f"mousemove 63 {BUTTON_ROW} click 1")
        reaches(25, f"mousemove 165 {TRACK_ROW} mousedown 1")
        last = reaches(100, "mousemove 639 100 mouseup 1")
        width, height = figure(last)
        desktop.do("key s")
        desktop.wait_until(lambda picture: figure(picture)[0] < 0.7 * width)
        desktop.do("key t")
        desktop.wait_until(lambda picture: figure(picture)[0] > width and figure(picture)[1] < 0.8 * height)
        desktop.do("key q")
        assert finish(player).stdout.startswith("Played 22 frames.\nDo not trust 0.2 s")
