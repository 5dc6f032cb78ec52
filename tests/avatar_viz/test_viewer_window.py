"""The real window, on an X server of its own, worked with a real pointer and keys."""

import subprocess
import sys

import numpy as np

from tests.support.desktop import HEIGHT, WIDTH

# A virtual camera films in a thread beside the window, as in the demo.
SHOW = """
import threading, time
from avatar_retarget.avatar import load_avatar
from avatar_viz import performer
from avatar_viz.demo_scene import demo_cameras
from avatar_viz.settings import ViewerSettings
from avatar_viz.viewer import Viewer
from pose_core.pose import Poses

avatar = load_avatar()
pose = performer.demo(avatar.rest).pose_at(performer.MARKS["raised_hand"])
camera = demo_cameras(avatar, (160, 90))[0]
done = threading.Event()

def film():
    while not done.wait(0.1):
        viewer.show_view(camera.film(Poses(time.time(), (pose,))), None)
    camera.close()

with Viewer(avatar, ViewerSettings(resolution=270)) as viewer:
    thread = threading.Thread(target=film)
    thread.start()
    while viewer.draw(time.time()):
        viewer.show_poses(Poses(time.time(), (pose,)))
        time.sleep(0.03)
    done.set()
    thread.join()
"""


def hand(picture):
    """The mean column of the skin above the head, from the window's middle."""
    strip = picture[:45, 140:340]
    columns = np.argwhere((strip[..., 0] > strip[..., 2] + 30) & (strip[..., 2] > 60))[:, 1]
    return columns.mean() - 100 if len(columns) > 30 else 0


def shirt(picture):
    return np.count_nonzero(picture[..., 1] > picture[..., 0] + 60)


def test_a_window_opens_on_a_driver_with_too_few_samples(desktop):
    script = """
from panda3d.core import NodePath
from avatar_viz.rendering.canvas import Canvas
canvas = Canvas(NodePath(""), (64, 64), "POSE", samples=64)
canvas.draw()
assert canvas.output.get_fb_properties().multisamples < 64
"""
    subprocess.run([sys.executable, "-c", script], env=desktop.environment, check=True, timeout=120)


def test_keys_and_pointer_work_the_view(desktop, tmp_path):
    command = [sys.executable, "-c", SHOW]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=desktop.environment, cwd=tmp_path, **options) as viewer:
        try:
            desktop.wait_until(lambda p: shirt(p) > 1000)
            desktop.do("search --name ^POSE$ windowmove 0 0 windowfocus mousemove 100 150")
            first = desktop.wait_until(lambda p: hand(p) < -10 and shirt(p[:90, 360:480]) > 10)
            desktop.do("key m")
            desktop.wait_until(lambda p: hand(p) > 10)
            desktop.do("key m mousedown 1 key c")
            desktop.wait_until(lambda p: hand(p) < -10 and not shirt(p[:90, 360:480]))
            desktop.do("mousemove 310 150 mouseup 1")  # half a turn
            desktop.wait_until(lambda p: hand(p) > 10)
            desktop.do("click --repeat 4 4")
            desktop.wait_until(lambda p: shirt(p) > 2 * shirt(first))
            desktop.do("key r")
            desktop.wait_until(lambda p: hand(p) < -10 and shirt(p) < 1.1 * shirt(first))
            desktop.do(f"search --name ^POSE$ windowsize {WIDTH} {HEIGHT}")
            desktop.wait_until(lambda p: 1.6 < shirt(p) / shirt(first) < 1.95)
            desktop.do("key q")
            assert (viewer.communicate(timeout=60)[0], viewer.returncode) == ("", 0)
        finally:
            viewer.kill()
    assert not list(tmp_path.glob("*.mp4"))
