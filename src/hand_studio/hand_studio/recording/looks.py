"""Domain randomisation: the skin tone, light and background of each frame of a recording."""

import numpy as np

from hand_studio.drawing.look import BACKGROUNDS, Look
from hand_studio.settings import RecordSettings

# Factors on the natural skin, from pale to dark.
_TONES = np.array([(1.1, 1.2, 1.32), (1.0, 1.0, 1.0), (0.78, 0.72, 0.64), (0.42, 0.37, 0.36)])
_FIXED_LIGHT = (0.64, -0.48, 0.6)


def look_at_frame(settings: RecordSettings, frame: int) -> Look:
    # Every number is always drawn, so that one option never changes what another gives.
    random = np.random.default_rng([settings.seed, 2, frame // settings.look_every])
    place = random.uniform(0, len(_TONES) - 1)
    tone = np.array([np.interp(place, range(len(_TONES)), channel) for channel in _TONES.T])
    lamp = random.uniform(0.8, 1.1) * (1 + random.uniform(-0.07, 0.07) * np.array([1, 0, -1]))
    direction = random.normal(size=3) + np.array([0.5, 0, 0.8])
    clutter = int(random.integers(2**31))
    tone = tone if settings.skin == "random" else np.ones(3)
    red, green, blue = tone * (lamp if settings.lighting == "random" else 1)
    lights = {"fixed": _FIXED_LIGHT, "random": tuple(direction / np.linalg.norm(direction))}
    return Look(
        settings.style,
        parts=settings.skin == "parts",
        tint=(red, green, blue),
        lit=settings.lighting != "off",
        to_light=lights.get(settings.lighting),
        background=BACKGROUNDS.get(settings.background, BACKGROUNDS["dark"]),
        clutter=clutter if settings.background == "random" else None,
    )
