"""Tables of numbers as `sensor_msgs/PointCloud2`: one point a row, one named field a column."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pose_ros.codecs.messages import BadMessage, Message, Types

_DATATYPES = ("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8")
"""PointField's data types, which it numbers from 1."""


def encode_cloud(types: Types, points: NDArray[Any], header: Message) -> Message:
    """From a flat, little-endian structured array. A field may hold a row of numbers."""
    field = types["sensor_msgs/msg/PointField"]
    fields = [
        field(
            name=name,
            offset=offset,
            datatype=_DATATYPES.index(kind.base.str[1:]) + 1,
            count=math.prod(kind.shape),
        )
        for name, (kind, offset, *_) in (points.dtype.fields or {}).items()
    ]
    return types["sensor_msgs/msg/PointCloud2"](
        header=header,
        height=1,
        width=len(points),
        fields=fields,
        is_bigendian=False,
        point_step=points.itemsize,
        row_step=points.nbytes,
        data=points.view(np.uint8),
        is_dense=True,
    )


def decode_cloud(message: Message, names: tuple[str, ...], **counts: int) -> dict[str, NDArray[np.float64]]:
    """The columns of those names, each (points,), whatever their order, type and padding in the message.

    `counts` names further fields that hold so many numbers each. They come as (points, count).
    """
    shapes: dict[str, tuple[int, ...]] = dict.fromkeys(names, ()) | {name: (n,) for name, n in counts.items()}
    height, width = message.height, message.width
    if height * width == 0:
        return {name: np.empty((0, *shape)) for name, shape in shapes.items()}
    fields = {field.name: field for field in message.fields}
    if missing := [name for name in shapes if name not in fields]:
        raise BadMessage(f"The cloud lacks the fields {', '.join(missing)}.")
    if message.row_step < width * message.point_step or len(message.data) < height * message.row_step:
        raise BadMessage(f"{len(message.data)} bytes are too few for {width}x{height} points.")

    def column(field: Message, shape: tuple[int, ...]) -> NDArray[np.float64]:
        if not 1 <= field.datatype <= len(_DATATYPES):
            raise BadMessage(f"The field {field.name} has the unknown data type {field.datatype}.")
        kind = np.dtype((">" if message.is_bigendian else "<") + _DATATYPES[field.datatype - 1])
        if shape and shape != (field.count,):
            raise BadMessage(f"The field {field.name} holds {field.count} numbers, not {shape[0]}.")
        if field.offset + kind.itemsize * math.prod(shape) > message.point_step:
            raise BadMessage(f"The field {field.name} lies outside its point.")
        strides = message.row_step, message.point_step
        values = np.ndarray((height, width), (kind, shape), message.data, field.offset, strides)
        if not np.isfinite(values).all():
            raise BadMessage(f"The field {field.name} holds values that are not finite.")
        return values.astype(np.float64).reshape(-1, *shape)

    return {name: column(fields[name], shape) for name, shape in shapes.items()}
