"""A `Settings` class as declared, described and checked ROS parameters."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from pose_core.errors import PoseError
from pose_core.settings import Description, Settings
from pose_ros.settings import coerce, coerce_all

S = TypeVar("S", bound=Settings)
T = TypeVar("T")


def declare(node: Node, kind: type[S], public: Callable[[str], str] = str, live: Collection[str] = ()) -> S:
    """Declares a parameter for each setting, and returns the settings that the node was started with.

    Other nodes see each text only as `public` returns it, so that a URL's password stays hidden.
    """
    # Declaring a parameter announces its value, so the given ones are read, and checked, before that.
    given = {name: each.value for name, each in node._parameter_overrides.items() if each.value is not None}
    settings = kind(**coerce_all(kind, given))
    for name, _, description in kind.describe():
        value = _for_ros(getattr(settings, name), public)
        descriptor = _descriptor(description, value, read_only=name not in live)
        node.declare_parameter(name, value, descriptor, ignore_override=True)
    return settings


class LiveSettings(Generic[T]):
    """Declares settings that may change while the node runs, and holds what `make` makes of the present ones.

    A change is rejected whole, with the reason, if the settings or `make` raise `PoseError`. Otherwise
    `then` is called with the new value. All the settings may change, unless `only` names some.
    """

    def __init__(
        self,
        node: Node,
        kind: type[S],
        make: Callable[[S], T],
        then: Callable[[T], object] = lambda _: None,
        only: Collection[str] = (),
    ) -> None:
        self._defaults = {name: default for name, default, _ in kind.describe() if name in only or not only}
        self._settings: Any = declare(node, kind, live=self._defaults)
        self._make: Callable[[Any], T] = make
        self._then = then
        self.value = make(self._settings)
        self._next = self._settings, self.value
        node.add_on_set_parameters_callback(self._prepare)
        node.add_post_set_parameters_callback(self._commit)

    def _prepare(self, parameters: list[Parameter]) -> SetParametersResult:
        ours = (parameter for parameter in parameters if parameter.name in self._defaults)
        try:
            values = {p.name: coerce(p.name, p.value, self._defaults[p.name]) for p in ours}
            settings = replace(self._settings, **values)
            self._next = settings, self.value if settings == self._settings else self._make(settings)
        except PoseError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _commit(self, _: list[Parameter]) -> None:
        if self._next[0] != self._settings:
            self._settings, self.value = self._next
            self._then(self.value)


def typed(node: Node, parameter: Parameter) -> Parameter:
    """Converts a parameter to its declared type, as for `height 2`. If that fails, rclpy rejects it."""
    name, present = parameter.name, node.get_parameter_or(parameter.name).value
    if present is not None and parameter.value is not None:
        with suppress(PoseError):
            value = coerce(name, parameter.value, () if isinstance(present, list) else present)
            return Parameter(name, value=_for_ros(value))
    return parameter


def command_line_overrides(command_line: Sequence[str]) -> list[str]:
    """The -p rules that follow the last parameter file, as a node's own arguments, which beat the process's.

    ROS files those rules under `/**`. If the file starts with that heading, its other sections would win.
    """
    rules: list[str] = []
    for option, value in pairwise(command_line):
        if option == "--params-file":
            rules = []
        elif option in ("-p", "--param"):
            rules += option, value
    return ["--ros-args", *rules]


def _for_ros(value: Any, public: Callable[[str], str] = str) -> Any:
    if isinstance(value, tuple):
        return [public(item) for item in value] or [""]  # rclpy takes an empty list for bytes
    return public(value) if isinstance(value, str) else value


def _descriptor(description: Description, value: Any, read_only: bool) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(description=description.help, read_only=read_only)
    descriptor.dynamic_typing = value is None  # rclpy cannot report an unset parameter of a fixed type
    if description.choices:
        descriptor.additional_constraints = f"One of: {', '.join(description.choices)}."
    if description.within:
        low, high = description.within
        if isinstance(value, int):
            descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=int(high), step=1)]
        else:
            descriptor.floating_point_range = [
                FloatingPointRange(from_value=float(low), to_value=float(high))
            ]
    return descriptor
