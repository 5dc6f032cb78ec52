"""The appearance of a rendered image: style, skin colour, light and background."""

from dataclasses import dataclass

import cv2
import numpy as np

from pose_core.arrays import Bytes
from pose_core.model.skeleton import Vector

BACKGROUNDS = {"dark": (38, 42, 50), "light": (232, 235, 239)}
PART_COLOURS = np.array(
    [
        (140, 148, 160),
        (225, 215, 195),
        *(
            np.multiply(hue, shade)
            for hue in ((255, 90, 80), (255, 200, 50), (90, 225, 110), (70, 175, 255), (205, 120, 255))
            for shade in (0.6, 0.8, 1.0)
        ),
    ],
    np.uint8,
)


@dataclass(frozen=True)
class Look:
    style: str = "shaded"
    parts: bool = False
    """A colour for each part, in place of skin."""
    tint: Vector = (1.0, 1.0, 1.0)
    lit: bool = True
    to_light: Vector | None = None
    """A unit vector in the world; by default, the light stands above the camera's left shoulder."""
    background: tuple[int, int, int] = BACKGROUNDS["dark"]
    clutter: int | None = None
    """The seed of a random pattern that takes the background's place."""


PLAIN = Look()


def backdrop(background: tuple[int, int, int], clutter: int | None, size: tuple[int, int]) -> Bytes:
    """Returns an RGB background (height, width, 3): one colour, or random patches and rectangles."""
    if clutter is None:
        return cv2.resize(np.array([[background]], np.uint8), size)
    random = np.random.default_rng(clutter)
    base = random.uniform(30, 220) + random.normal(0, 25, 3)
    patches = (base + random.normal(0, 30, (4, 5, 1)) + random.normal(0, 10, (4, 5, 3))).clip(0, 255)
    image = cv2.resize(patches.astype(np.uint8), size, interpolation=cv2.INTER_CUBIC)
    for _ in range(random.integers(4, 20)):
        centre, sides = (random.uniform((0, 0.02), (1, 0.5), (2, 2)).T * size).tolist()
        corners = cv2.boxPoints((centre, sides, random.uniform(0, 90)))
        colour = (base + random.normal(0, 45) + random.normal(0, 25, 3)).clip(0, 255)
        cv2.fillConvexPoly(image, corners.astype(np.int32), colour.tolist(), cv2.LINE_AA)
    return image
