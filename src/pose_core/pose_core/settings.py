"""A stage's settings are one frozen dataclass, which gives both its options and its ROS parameters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from pose_core.errors import PoseError
from pose_core.values import checked

T = TypeVar("T", bound=bool | int | float | str | tuple[str, ...] | None)


@dataclass(frozen=True)
class Description:
    """One setting's help text and limits, for the command line, ROS and the manual."""

    help: str
    choices: tuple[str, ...] = ()
    within: tuple[float, float] | None = None


def setting(
    default: T, help: str, *, choices: tuple[str, ...] = (), within: tuple[float, float] | None = None
) -> T:
    """Declare a field of a `Settings` class. Its type is one that a ROS parameter can hold.

    A default of None declares a switch that may be left unset.
    """
    return field(default=default, metadata={"description": Description(help, choices, within)})


@dataclass(frozen=True)
class Settings:
    """Base of every stage's settings. It checks each value's type, choices and range.

    A subclass with checks of its own calls `super().__post_init__()` before them.
    """

    @classmethod
    def describe(cls) -> Iterator[tuple[str, Any, Description]]:
        """Each setting's name, default and description."""
        for item in fields(cls):
            yield item.name, item.default, item.metadata["description"]

    def __post_init__(self) -> None:
        for name, default, description in self.describe():
            if not (default is None and getattr(self, name) is None):
                value = checked(
                    name, getattr(self, name), kind_of(default), description.choices, description.within
                )
                object.__setattr__(self, name, value)


def kind_of(default: object) -> type:
    """The type of a setting with this default."""
    return bool if default is None else type(default)


def width_height(size: str, least: int, most: int) -> tuple[int, int]:
    """Parses a `size` setting, such as "1280x720", into pixels."""
    sides = re.fullmatch(r"\s*(\d{1,9})\s*[xX\xd7]\s*(\d{1,9})\s*", size)
    if not sides or not all(least <= int(side) <= most for side in sides.groups()):
        raise PoseError(f"size is {size!r}; give WIDTHxHEIGHT, each from {least} to {most}, as in 640x480.")
    return int(sides[1]), int(sides[2])
