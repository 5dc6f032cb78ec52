"""rclpy's message classes, in the form that the codecs take."""

import pkgutil
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from pose_ros.codecs.messages import Message


def message_class(name: str) -> Any:
    """From a name such as `sensor_msgs/msg/Image`."""
    return pkgutil.resolve_name(name.replace("/msg/", ".msg:"))


def optional_message_class(name: str) -> Any:
    """None if its package is not installed."""
    return message_class(name) if find_spec(name.partition("/")[0]) else None


class _Constructors(dict[str, Callable[..., Message]]):
    def __missing__(self, name: str) -> Callable[..., Message]:
        kind = message_class(name)

        def with_bytes(data: Any, **fields: Any) -> Message:
            message = kind(**fields)
            message.data.frombytes(data)  # one copy; the constructor would go through it byte by byte
            return message

        self[name] = (
            with_bytes if kind.get_fields_and_field_types().get("data") == "sequence<uint8>" else kind
        )
        return self[name]


TYPES = _Constructors()
