"""Colour histograms of a person's clothes, by which one view tells them from somebody else."""

from itertools import product

import numpy as np

from pose_core.arrays import Bytes, Flags, Floats
from pose_core.landmarks import JOINTS


def _patch(top: str, bottom: str, across: Floats, down: Floats) -> Floats:
    """(points, 33) weights that spread points between a left and right pair of joints and the pair below."""
    corners = [JOINTS.index(f"{side}_{part}") for part in (top, bottom) for side in ("left", "right")]
    weights = np.zeros((len(across) * len(down), len(JOINTS)))
    weights[:, corners] = [np.outer((1 - y, y), (1 - x, x)).ravel() for x, y in product(across, down)]
    return weights


_SIDES = np.array([0.0, 1.0])
_PARTS = np.array(
    [
        _patch("shoulder", "hip", np.linspace(0.15, 0.85, 4), np.linspace(0.1, 0.4, 4)),
        _patch("shoulder", "hip", np.linspace(0.1, 0.9, 4), np.linspace(0.5, 0.8, 4)),
        _patch("hip", "knee", _SIDES, np.linspace(0.1, 0.8, 8)),
        _patch("knee", "ankle", _SIDES, np.linspace(0.1, 0.7, 8)),
    ]
)
"""Chest, belly, thighs and shins. Each spans both sides, so exchanging left and right changes nothing."""
_MEMBERS = np.array(
    [
        [any(word in joint for word in words) for joint in JOINTS]
        for words in (
            ("nose", "eye", "ear", "mouth", "shoulder"),
            ("hip",),
            ("knee",),
            ("ankle", "heel", "foot"),
        )
    ]
)

_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [1, -1, 0], [0, -1, 1]])
"""From the logarithms of red, green and blue to brightness, redness and blueness."""
# Bins of brightness are broad, so that shade and exposure matter less than hue.
_BINS = np.array([np.linspace(3.1, 5.5, 9), np.linspace(-0.8, 0.8, 9), np.linspace(-0.8, 0.8, 9)])
_WIDTHS = np.array([[0.45], [0.15], [0.15]])
_SAME_PART = 0.85  # between the likeness of one person, over 0.9, and that of two, mostly under 0.7
_DARK = 20.0  # added to each channel, since the hue of near black is noise


def describe(rgb: Bytes, points: Floats, confidence: Floats) -> Floats:
    """(parts, bins) colour histograms, from the 33 landmarks in `rgb`. Each sums to how well it is seen."""
    at = (_PARTS @ points + 0.5).clip(0, (rgb.shape[1] - 1, rgb.shape[0] - 1)).astype(int)
    features = np.log(rgb[at[..., 1], at[..., 0]] + _DARK) @ _OPPONENTS.T
    shares = np.exp(-0.5 * ((features[..., None] - _BINS) / _WIDTHS) ** 2) + 1e-12
    shares /= shares.sum(-1, keepdims=True)
    brightness = shares[:, :, 0] * (_PARTS @ confidence)[..., None] / _PARTS.shape[1]
    hues = (shares[:, :, 1, :, None] * shares[:, :, 2, None, :]).reshape(*_PARTS.shape[:2], -1)
    return (brightness.transpose(0, 2, 1) @ hues).reshape(len(_PARTS), -1)


def likeness(a: Floats, b: Floats) -> float:
    """The Bhattacharyya coefficient of two descriptions, from 0 to 1, in the parts that both show."""
    return float(np.sqrt(a * b).sum() / (np.sqrt(a.sum(1) * b.sum(1)).sum() + 1e-12))


def compare_parts(a: Floats, b: Floats) -> tuple[float, Flags]:
    """The share of what both descriptions show that lies in parts of like colours, and (33,) the other parts.

    Those are flagged by their landmarks. The head counts with the chest, and the arms with no part.
    """
    shown = np.sqrt(a.sum(1) * b.sum(1))
    differ = np.sqrt(a * b).sum(1) < _SAME_PART * shown
    return float(shown[~differ].sum() / (shown.sum() + 1e-12)), differ @ _MEMBERS
