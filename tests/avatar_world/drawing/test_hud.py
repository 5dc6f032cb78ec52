"""The fitness game's screens, as drawn."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from panda3d import core as p3d

from avatar_viz.display.overlay import Overlay
from avatar_viz.rendering.canvas import Canvas
from avatar_world.drawing import hud
from tests.support.world.fitness import LEGS, Player, doing, hands_up


@cache
def screens():
    """The last of each phase."""
    player = Player(hidden=LEGS)
    player.do(hands_up(1.3))
    player.choose("left")
    framing, player.hidden = player.screen, ()
    player.wait_for("exercise")
    player.do(doing("squat") + hands_up(2.2))
    return {screen.phase: screen for screen in [*player.screens, framing]}


@pytest.fixture(scope="module", params=[(320, 180), (200, 260)], ids=str)
def draw(request):
    """Gives a screen's RGBA."""
    size, overlay = request.param, Overlay()
    canvas, display = Canvas(p3d.NodePath("nothing"), size), hud.Hud(overlay)
    overlay.resize(*size)
    canvas.set_overlay(overlay.camera)

    def draw(screen):
        display.show(screen, size)
        canvas.draw()
        return canvas.pixels()[::-1, :, [2, 1, 0, 3]]

    yield draw
    canvas.close()


def area(picture, colour):
    return (np.abs(picture - 255 * np.array(colour)).max(2) < 12).sum()


def test_every_screen_fits_the_picture_even_with_long_texts(draw):
    assert len(screens()) == 6
    summary = screens()["summary"]
    wordy = replace(summary, title="Long " * 20, message="word " * 30, results=summary.results * 3)
    for screen in (*screens().values(), wordy):
        alpha = draw(screen)[..., 3]
        assert alpha.mean() > 3
        assert not alpha[[0, -1]].any() and not alpha[:, [0, -1]].any()


def test_an_exercise_leaves_the_player_and_the_companion_in_view(draw):
    alpha = draw(screens()["exercise"])[..., 3]
    height, width = alpha.shape
    assert not alpha[height // 4 : 4 * height // 5, 3 * width // 10 :].any()


def test_the_ring_fills_with_the_count(draw):
    screen = replace(screens()["exercise"], target=8, gauge=0, flash=0, both_hands=0, tone="plain")
    none, half, whole = (area(draw(replace(screen, count=count)), hud.GREEN) for count in (0, 4, 8))
    assert none == 0 and half / whole == pytest.approx(0.5, abs=0.06)


def test_only_what_the_course_misses_is_red(draw):
    screen = screens()["framing"]
    assert area(draw(screen), hud.RED) > 50
    assert area(draw(replace(screen, needs_legs=False)), hud.RED) == 0
