"""Landmarks made straight from a known skeleton, for tests of the fit that need no pixels."""

from dataclasses import replace

import numpy as np

from pose_core.cameras.camera import Camera, look_at
from pose_core.geometry import quaternions
from pose_core.geometry.vectors import rigid, unit
from pose_core.landmarks import JOINTS, Landmarks, Sighting
from pose_core.model.kinematics import Kinematics
from pose_core.person import BONES, keypoints
from pose_core.rig import Rig
from pose_estimation.detection.keypoint_models import keypoint_models
from pose_estimation.fit.model import REST, SIZE, SKELETON

KINEMATICS = Kinematics(SKELETON)
LIMB_JOINTS = [*range(11, 17), *range(23, 29)]
EXCHANGED = [
    JOINTS.index(name.replace("left", "@").replace("right", "left").replace("@", "right")) for name in JOINTS
]


def ring(count, span=1.3):
    """Cameras 3.5 m from the origin, spread over `span` radians in front of the person."""
    cameras = []
    for i, bearing in enumerate(np.linspace(-span / 2, span / 2, count)):
        place = look_at((3.5 * np.cos(bearing), 3.5 * np.sin(bearing), 1.3 + 0.5 * (i % 2)), (0, 0, 0.9))
        cameras.append(replace(Camera.ideal(f"cam{i}", (1280, 720)), world_from_camera=place))
    return Rig(tuple(cameras))


def standing(**changes):
    return REST + SKELETON.coordinates({"z": 0.869} | changes)


def exercising(time, **changes):
    """Waves the left arm high and the right arm low, and lifts the left knee, all out of step."""
    wave, lift = np.sin(4 * time), (1 - np.cos(2.7 * time)) / 2
    moves = {
        "left_shoulder_elevation": 1.4 + 0.8 * wave,
        "left_elbow_flexion": 0.6,
        "right_shoulder_flexion": 0.6 + 0.5 * np.sin(3.1 * time),
        "right_elbow_flexion": 0.7 + 0.5 * np.sin(5 * time),
        "left_hip_flexion": lift,
        "left_knee_flexion": 1.3 * lift,
        "spine_bend": 0.1 * wave,
    }
    return standing(**moves | changes)


def true_joints(x):
    KINEMATICS.move(x)
    parts = ("UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot")
    return KINEMATICS.positions[[BONES.index(side + part) for part in parts for side in ("left", "right")]]


def error(pose, x):
    """The limb joints' mean distance from the truth, in metres."""
    return np.linalg.norm(keypoints(pose)[0][LIMB_JOINTS] - true_joints(x), axis=1).mean()


def sighting(camera, x, rng, track=0, name="mediapipe", noise=0.005):
    """As a network would give it, with the habits that its `KeypointModel` owns up to."""
    KINEMATICS.move(x)
    model, links = keypoint_models()[name], len(BONES) + np.arange(len(JOINTS))
    offsets = (KINEMATICS.orientations(links) @ model.displacements[..., None])[..., 0] * np.exp(x[SIZE])
    points = KINEMATICS.positions[links] + offsets + rng.normal(0, noise, (len(JOINTS), 3))
    hips = points[23:25].mean(0)
    away = unit(points[[11, 12, 23, 24]].mean(0) - camera.position)
    right = unit(np.cross(camera.rotation[:, 1], away))
    crop = np.column_stack([right, np.cross(away, right), away])
    pixels = model.shifted @ camera.project(points)
    inside = ((pixels >= 0) & (pixels <= camera.size)).all(1)
    metric = (points - hips) @ crop
    exact = metric.copy()
    for _ in range(3):
        metric += exact - model.corrected(pixels, metric)[1]
    metric += rng.normal(0, 0.02, points.shape)
    return Sighting(
        track, pixels, np.where(inside, 0.99, 0.02) * np.isin(JOINTS, model.keypoints), metric, name
    )


def film(camera, motion, seconds, rate=30, start=0.0, seed=0):
    """`motion(time)` gives coordinates, or None when nobody is there."""
    rng = np.random.default_rng([seed, *camera.name.encode()])
    clip = []
    for time in start + np.arange(round(seconds * rate)) / rate:
        x = motion(time)
        people = () if x is None else (sighting(camera, x, rng),)
        clip.append(Landmarks(camera.name, float(time), camera.size, people))
    return clip


def altered(clip, change, start=0.0, end=np.inf):
    """The clip with `change(sighting)` applied between two times."""
    return [replace(v, people=tuple(map(change, v.people))) if start <= v.stamp < end else v for v in clip]


def exchange(person, rows=slice(None)):
    order = np.arange(len(JOINTS))
    order[rows] = np.array(EXCHANGED)[rows]
    return Sighting(person.track, person.pixels[order], person.confidence[order], person.metric[order])


def mirror(person, width=1280):
    other = exchange(person)
    return replace(other, pixels=other.pixels * (-1, 1) + (width - 1, 0), metric=other.metric * (-1, 1, 1))


def merged(*clips):
    return sorted((view for clip in clips for view in clip), key=lambda view: view.stamp)


def circling(time):
    """Exercises while gliding round a circle of 0.8 m, facing along it."""
    angle = 0.9 * time
    return exercising(time, x=0.8 * np.sin(angle), y=-0.8 * np.cos(angle), hips_yaw=angle)


def worst_angle(rig, truth):
    """The largest error of the rotation between two cameras, in radians."""
    turns = [a.rotation @ b.rotation.T for a, b in zip(rig.cameras, truth.cameras, strict=True)]
    return max(np.arccos(min((np.trace(a.T @ b) - 1) / 2, 1)) for a in turns for b in turns)


def knocked(camera, degrees):
    """The camera, tilted about its own X axis."""
    turn = rigid(quaternions.to_matrix(quaternions.from_vector(np.radians([degrees, 0, 0]))))
    return replace(camera, world_from_camera=camera.world_from_camera @ turn)
