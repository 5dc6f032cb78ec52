"""A rig made with the wrong tag size has the wrong scale. The person's height gives it away."""

import logging
from collections.abc import Sequence

from pose_core.person import HEIGHT
from pose_estimation.fit.person import PersonFit

ADULT_HEIGHTS = (1.4, 2.05)
"""The range of heights, in metres, that holds nearly every adult."""
TOLERANCE = 0.04
"""A share of the height: about twice its measuring error, and under the 6% of a page shrunk to fit."""
SETTLING_TIME = 1.0
"""Seconds of tracking before the height is judged."""

log = logging.getLogger(__name__)


class ScaleCheck:
    def __init__(self, height: float) -> None:
        self._height = height
        self._done = False

    def check(self, fits: Sequence[PersonFit]) -> None:
        """Warn, once, if none of the fitted people is as tall as they should be."""
        fit = min(fits, key=lambda fit: abs(fit.height - (self._height or HEIGHT)), default=None)
        if self._done or not fit or fit.seen_whole < SETTLING_TIME:
            return
        self._done = True
        advice = (
            "the rig's scale is probably wrong. Check the ruler on the printed tags, measure the edge of "
            "the black square, and calibrate again with that --tag-size"
        )
        if self._height and abs(fit.height / self._height - 1) > TOLERANCE:
            log.warning("The person measures %.2f m, not %.2f m: %s.", fit.height, self._height, advice)
        elif not self._height and not ADULT_HEIGHTS[0] < fit.height < ADULT_HEIGHTS[1]:
            log.warning("The person measures %.2f m. Unless that is so, %s.", fit.height, advice)
