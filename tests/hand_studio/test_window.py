"""The real window, worked with Qt's own pointer and keys."""

from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("PySide6")

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QPushButton

from hand_studio.animation_file import read_animation
from hand_studio.gestures import GESTURES
from hand_studio.settings import HandSettings
from hand_studio.window import open_studio
from pose_core.errors import PoseError
from pose_core.hand import FREEDOMS
from tests.support.hand_recordings import whole_frames

LEFT, CONTROL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def news():
    """What the window's feed has to tell: values, or an error."""
    return []


@pytest.fixture
def window(news, monkeypatch):
    def feed(pose):
        if news and isinstance(news[0], Exception):
            raise news[0]
        return pose.with_values(news.pop()) if news else None

    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    errors = []
    monkeypatch.setattr(
        "sys.excepthook", lambda *error: errors.append(error)
    )  # where Qt sends a slot's errors
    window = open_studio(HandSettings(), feed=feed)
    assert QTest.qWaitForWindowActive(window)
    yield window
    window.shut()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not errors


def wait(condition):
    for _ in range(3000):
        if condition():
            return
        QTest.qWait(10)
    pytest.fail("it never happened")


def click(window, text):
    (button,) = (each for each in window.findChildren(QPushButton) if each.text() == text)
    QTest.mouseClick(button, LEFT)


def enter(field, text):
    field.selectAll()
    QTest.keyClicks(field, f"{text}\r")


def drag(widget, start, end):
    QTest.mousePress(widget, LEFT, pos=start)
    QTest.mouseMove(widget, end)
    QTest.mouseRelease(widget, LEFT, pos=end)


def answer(monkeypatch, yes):
    buttons = QMessageBox.StandardButton
    monkeypatch.setattr(QMessageBox, "question", lambda *_: buttons.Yes if yes else buttons.No)


def choose_file(monkeypatch, name):
    for dialog in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, dialog, lambda *_: (name, ""))


def message(window):
    (box,) = (box for box in window.findChildren(QMessageBox) if box.isVisible())
    box.close()
    return box.text()


def degrees(window, name):
    return np.degrees(window.studio.pose.named()[name])


def pixels(view):
    return view.grab().toImage()


def test_every_value_has_a_slider_and_a_number_that_move_the_hand(window):
    sliders = {name: slider for tab in window.angle_tabs.values() for name, slider in tab.sliders.items()}
    assert set(sliders) == set(FREEDOMS)
    before = [pixels(view) for view in window.views]
    enter(sliders["index_pip_flexion"].number, 90)
    assert sliders["index_pip_flexion"].slider.value() == 900
    assert (sliders["index_dip_flexion"].number.value(), sliders["index_dip_flexion"].isEnabled()) == (
        60,
        False,
    )
    assert "90.0   60.0" in window.readout.fingers.text()
    assert all(pixels(view) != old for view, old in zip(window.views, before, strict=True))
    enter(sliders["ring_mcp_abduction"].number, 20)
    QTest.keyClick(sliders["ring_mcp_flexion"].slider, Qt.Key.Key_End)
    assert [degrees(window, f"ring_mcp_{way}") for way in ("flexion", "abduction")] == pytest.approx(
        [95, 0], abs=0.01
    )
    window.view_tab.coupling.click()
    enter(sliders["index_dip_flexion"].number, 5)
    assert [degrees(window, f"index_{joint}_flexion") for joint in ("pip", "dip")] == pytest.approx([90, 5])
    QTest.keyClick(window, "r")
    assert degrees(window, "index_pip_flexion") == pytest.approx(21)


def test_dragging_a_fingertip_poses_that_finger(window):
    view = window.views[0]
    before = view.tips()
    start = QPoint(*before[1].round().astype(int).tolist())
    drag(view, start, start + QPoint(15, 70))
    moves = view.tips() - before
    assert moves[1] == pytest.approx((15, 70), abs=3)
    assert np.abs(np.delete(moves, 1, axis=0)).max() < 0.01


def test_each_view_has_its_own_camera_style_and_zoom(window):
    main, small = window.views[:2]
    before = pixels(small)
    drag(main, QPoint(10, 10), QPoint(90, 10))
    assert main.camera().position[1] < -0.1
    zero, plain = QPointF(), Qt.KeyboardModifier.NoModifier
    wheel = QWheelEvent(
        zero, zero, QPoint(), QPoint(0, 120), LEFT, plain, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(main, wheel)
    QTest.keyClick(window, "3")
    QTest.keyClick(window, "6", CONTROL)
    camera, style, zoom = window.view_tab.viewports[0]
    assert (camera.currentText(), style.currentText(), zoom.value()) == (
        "3 lower right front",
        "voxels",
        1.12,
    )
    assert pixels(small) == before
    QTest.keyClick(window.view_tab.viewports[1][1], Qt.Key.Key_Down)
    assert pixels(small) != before
    QTest.mouseDClick(small, LEFT)
    assert (camera.currentIndex(), style.currentText()) == (0, "wireframe")
    QTest.keyClick(window, "r", Qt.KeyboardModifier.ShiftModifier)
    assert pixels(small) == before


def test_each_switch_changes_the_picture_and_every_action_has_help(window):
    for key, name in zip("plnd", window.view_tab.switches, strict=True):
        before, was = pixels(window.views[0]), window.view_tab.switches[name].isChecked()
        QTest.keyClick(window, key)
        assert pixels(window.views[0]) != before
        assert window.view_tab.switches[name].isChecked() != was
    actions = [action for action in window.findChildren(QAction) if action.text() and not action.menu()]
    assert len(actions) > 40
    assert all(action.statusTip() for action in actions)


def test_keyframes_play_save_and_load(window, monkeypatch):
    ruler, studio = window.timeline.ruler, window.studio
    for time, gesture in ((0, "Flat"), (0.3, "Fist"), (2, "Point")):
        enter(window.timeline.time, time)
        click(window, gesture)
        QTest.keyClick(window, "k")
    QTest.mouseClick(ruler, LEFT, pos=QPoint(round(ruler.column(2)) + 3, 10))
    QTest.keyClick(window, Qt.Key.Key_Delete)
    assert studio.animation.duration == 0.3
    QTest.keyClick(window, "o")
    QTest.keyClick(window, " ")
    assert studio.playing
    wait(lambda: not studio.playing)
    assert degrees(window, "index_pip_flexion") == pytest.approx(98)
    QTest.keyClick(window, "o")
    QTest.keyClick(window, " ")
    studio.advance(0.45)
    assert (studio.playing, degrees(window, "index_pip_flexion")) == (True, pytest.approx(49))

    answer(monkeypatch, yes=False)
    assert not window.close()
    choose_file(monkeypatch, "mine")
    QTest.keyClick(window, "s", CONTROL)
    assert len(read_animation(Path("mine.toml")).keyframes) == 2
    QTest.keyClick(window, "n", CONTROL)
    assert not studio.animation.keyframes
    choose_file(monkeypatch, "mine.toml")
    QTest.keyClick(window, "o", CONTROL)
    assert (studio.animation.duration, degrees(window, "index_pip_flexion"), studio.unsaved) == (
        0.3,
        0,
        False,
    )
    Path("mine.toml").write_text("[[keyframe]]\ngestrue = 'fist'")
    QTest.keyClick(window, "o", CONTROL)
    assert "Did you mean gesture" in message(window)
    assert studio.animation.duration == 0.3


def test_it_records_cancels_asks_before_replacing_and_plays_back(window, monkeypatch):
    tab = window.record_tab
    enter(tab.fields["size"], "96 by 72")
    click(window, "Record")
    assert "640x480" in message(window)
    for field, text in ((tab.fields["size"], "96x72"), (tab.fields["cameras"], "2"), (tab.frames, 99999)):
        enter(field, text)
    click(window, "Record")
    wait(lambda: tab.progress.value() > 5)
    click(window, "Cancel")
    frames = whole_frames("recordings/hand", [2])
    assert f"Wrote {frames} of 99999" in tab.outcome.text()

    enter(tab.frames, 3)
    for yes, expected in ((False, frames), (True, 3)):
        answer(monkeypatch, yes)
        click(window, "Record")
        wait(lambda: not tab.recorder)
        assert whole_frames("recordings/hand", [2]) == expected
    click(window, "Play back")
    assert window.studio.playing
    recorded = Path("recordings/hand.002.000000.ang").read_text()
    assert f"index_dip_flexion {degrees(window, 'index_dip_flexion'):.6f}" in recorded


def test_it_follows_a_feed_within_limits_until_told_to_stop(window, news):
    news.append(GESTURES["fist"] | {"thumb_ip_flexion": 3.0})
    wait(lambda: not news)
    assert [degrees(window, name) for name in ("ring_pip_flexion", "thumb_ip_flexion")] == pytest.approx(
        [98, 85]
    )
    QTest.keyClick(window, "f")
    news.append(PoseError("The webcam is gone."))
    QTest.qWait(100)
    QTest.keyClick(window, "f")
    wait(lambda: not window.studio.following)
    assert message(window) == "The webcam is gone."
