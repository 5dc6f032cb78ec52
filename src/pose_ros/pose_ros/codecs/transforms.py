"""Rigid transforms as `geometry_msgs/Transform`, and trees of them as `tf2_msgs/TFMessage`."""

from collections.abc import Iterable

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry import quaternions
from pose_ros.codecs.messages import BadMessage, Message, Types


def encode_transforms(types: Types, translations: Floats, rotations: Floats) -> list[Message]:
    """From (n, 3) metres and (n, 4) xyzw."""
    transform, vector = types["geometry_msgs/msg/Transform"], types["geometry_msgs/msg/Vector3"]
    quaternion = types["geometry_msgs/msg/Quaternion"]
    return [
        transform(translation=vector(x=x, y=y, z=z), rotation=quaternion(x=i, y=j, z=k, w=w))
        for x, y, z, i, j, k, w in np.hstack([translations, rotations], dtype=float).tolist()
    ]


def decode_transforms(transforms: Iterable[Message]) -> tuple[Floats, Floats]:
    """To (n, 3) metres and (n, 4) xyzw of unit length."""
    parts = ((transform.translation, transform.rotation) for transform in transforms)
    numbers = np.array([(t.x, t.y, t.z, q.x, q.y, q.z, q.w) for t, q in parts]).reshape(-1, 7)
    if not (np.abs(numbers) < 1e9).all():
        raise BadMessage("A transform holds numbers that are not finite, or absurdly large.")
    lengths = np.linalg.norm(numbers[:, 3:], axis=1, keepdims=True)
    if (np.abs(lengths - 1) > 0.1).any():
        raise BadMessage("A rotation is not a unit quaternion.")
    return numbers[:, :3], numbers[:, 3:] / lengths


def encode_tf(types: Types, parent_from_child: dict[str, Floats], header: Message) -> Message:
    """Each child frame's (4, 4) transform. The header names the parent."""
    matrices = np.reshape([*parent_from_child.values()], (-1, 4, 4))
    transforms = encode_transforms(types, matrices[:, :3, 3], quaternions.from_matrix(matrices[:, :3, :3]))
    stamped = types["geometry_msgs/msg/TransformStamped"]
    return types["tf2_msgs/msg/TFMessage"](
        transforms=[
            stamped(header=header, child_frame_id=child, transform=transform)
            for child, transform in zip(parent_from_child, transforms, strict=True)
        ]
    )
