"""A file for each kind of network, which holds its `KeypointModel` as `MODEL`. Nothing else lists them."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from pose_estimation.detection.keypoint_model import KeypointModel


@cache
def keypoint_models() -> dict[str, KeypointModel]:
    """By the name of each one's file, which `Sighting.model` gives."""
    return {file.name: import_module(f"{__name__}.{file.name}").MODEL for file in iter_modules(__path__)}
