"""The stage that finds people's landmarks in one camera's frames."""

from collections.abc import Callable

from pose_core.frame import Frame
from pose_core.landmarks import Landmarks
from pose_estimation.settings import LandmarkSettings


def make_landmarker(settings: LandmarkSettings, cameras: int = 1) -> Callable[[Frame], Landmarks]:
    """Make one for each of the `cameras` that are fused, and give it that camera's frames in order."""
    import cv2

    cv2.setNumThreads(1)  # on crops this small, OpenCV's pool spends more time spinning than working
    find_bodies = _body_finder(settings, rivals=cameras > 1)
    if not settings.hands:
        return find_bodies

    from pose_estimation.hands.tracker import HandTracker
    from pose_estimation.networks.hand import HandNetwork, PalmDetector

    return HandTracker(find_bodies, PalmDetector(), HandNetwork("full"), HandNetwork("lite"))


def _body_finder(settings: LandmarkSettings, rivals: bool) -> Callable[[Frame], Landmarks]:
    if settings.backend == "mediapipe":
        from pose_estimation.mediapipe_backend import MediaPipeLandmarker

        return MediaPipeLandmarker(settings.model)

    from pose_estimation.networks.body import BodyNetwork
    from pose_estimation.networks.detector import Detector
    from pose_estimation.tracker import Tracker

    return Tracker(Detector(), BodyNetwork(settings.model), not settings.every_frame, settings.people, rivals)
