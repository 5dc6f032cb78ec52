"""The world: its window's rate, what sixteen avatars cost its viewer, and what the demo costs."""

import shutil
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial

import numpy as np

from avatar_retarget.avatar import load_avatar
from avatar_viz import moves, performer
from avatar_viz.rendering.canvas import has_display
from avatar_viz.settings import ViewerSettings
from avatar_world.drawing.viewer import WorldViewer
from avatar_world.room import clouds
from avatar_world.room.postures import PoseInterpolator, on_avatar, posture_of
from avatar_world.room.visit import Guest, Visit
from avatar_world.world import World
from bench.harness import CHECKOUT, POSE, Command, print_table, scratch, timed
from bench.race import Job, race
from pose_core.pose import Pose, Poses
from pose_ros.bags.cdr import TYPES, deserialize, serialize
from pose_ros.codecs.messages import header

FRAMES, RATE = 120, 30
DRAWN = 4
"""Frames that are also drawn."""


class Guests:
    """They go through the demo's poses, out of step, in full view. Each frame brings a packet from each."""

    def __init__(self, rest: Pose, count: int) -> None:
        self._rest, motion = rest, performer.demo(rest)
        self._track = [posture_of(motion.pose_at(frame / RATE), rest) for frame in range(FRAMES + 3 * count)]
        self._glides = [PoseInterpolator(self._track[0], 0) for _ in range(count)]
        self._bytes = b""

    def relay(self, frame: int) -> None:
        """The room node's part: interpolation."""
        now = frame / RATE
        for index, glide in enumerate(self._glides):
            glide.set_target(self._track[frame + 3 * index], now - 0.02, 1 / RATE)
        self._postures = [glide.at(now) for glide in self._glides]

    def send(self) -> None:
        guests = []
        for index, pose in enumerate(self._postures):
            translations = pose.translations.copy()
            translations[0, :2] += 1 + 1.5 * (index // 5), 1.2 * (index % 5 - 2)
            guests.append(Guest(f"Guest {index}", replace(pose, person=index, translations=translations)))
        self._bytes = serialize(clouds.encode_guests(TYPES, guests, header(TYPES, 0, "world")))

    def visit(self) -> Visit:
        """The world node's part."""
        guests = clouds.decode_guests(deserialize(self._bytes, "sensor_msgs/msg/PointCloud2"))
        return Visit(tuple(Guest(guest.name, on_avatar(guest.pose, self._rest)) for guest in guests))


def frame_costs(count: int) -> tuple[object, ...]:
    """One local player kicks at goal beside the companion; the others are guests."""
    avatar, settings = load_avatar(), ViewerSettings()
    kick, world, guests = moves.kick(avatar.rest), World(avatar.rest), Guests(avatar.rest, count - 1)
    costs = []
    with (
        scratch() as folder,
        WorldViewer(world, avatar, settings, folder / "world.mp4", guests.visit) as viewer,
    ):
        for frame in range(FRAMES):
            now = frame / RATE
            poses = Poses(now, (kick.pose_at(now),))
            world.track(poses, poses)
            began = time.process_time()
            guests.relay(frame)
            relayed = time.process_time() - began
            guests.send()
            costs.append(relayed + timed(partial(viewer.prepare, now))[1])
        viewer.draw(now)
        drawing = timed(lambda: [viewer.draw(now + (1 + step) / RATE) for step in range(DRAWN)])[1] / DRAWN
    mean, slow = 1000 * np.mean(costs[1:]), 1000 * np.percentile(costs[1:], 95)
    return count, mean, slow, 1000 * drawing - mean


def window_rate(count: int) -> tuple[object, ...]:
    """As fast as it can, once the resolution has settled."""
    avatar = load_avatar()
    kick, world, guests = moves.kick(avatar.rest), World(avatar.rest), Guests(avatar.rest, count - 1)
    with WorldViewer(world, avatar, ViewerSettings(), None, guests.visit) as viewer:

        def draw(frames: range) -> None:
            for frame in frames:
                poses = Poses(frame / RATE, (kick.pose_at(frame / RATE),))
                world.track(poses, poses)
                guests.relay(frame)
                guests.send()
                viewer.draw(poses.stamp)

        draw(range(FRAMES // 2))
        began, frames = time.perf_counter(), range(FRAMES // 2, FRAMES)
        cpu = timed(partial(draw, frames))[1]
        return (
            count,
            round(720 * viewer.scale),
            len(frames) / (time.perf_counter() - began),
            1000 * cpu / len(frames),
        )


def print_window_rates() -> None:
    print_table(
        "A 720p window, with the companion too",
        ["avatars", "scene's height", "frames/s", "CPU ms a frame, all threads"],
        map(window_rate, (1, 3)),
    )


def main() -> None:
    if has_display():
        print_window_rates()
    elif shutil.which("xvfb-run"):
        program = sys.executable, "-c", "from bench.world import print_window_rates; print_window_rates()"
        subprocess.run(["xvfb-run", "-a", "-s", "-screen 0 1280x720x24", *program], cwd=CHECKOUT, check=True)
    else:
        print("\nThe window's rate needs a display, or xvfb-run.")
    print_table(
        "CPU ms a frame: decoding, interpolation, controls, physics, the companion, posing and text",
        ["avatars", "mean", "95th percentile", "drawing and encoding, 720p"],
        map(frame_costs, (1, 16)),
    )
    with scratch() as folder:

        def demo(frames: int) -> Command:
            return POSE, "demo", "--world", "--seconds", str((frames - 0.5) / RATE), "-o", folder / "demo.mp4"

        race("The demo in the world, from pixels to a 720p video", [Job("demo --world", 20, demo)])


if __name__ == "__main__":
    main()
