"""The window's model: the hand's pose, its keyframes, and the present time."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from hand_studio.animation import Animation, Keyframe, Motion
from hand_studio.animation_file import read_animation, write_animation
from hand_studio.gestures import GESTURES
from hand_studio.recording.replay import Replay
from hand_studio.settings import HandSettings
from hand_studio.space import BOUNDS, DISPLAY_SCALE, rest_pose
from hand_studio.window import Feed
from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.hand_pose import HandModel, HandPose


class Studio(QObject):
    moved = Signal()
    """The pose has changed."""
    changed = Signal()
    """Something other than the pose has changed."""

    def __init__(self, hand: HandSettings, feed: Feed | None = None) -> None:
        super().__init__()
        self.feed, self.following = feed, feed is not None
        self.time, self.playing, self.looping = 0.0, False, True
        self.animation = self._saved = Animation(hand)
        self.replay: Replay | None = None
        self.pose = rest_pose(hand)
        self.set_hand(hand)

    @property
    def motion(self) -> Motion:
        """What plays: an opened recording, or else the keyframes."""
        return self.replay or self.animation

    @property
    def unsaved(self) -> bool:
        return bool(self.animation.keyframes) and self.animation is not self._saved

    def set_hand(self, hand: HandSettings) -> None:
        """The keyframes keep their own last joints, so that trying the coupling loses nothing."""
        self.hand, self.model = hand, HandModel(hand.side, hand.coupling)
        if hand != self.animation.hand:
            self.animation = replace(self.animation, hand=hand)
        self._show(self.pose)
        self.changed.emit()

    def edit(self, pose: HandPose) -> None:
        """Pose the hand, which stops whatever else was moving it."""
        self._show(pose)
        if self.playing or self.following:
            self.play(False)

    def set_value(self, name: str, value: float) -> None:
        self.edit(self.model.set_value(self.pose, name, value))

    def drag(self, keypoint: int, target: Floats) -> None:
        self.edit(self.model.reach(self.pose, keypoint, target))

    def gesture(self, name: str) -> None:
        self.edit(self.pose.with_values(GESTURES[name]))

    def reset(self) -> None:
        self.edit(rest_pose(self.hand))

    def seek(self, time: float) -> None:
        self.time = time
        # Past the last keyframe the hand stays as it is, ready to become the next one.
        if self.replay or (self.animation.keyframes and time <= self.animation.duration):
            self._show(self.motion.pose_at(time))
        self.changed.emit()

    def play(self, playing: bool) -> None:
        self.playing, self.following = playing and bool(self.motion.duration), False
        if self.playing and self.time >= (self.motion.duration or 0):
            self.time = 0.0
        self.changed.emit()

    def loop(self, looping: bool) -> None:
        self.looping = looping
        self.changed.emit()

    def follow(self, following: bool) -> None:
        self.playing, self.following = self.playing and not following, following
        self.changed.emit()

    def advance(self, seconds: float) -> None:
        """Let this much time pass."""
        if self.following and self.feed and (pose := self.feed(self.pose)):
            self._show(pose)
        elif self.playing and (end := self.motion.duration):
            time = self.time + seconds
            self.playing = self.looping or time < end
            self.seek(time % end if self.looping else min(time, end))

    def add_keyframe(self) -> None:
        self.set_animation(self.animation.with_keyframe(Keyframe(round(self.time, 3), self.pose.values)))

    def remove_keyframe(self) -> None:
        if not self.replay:
            self.set_animation(self.animation.without(self.time))

    def set_animation(self, animation: Animation) -> None:
        self.animation, self.replay, self.playing = animation, None, False
        self.changed.emit()

    def open(self, path: Path) -> None:
        """Opens an animation, or any file of a recording. A recording starts to play."""
        if is_animation(path):
            self._saved = read_animation(path)
            self.set_animation(self._saved)
        else:
            self.replay = Replay(path)
        was_saved = not self.unsaved
        self.set_hand(self.motion.hand)
        self._saved = self.animation if was_saved else self._saved
        self.seek(0.0)
        if self.replay:
            self.play(True)

    def save(self, path: Path) -> None:
        if not self.animation.keyframes:
            raise PoseError("There are no keyframes to save. Add some, or save the pose.")
        write_animation(self.animation.for_hand(self.hand), path)
        self._saved = self.animation
        self.changed.emit()

    def still(self) -> Animation:
        """The present pose as an animation."""
        return Animation(self.hand, (Keyframe(0.0, self.pose.values),))

    def _show(self, pose: HandPose) -> None:
        values = pose.values.clip(*np.transpose(list(BOUNDS.values())) / DISPLAY_SCALE)
        self.pose = self.model.limit(replace(rest_pose(self.hand), values=values))
        self.moved.emit()


def is_animation(path: Path) -> bool:
    return path.suffix.lower() == ".toml" and not path.name.endswith(".rig.toml")
