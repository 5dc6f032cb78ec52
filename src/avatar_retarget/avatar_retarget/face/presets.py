"""VRM's preset expressions: vowels, emotions and blinks, derived from ARKit's 52 shapes."""

from collections.abc import Sequence

import numpy as np

from pose_core.arrays import Floats
from pose_core.face import SHAPES

VOWELS = ("aa", "ih", "ou", "ee", "oh")
EMOTIONS = ("happy", "relaxed", "angry", "sad", "surprised")
BLINKS = ("blink", "blinkLeft", "blinkRight")
LOOKS = ("lookLeft", "lookRight", "lookUp", "lookDown")
PRESETS = (*VOWELS, *EMOTIONS, *BLINKS, *LOOKS)
"""VRM 1.0's names."""

VRM0_NAMES = {preset: preset[0].upper() + preset[1:] for preset in PRESETS} | {
    **{"aa": "A", "ih": "I", "ou": "U", "ee": "E", "oh": "O"},
    **{"happy": "Joy", "relaxed": "Fun", "sad": "Sorrow", "blinkLeft": "Blink_L", "blinkRight": "Blink_R"},
}
"""What VRM 0.x and the VMC protocol call each."""

MAIN_SHAPES = {
    **dict.fromkeys(VOWELS, "jawOpen"),
    **dict.fromkeys(("happy", "relaxed"), "mouthSmileLeft"),
    **{"angry": "browDownLeft", "sad": "mouthFrownLeft", "surprised": "browOuterUpLeft"},
    **dict.fromkeys(BLINKS, "eyeBlinkLeft"),
    **dict.fromkeys(LOOKS, "eyeLookInLeft"),
}
"""The shape that shows the same as each preset. An avatar that has both would otherwise move twice as far."""

OPEN_JAW = 0.7
"""The `jawOpen` of a loud "ah", judged by eye on the default avatar. At 1 it is a yawn."""


def derive_presets(shapes: Floats) -> Floats:
    """Turns shapes (..., 52) into the weights (..., 13) of `VOWELS`, `EMOTIONS` and `BLINKS`.

    Each of these groups adds up to at most 1 on any part of the face, as the makers of avatars expect.
    """
    shape = by_name(SHAPES, shapes)
    left, right = shape["eyeBlinkLeft"], shape["eyeBlinkRight"]
    both = np.minimum(left, right)
    return np.concatenate(
        [_vowels(shape), _emotions(shape), np.stack([both, left - both, right - both], -1)], -1
    )


def by_name(names: Sequence[str], weights: Floats) -> dict[str, Floats]:
    """Splits weights (..., names) along their last axis."""
    return dict(zip(names, np.moveaxis(weights, -1, 0), strict=True))


def _vowels(shape: dict[str, Floats]) -> Floats:
    """Interpolates in the phonetic vowel chart, whose axes are the jaw's opening and the lips' shape."""
    opened = np.maximum((shape["jawOpen"] - shape["mouthClose"]) / OPEN_JAW, shape["mouthFunnel"] / 2).clip(
        0, 1
    )
    rounded = np.maximum(shape["mouthPucker"], shape["mouthFunnel"])
    teeth = np.maximum.reduce(
        [_mean(shape, name) for name in ("mouthStretch", "mouthLowerDown", "mouthUpperUp")]
    )
    spread = np.maximum(_mean(shape, "mouthStretch"), _mean(shape, "mouthSmile"))
    closed, flat = 1 - opened, 1 - rounded
    return np.stack(
        [
            opened * flat * (1 - spread),
            closed * flat * teeth,
            closed * rounded,
            opened * flat * spread,
            opened * rounded,
        ],
        -1,
    )


def _emotions(shape: dict[str, Floats]) -> Floats:
    """Follows the main action units of each emotion in the Facial Action Coding System."""
    smile, brows = _mean(shape, "mouthSmile"), _mean(shape, "browOuterUp")
    happy = _clear(smile)
    relaxed = np.interp(smile, (0.1, 0.5), (0, 1)) * (1 - happy)
    angry = _clear(_mean(shape, "browDown"))
    sad = _clear(np.maximum(_mean(shape, "mouthFrown"), shape["browInnerUp"] - brows))
    surprised = _clear(np.maximum(brows, _mean(shape, "eyeWide")))
    others = np.stack([angry, sad, surprised], -1)
    # A smile comes first, since laughing also pulls the brows.
    others *= (1 - happy - relaxed)[..., None] / np.maximum(others.sum(-1, keepdims=True), 1)
    return np.concatenate([np.stack([happy, relaxed], -1), others.clip(0)], -1)


def _mean(shape: dict[str, Floats], name: str) -> Floats:
    return (shape[f"{name}Left"] + shape[f"{name}Right"]) / 2


def _clear(weight: Floats) -> Floats:
    """A dead zone. An emotion takes over the whole face, so speech must not start it."""
    return np.interp(weight, (0.3, 0.9), (0, 1))
