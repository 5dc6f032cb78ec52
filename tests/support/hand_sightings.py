"""Hand landmarks made straight from a known hand, for tests that need no pixels."""

from dataclasses import replace

import numpy as np

from pose_core.hand import FINGER_ANGLES
from pose_core.hand_pose import HandModel, HandPose
from pose_core.landmarks import HandSighting
from pose_estimation.fit.camera_rays import crop_axes
from pose_estimation.fit.hands.model import DISPLACED

MODELS = {side: HandModel(side, coupled=False) for side in ("left", "right")}
_BONE_BEFORE = [0, *(0 if point % 4 == 1 else point - 1 for point in range(1, 21))]


def playing(side, time, **changes):
    """A hand whose fingers close and open, each at its own pace."""
    angles = {
        f"{finger}_{joint}_flexion": reach * (1 - np.cos(pace * time + 1)) / 2
        for finger, pace in (("index", 3), ("middle", 4), ("ring", 2.5), ("little", 3.5))
        for joint, reach in (("mcp", 1.1), ("pip", 1.4), ("dip", 0.8))
    }
    return replace(HandPose.relaxed(side).with_values(angles), **changes)


def hand_sighting(camera, pose, rng, track=None):
    frames = MODELS[pose.side].frames(pose)[1:]
    shifts = DISPLACED * (1, 1 if pose.side == "left" else -1, 1)
    points = frames[:, :3, 3] + (frames[_BONE_BEFORE, :3, :3] @ shifts[..., None])[..., 0]
    middle = (points.mean(0) - camera.position) @ camera.rotation
    crop = camera.rotation @ crop_axes(middle / middle[2]).T
    metric = (points - points.mean(0)) @ crop + rng.normal(0, 0.003, points.shape)
    pixels = camera.project(points + rng.normal(0, 0.001, points.shape))
    return HandSighting(pose.side, track, pixels, 0.95, metric)


def angle_error(hand, pose):
    """A `TrackedHand`'s mean error in degrees."""
    true = pose.named()
    return np.degrees(np.mean([abs(hand.angles[name] - true[name]) for name in FINGER_ANGLES]))
