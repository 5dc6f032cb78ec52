"""Type and range checks of one value: a setting, an argument, a ROS parameter or a key in a user's file.

Only the standard library is used. `ros2 launch` runs these checks in the system's Python, which does not
have the packages of POSE's venv.
"""

import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

from pose_core.errors import PoseError

_WANTED = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "one text or path",
    tuple: "a name or path, or a list of them",
}
_FLAGS = {"true": True, "1": True, "false": False, "0": False}
_LARGEST = 2**63
"""The limit of a ROS integer. NaN and infinity fail a comparison with it too."""


def checked(
    name: str,
    value: Any,
    kind: type,
    choices: Collection[str] = (),
    within: tuple[float, float] | None = None,
    unit: str = "",
) -> Any:
    """Returns `value` as a plain `kind`: a bool, int, float, str, or tuple of texts. Raises `PoseError`.

    NumPy's scalars and paths are converted. A text is never a number or a flag; `parsed` reads those.
    """
    plain = _convert(value, kind)
    if choices and plain not in choices:
        raise refusal(name, value, f"choose one of: {', '.join(choices)}")
    if plain is None or (within and not within[0] <= plain <= within[1]):
        limits = f" from {within[0]:.10g} to {within[1]:.10g} {unit}".rstrip() if within else ""
        wanted = _WANTED[kind] if plain is None else "a value"
        quoted = isinstance(value, str) and parsed(value, kind) is not value
        raise refusal(name, value, f"give {wanted}{limits}{', with no quotes' * quoted}")
    return plain


def parsed(value: Any, kind: type) -> Any:
    """Reads a text that spells a number or a flag, if `kind` is one. Anything else is returned unchanged."""
    if kind is bool and isinstance(value, str | int):
        return _FLAGS.get(str(value).strip().lower(), value)
    if kind in (int, float) and isinstance(value, str):
        for number in (kind, float):
            with suppress(ValueError):
                return number(value)
    return value


def refusal(name: str, value: object, remedy: str) -> PoseError:
    return PoseError(f"{name} is {value!r:.80}; {remedy}.")


def _convert(value: Any, kind: type) -> Any:
    """Returns None for a value of another type."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if kind is tuple:
        several = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | os.PathLike)
        texts = tuple(map(_name, value if several else [value]))
        return None if None in texts else texts
    if kind is str:
        text = os.fsdecode(value) if isinstance(value, str | os.PathLike) else None
        return None if text is None or "\0" in text else text
    if kind is bool or isinstance(value, bool):
        return value if type(value) is kind else None
    if isinstance(value, int | float) and abs(value) < _LARGEST and (kind is float or value % 1 == 0):
        return kind(value)
    return None


def _name(value: Any) -> str | None:
    """A webcam's number is a name too."""
    number = _convert(value, int)
    return _convert(value, str) if number is None else str(number)
