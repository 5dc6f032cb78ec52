"""Run-time type checks of the API's arguments, by their annotations. `Options` checks the settings."""

import errno
import inspect
import os
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import wraps
from typing import Any, get_args, get_origin

from pose_core.errors import PoseError
from pose_core.values import checked, refusal

_BAD_PATH = (errno.ENAMETOOLONG, errno.EACCES)
"""Even asking whether a path exists raises these."""


def check_arguments(run: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps `run`, so that an argument of a wrong type raises `PoseError` before any work starts."""
    signature = inspect.signature(run)

    @wraps(run)
    def checked_run(*args: Any, **kwargs: Any) -> Any:
        call = signature.bind(*args, **kwargs)
        for name, value in call.arguments.items():
            if (annotation := signature.parameters[name].annotation) is not Any:
                call.arguments[name] = _checked_argument(name, value, annotation)
        try:
            return run(*call.args, **call.kwargs)
        except OSError as error:
            if error.filename and error.errno in _BAD_PATH:
                raise PoseError(f"Cannot use {error.filename}: {error.strerror}. Check the path.") from error
            raise

    return checked_run


def _checked_argument(name: str, value: Any, annotation: Any) -> Any:
    kinds: list[Any] = [get_origin(kind) or kind for kind in get_args(annotation)] or [annotation]
    if value is None and type(None) in kinds:
        return None
    if Callable in kinds:
        if not _takes_one_argument(value):
            raise refusal(name, value, "give a plain function that takes one argument")
    elif threading.Event in kinds:
        if not hasattr(value, "is_set"):  # multiprocessing's Event is of another class
            raise refusal(name, value, "give a threading.Event")
    elif Iterable in kinds:
        return checked(name, value, tuple)
    elif os.PathLike in kinds:
        objects = tuple(kind for kind in kinds if kind not in (str, int, os.PathLike))  # such as a Rig
        return value if isinstance(value, objects) else checked(name, value, str)
    elif kinds[0] in (bool, int, float, str):
        return checked(name, value, kinds[0])
    return value


def _takes_one_argument(callback: Any) -> bool:
    try:
        with suppress(ValueError):  # some built-in functions have no signature
            inspect.signature(callback).bind(None)
    except TypeError:
        return False
    return not inspect.iscoroutinefunction(callback)
