"""Adds the camera's own motion to the landmarks of a camera that has no rig to hold it."""

from collections.abc import Callable
from dataclasses import replace

from pose_core.frame import Frame, brightness
from pose_core.landmarks import Landmarks
from pose_estimation.tracking2d.camera_motion.cuts import CutDetector, has_jumped
from pose_estimation.tracking2d.camera_motion.estimator import CameraMotionEstimator


class LoneCameraTracker:
    """Cuts are found before the people, who are then searched afresh. The background is what they leave."""

    def __init__(self, find_people: Callable[[Frame, bool], Landmarks]) -> None:
        self._find_people, self._cuts, self._estimator = find_people, CutDetector(), CameraMotionEstimator()
        self._last: Landmarks | None = None
        """The last view that showed somebody."""

    def __call__(self, frame: Frame) -> Landmarks:
        change = self._cuts(brightness(frame.picture))
        view = self._find_people(frame, change.cut)
        if self._last and has_jumped(self._last, view):
            change = replace(change, cut=True)
        self._last = view if view.people else self._last
        return replace(view, camera_motion=self._estimator(frame, view.people, change))
