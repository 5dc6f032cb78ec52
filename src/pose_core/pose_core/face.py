"""A facial expression, as the weights of ARKit's 52 blend shapes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from pose_core.arrays import Floats


def _both(*shapes: str) -> tuple[str, ...]:
    return tuple(f"{shape}{side}" for shape in shapes for side in ("Left", "Right"))


SHAPES = tuple(
    sorted(
        (
            *_both("browDown", "browOuterUp", "cheekSquint", "noseSneer", "jaw", "mouth"),
            *_both("eyeBlink", "eyeLookDown", "eyeLookIn", "eyeLookOut", "eyeLookUp", "eyeSquint", "eyeWide"),
            *_both("mouthDimple", "mouthFrown", "mouthLowerDown", "mouthPress", "mouthSmile"),
            *_both("mouthStretch", "mouthUpperUp"),
            *("browInnerUp", "cheekPuff", "jawForward", "jawOpen", "tongueOut"),
            *("mouthClose", "mouthFunnel", "mouthPucker"),
            *("mouthRollLower", "mouthRollUpper", "mouthShrugLower", "mouthShrugUpper"),
        )
    )
)
"""ARKit's names, in alphabetical order. Left is the person's own left."""

SHAPE_INDEX = {name: index for index, name in enumerate(SHAPES)}

MIRRORED_SHAPES = [
    SHAPE_INDEX[name.replace("Left", "Right") if "Left" in name else name.replace("Right", "Left")]
    for name in SHAPES
]
"""The order that exchanges left and right."""

GAZE_RANGE = math.radians(30)
"""How far an eye is turned when one of its `eyeLook` shapes is 1."""


@dataclass(frozen=True, eq=False)
class Face:
    shapes: Floats
    """(52,) from 0 to 1, in the order of `SHAPES`. All are 0 in the person's resting face."""
    seen: bool = True
    """False while the expression is guessed."""
    alone: bool = False
    """Whether no body is tracked. Its `Pose` is then a stand-in that only carries the head."""

    @classmethod
    def of(cls, weights: Mapping[str, float], seen: bool = True) -> "Face":
        """The face with those shapes, and every other at rest."""
        shapes = np.zeros(len(SHAPES))
        shapes[[SHAPE_INDEX[name] for name in weights]] = list(weights.values())
        return cls(shapes, seen)

    def __getitem__(self, shape: str) -> float:
        return float(self.shapes[SHAPE_INDEX[shape]])

    @property
    def gaze(self) -> tuple[float, float]:
        """Radians that the eyes are turned in the head: to the person's left, and upwards."""
        left = (
            self["eyeLookOutLeft"] + self["eyeLookInRight"] - self["eyeLookInLeft"] - self["eyeLookOutRight"]
        )
        up = sum(self[f"eyeLookUp{side}"] - self[f"eyeLookDown{side}"] for side in ("Left", "Right"))
        return GAZE_RANGE * left / 2, GAZE_RANGE * up / 2

    def towards(self, other: "Face", fraction: float) -> "Face":
        """The face part of the way to `other`, which says whether it is seen."""
        return replace(other, shapes=self.shapes + fraction * (other.shapes - self.shapes))
