"""The stage that finds people's landmarks in one camera's frames."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from pose_core.frame import Frame
from pose_core.io.files import as_path
from pose_core.landmarks import Landmarks
from pose_estimation.settings import LandmarkSettings

if TYPE_CHECKING:
    from pose_estimation.tracking2d.hands.tracker import HandTracker
    from pose_estimation.tracking2d.mediapipe_runtime import MediaPipeLandmarker
    from pose_estimation.tracking2d.optical_flow import Bridges
    from pose_estimation.tracking2d.search import Read
    from pose_estimation.tracking2d.tracker import Tracker


def make_landmarker(settings: LandmarkSettings, cameras: int = 1) -> Callable[[Frame], Landmarks]:
    """Make one for each of the `cameras` that are fused, and give it that camera's frames in order."""
    from pose_estimation.detection.depth_sampling import with_depths

    find = with_depths(_colour_tracker(settings, cameras))
    return lambda frame: replace(find(frame), world_from_camera=frame.world_from_camera)


def make_live_landmarker(settings: LandmarkSettings, cameras: int = 1) -> Callable[[Frame], Landmarks]:
    """On one core, body, hands and face take longer than a frame lasts, so they get a spare one."""
    from pose_estimation.detection.litert.runtime import CORES, threads_each

    with threads_each(2 if settings.hands and settings.face and 2 * cameras <= CORES else 1):
        return make_landmarker(settings, cameras)


def _colour_tracker(settings: LandmarkSettings, cameras: int) -> Callable[[Frame], Landmarks]:
    import cv2

    from pose_estimation.tracking2d.camera_motion.lone_camera import LoneCameraTracker
    from pose_estimation.tracking2d.rigid_flow import PART_BRIDGES

    cv2.setNumThreads(1)  # on crops this small, OpenCV's pool spends more time spinning than working
    tracker = _body_tracker(settings, fused=cameras > 1)
    find_bodies: Callable[[Frame], Landmarks] = tracker if cameras > 1 else LoneCameraTracker(tracker)
    bridges = PART_BRIDGES if cameras > 1 and not settings.every_frame else ()
    reads_hands = settings.hands or settings.backend == "litert"
    hands = _hand_tracker(find_bodies, settings, bridges) if reads_hands else None
    if not settings.face:
        return hands or find_bodies

    from pose_estimation.detection.mediapipe.face import FaceDetector, FaceNetwork, ShapeNetwork
    from pose_estimation.tracking2d.faces.tracker import FaceTracker

    networks = FaceDetector(), FaceNetwork(), ShapeNetwork()
    return FaceTracker(hands or find_bodies, *networks, hands.detections if hands else tuple, bridges)


def _hand_tracker(
    find_bodies: Callable[[Frame], Landmarks], settings: LandmarkSettings, bridges: "Bridges"
) -> "HandTracker":
    from pose_estimation.detection.mediapipe.hand import HandNetwork, PalmDetector
    from pose_estimation.tracking2d.hands.tracker import HandTracker

    if settings.hands:
        return HandTracker(find_bodies, PalmDetector(), HandNetwork("lite"), HandNetwork("full"), bridges)
    # Only a close-up needs these, so other footage does not wait for them to load.
    detector, network = cache(PalmDetector), cache(HandNetwork)
    return HandTracker(find_bodies, lambda *at: detector()(*at), lambda *at: network("lite")(*at))


def _body_tracker(settings: LandmarkSettings, fused: bool) -> "Tracker | MediaPipeLandmarker":
    if settings.backend == "mediapipe":
        from pose_estimation.tracking2d.mediapipe_runtime import MediaPipeLandmarker

        return MediaPipeLandmarker(settings.model)

    from pose_estimation.detection.mediapipe.detector import Detector
    from pose_estimation.tracking2d.optical_flow import BRIDGES, LONE_BRIDGES
    from pose_estimation.tracking2d.tracker import Tracker

    read = _network(settings)  # first, so that a bad model is refused before the detector is fetched
    bridges = () if settings.every_frame else BRIDGES if fused else LONE_BRIDGES
    return Tracker(Detector(), read, bridges, settings.people, rivals=fused)


def _network(settings: LandmarkSettings) -> "Read":
    if settings.backend == "heatmap":
        from pose_estimation.detection.heatmap.network import HeatmapNetwork

        return HeatmapNetwork(as_path(settings.model))

    from pose_estimation.detection.mediapipe.body import BodyNetwork

    return BodyNetwork(settings.model)
