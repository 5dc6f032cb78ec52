"""Turns a tracked face into the weights of an avatar's own expressions, by VRM's rules."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from avatar_retarget.face.look_at import LookAt
from avatar_retarget.face.presets import MAIN_SHAPES, PRESETS, by_name, derive_presets
from pose_core.arrays import Floats
from pose_core.face import SHAPES

log = logging.getLogger(__name__)

CHANNELS = (*SHAPES, *PRESETS)
"""The expressions that a tracked face can drive."""

_STAND_INS = {"blink": ("blinkLeft", "blinkRight"), "ee": ("aa",), "oh": ("aa",), "happy": ("relaxed",)}
_ABILITIES = {
    "blink": {"eyeBlinkLeft", "blink", "blinkLeft"},
    "wink": {"eyeBlinkLeft", "blinkLeft"},
    "look around": {"eyeLookInLeft", "lookLeft"},
    "talk": {"jawOpen", "aa"},
    "smile": {"mouthSmileLeft", "happy", "relaxed"},
    "frown": {"mouthFrownLeft", "browDownLeft", "angry", "sad"},
}


@dataclass(frozen=True, eq=False)
class Expression:
    morphs: dict[tuple[int, int], float]
    """The weight that it adds to each morph target, given as a node and an index in that node's mesh."""
    factors: dict[int, Floats] = field(default_factory=dict)
    """What it adds to the `Material.factors` of each material."""
    name: str = ""
    """Its name in a VRM's list of expressions. A plain morph target has none."""
    binary: bool = False
    blends: dict[str, float] = field(default_factory=dict)
    """The share of each preset that it takes away at its full weight."""
    blocks: tuple[str, ...] = ()
    """The presets that are off while it shows at all."""


class FaceRig:
    """ARKit's shapes are used where the avatar has them, and VRM's presets show the rest."""

    def __init__(self, expressions: Mapping[str, Expression], look_at: LookAt, avatar: str = "") -> None:
        """`expressions` has those of `CHANNELS` that move something. `avatar` is its name for messages."""
        self.expressions, self.look_at = expressions, look_at
        self.targets = morph_targets(expressions)
        own = [expressions.get(channel, Expression({})) for channel in CHANNELS]
        self._morphs = np.array([[each.morphs.get(target, 0) for target in self.targets] for each in own])
        self._binary = np.array([each.binary for each in own])
        self._blends = np.array([[each.blends.get(channel, 0) for channel in CHANNELS] for each in own])
        self._blocks = np.array([[channel in each.blocks for channel in CHANNELS] for each in own], float)
        self._routes = np.array([np.isin(PRESETS, self._shown_by(preset)) for preset in PRESETS], float)
        self._notice = avatar and self._shortcomings(avatar)

    def weights(self, shapes: Floats) -> Floats:
        """Turns shapes (..., 52) into the weights (..., 69) of `CHANNELS`, after overrides and rounding."""
        self._say_what_is_missing()
        shapes = shapes.clip(0, 1)
        weights = np.concatenate([shapes, (self._presets(shapes) @ self._routes).clip(0, 1)], -1)
        weights = np.where(self._binary, weights > 0.5, weights)
        taken = (weights @ self._blends + (weights > 0) @ self._blocks).clip(0, 1)
        return weights * np.where(self._binary, taken == 0, 1 - taken)

    def morph_weights(self, weights: Floats) -> Floats:
        """Turns the weights of `CHANNELS` into those (..., targets) of the morph targets."""
        return weights @ self._morphs

    def factor_changes(self, material: int) -> dict[int, Floats]:
        """What expressions add to a material's factors, by their places in `CHANNELS`."""
        changing = ((name, each) for name, each in self.expressions.items() if material in each.factors)
        return {CHANNELS.index(name): each.factors[material] for name, each in changing}

    def for_player(self, shapes: Floats) -> tuple[dict[str, Floats], dict[str, Floats]]:
        """The weights (...) of the presets and of the 52, by name, for a program that shows the VRM itself.

        That program applies the overrides, and knows only the expressions that the VRM lists.
        """
        self._say_what_is_missing()
        shapes = shapes.clip(0, 1)
        listed = {channel: each.name for channel, each in self.expressions.items() if each.name}
        unused = [MAIN_SHAPES[preset] in listed for preset in PRESETS]
        presets = by_name(PRESETS, np.where(unused, 0, self._presets(shapes)))
        return presets, by_name([listed.get(shape, shape) for shape in SHAPES], shapes)

    def _presets(self, shapes: Floats) -> Floats:
        return np.concatenate([derive_presets(shapes), self.look_at.weights(shapes)], -1)

    def _shown_by(self, preset: str) -> tuple[str, ...]:
        if MAIN_SHAPES[preset] in self.expressions:
            return ()
        return (preset,) if preset in self.expressions else _STAND_INS.get(preset, ())

    def _shortcomings(self, avatar: str) -> str:
        own = {*self.expressions, *(["lookLeft"] if self.look_at.eyes else ())}
        if not (lacking := [ability for ability, channels in _ABILITIES.items() if not channels & own]):
            return ""
        lack = f"has no expressions to {' or '.join(lacking)}" if own else "has no face that can move"
        return f"{avatar} {lack}. Give it morph targets with ARKit's names, or VRM's expressions."

    def _say_what_is_missing(self) -> None:
        """Once, and only when there is a face to show."""
        if self._notice:
            log.warning("%s", self._notice)
            self._notice = ""


def morph_targets(expressions: Mapping[str, Expression]) -> list[tuple[int, int]]:
    """Those that any of the expressions moves, in the order of `FaceRig.morph_weights`."""
    return sorted({target for expression in expressions.values() for target in expression.morphs})
