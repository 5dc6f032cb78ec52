"""One view's landmarks, and the fitted skeletons' keypoints, as point clouds."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pose_core import face_mesh
from pose_core.arrays import Floats, Ints
from pose_core.face import SHAPES
from pose_core.hand import KEYPOINTS
from pose_core.humanoid import SIDES
from pose_core.landmarks import JOINTS, CameraMotion, FaceSighting, HandSighting, Landmarks, Sighting
from pose_core.person import keypoints
from pose_core.pose import Poses
from pose_ros.codecs.clouds import decode_cloud, encode_cloud
from pose_ros.codecs.messages import BadMessage, Message, Types, seconds

_SHARED = [
    ("x", "<f4"),
    ("y", "<f4"),
    ("z", "<f4"),
    ("confidence", "<f4"),
    ("person", "<u4"),
    ("joint", "<u4"),
]
KEYPOINT = np.dtype(_SHARED)
_REQUIRED = [*_SHARED, ("u", "<f4"), ("v", "<f4"), ("image_width", "<u2"), ("image_height", "<u2")]
_NAME_BYTES = 14
LANDMARK = np.dtype(
    [
        *_REQUIRED,
        ("shot", "<u4"),
        ("camera_rotation", "<f4", 3),
        ("focal_length", "<f4"),
        ("depth", "<f4"),
        ("translating", "u1"),
        ("placed_hand", "u1"),
        ("model", "u1", _NAME_BYTES),
    ]
)
"""The `CameraMotion`, with a rotation vector, and the model's name, padded with zeros, are optional.

So is `placed_hand`, which is 1 on the wrist of each of a body's `placed_hands`, and a depth camera's `depth`.
"""
_WRISTS = {side: JOINTS.index(f"{side}_wrist") for side in SIDES}

BODY = np.arange(len(JOINTS))
HANDS = {side: len(JOINTS) + i * len(KEYPOINTS) + np.arange(len(KEYPOINTS)) for i, side in enumerate(SIDES)}
_MESH = HANDS["right"][-1] + 1
FACE = _MESH + np.array(face_mesh.POINTS)
FACE_SHAPES = _MESH + face_mesh.MESH_SIZE + np.arange(len(SHAPES))
"""The numbers of the joints. Each of a face's shapes has a point too, with its weight as `confidence`."""
NO_BODY = 2**32 - 1
"""The `person` of a hand or a face that a view sees by itself."""


def encode_landmarks(types: Types, view: Landmarks, header: Message) -> Message:
    parts = [np.zeros(0, LANDMARK)]
    sightings: list[Sighting | HandSighting | FaceSighting] = [*view.people, *view.hands, *view.faces]
    for seen in sightings:
        joints = (
            HANDS[seen.side]
            if isinstance(seen, HandSighting)
            else BODY
            if isinstance(seen, Sighting)
            else FACE
        )
        person = NO_BODY if seen.track is None else seen.track
        rows = _points(LANDMARK, person, joints, seen.metric, seen.confidence)
        rows["u"], rows["v"] = seen.pixels.T
        if isinstance(seen, Sighting):
            rows["model"] = list(seen.model.encode().ljust(_NAME_BYTES, b"\0"))
            rows["placed_hand"][[_WRISTS[side] for side in seen.placed_hands]] = 1
            rows["depth"] = 0 if seen.depths is None else seen.depths
        parts.append(rows)
        if isinstance(seen, FaceSighting):
            parts.append(_points(LANDMARK, person, FACE_SHAPES, np.zeros(3), seen.shapes))
    points, motion = np.concatenate(parts), view.camera_motion
    points["image_width"], points["image_height"] = view.size
    points["shot"], points["camera_rotation"] = motion.shot, cv2.Rodrigues(motion.start_from_now)[0].ravel()
    points["focal_length"], points["translating"] = motion.focal_length, motion.translating
    return encode_cloud(types, points, header)


def decode_landmarks(message: Message, camera: str, last_size: tuple[int, int] = (0, 0)) -> Landmarks:
    """A cloud that shows nobody has no point to tell the image's size, and is given `last_size`."""
    columns = decode_cloud(message, tuple(name for name, _ in _REQUIRED))
    joints, tracks = columns["joint"], columns["person"]
    size = (int(columns["image_width"][0]), int(columns["image_height"][0])) if len(joints) else last_size
    if len(joints) and min(size) < 1:
        raise BadMessage(f"The picture's size is given as {size[0]}x{size[1]}.")
    pixels = np.column_stack([columns["u"], columns["v"]])
    metric = np.column_stack([columns["x"], columns["y"], columns["z"]])
    if (np.abs(pixels) > 1e6).any() or (np.abs(metric) > 100).any():
        raise BadMessage("The landmarks are absurdly far away; give pixels and metres.")
    confidence = columns["confidence"].clip(0, 1)
    fields = {field.name for field in message.fields}
    models = decode_cloud(message, (), model=_NAME_BYTES)["model"] if "model" in fields else None
    placed, depths = (
        decode_cloud(message, (name,))[name] if name in fields else 0 * joints
        for name in ("placed_hand", "depth")
    )
    people, hands, faces = [], [], []
    for track in map(int, dict.fromkeys(tracks.tolist())):
        own = np.flatnonzero(tracks == track)
        own = own[np.argsort(joints[own])]
        body = None if track == NO_BODY else track
        if body is not None:
            rows = own[joints[own] < len(JOINTS)]
            if not np.array_equal(joints[rows], BODY):
                raise BadMessage(
                    f"Person {track} does not have each of the {len(JOINTS)} body landmarks once."
                )
            model = Sighting.model if models is None else _text(models[rows[0]])
            sides = tuple(side for side, wrist in _WRISTS.items() if placed[rows[wrist]])
            sighting = Sighting(track, pixels[rows], confidence[rows], metric[rows], model, sides)
            people.append(replace(sighting, depths=depths[rows]) if depths[rows].any() else sighting)
        for side, numbers in HANDS.items():
            if len(rows := _part(own, joints, numbers, f"{side} hand")):
                hands.append(HandSighting(side, body, pixels[rows], confidence[rows].mean(), metric[rows]))
        if len(rows := _part(own, joints, np.append(FACE, FACE_SHAPES), "face")):
            rows, shapes = np.split(rows, [len(FACE)])
            faces.append(
                FaceSighting(body, pixels[rows], confidence[rows].mean(), metric[rows], confidence[shapes])
            )
    motion = _camera_motion(message) if len(joints) and "shot" in fields else CameraMotion()
    return Landmarks(camera, seconds(message.header), size, tuple(people), tuple(hands), motion, tuple(faces))


def encode_keypoints(types: Types, poses: Poses, header: Message) -> Message:
    """Positions in the world, with a confidence of 1 where seen and 0 where guessed."""
    bodies = [
        _points(KEYPOINT, p.person, BODY, *keypoints(p))
        for p in poses.people
        if p.person not in poses.stand_ins
    ]
    hands = [_points(KEYPOINT, h.person, HANDS[h.side], h.keypoints, h.seen) for h in poses.hands]
    return encode_cloud(types, np.concatenate([np.zeros(0, KEYPOINT), *bodies, *hands]), header)


def _part(own: Ints, joints: Floats, numbers: Ints, name: str) -> Ints:
    """Those of one person's sorted rows that hold the part with these joint `numbers`: all, or none."""
    rows = own[(joints[own] >= numbers[0]) & (joints[own] <= numbers[-1])]
    if len(rows) and not np.array_equal(joints[rows], numbers):
        raise BadMessage(f"A {name} does not have each of its {len(numbers)} landmarks once.")
    return rows


def _camera_motion(message: Message) -> CameraMotion:
    columns = decode_cloud(message, ("shot", "translating", "focal_length"), camera_rotation=3)
    shot, translating, focal_length, rotation = (column[0] for column in columns.values())
    if focal_length < 0:
        raise BadMessage(f"The focal length is {focal_length:g}; give it in pixels, or 0 if it is unknown.")
    return CameraMotion(int(shot), cv2.Rodrigues(rotation)[0], bool(translating), float(focal_length))


def _text(codes: Floats) -> str:
    return codes.astype(np.uint8).tobytes().rstrip(b"\0").decode(errors="replace")


def _points(
    kind: np.dtype[Any], person: int, joints: Ints, positions: Floats, confidence: Floats | float
) -> NDArray[Any]:
    rows = np.zeros(len(joints), kind)
    rows["x"], rows["y"], rows["z"] = positions.T
    rows["confidence"], rows["person"], rows["joint"] = confidence, person, joints
    return rows
