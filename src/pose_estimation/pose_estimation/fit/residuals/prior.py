"""The learned prior's predictions as residuals: directions of segments, gravity, contacts and travel."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from pose_core.arrays import Floats
from pose_core.geometry.vectors import centroid, dots
from pose_core.solver import NormalEquations
from pose_estimation.fit.model import POINTS, PRIOR_POINTS, SKELETON
from pose_estimation.fit.residuals.directions import DirectionResiduals, combined, differences
from pose_estimation.prior.body_points import SEGMENTS, points
from pose_estimation.prior.history import History, Sample
from pose_estimation.prior.network import Predictions, predict

DEPTH, LATERAL, GRAVITY = 2.0, 0.7, 1.0
"""The weights of a direction along the line of sight, across it where rays hold it already, and of up.

They and `LEAST` were chosen on opencap, pose2sim and renders together. The error is flat about them.
"""
LEAST = 0.03
"""Added to each predicted standard deviation, since real footage differs from the simulation."""

_BATCH = 128  # frames
_SEGMENTS = differences(np.vstack([PRIOR_POINTS[SEGMENTS], (0, -1)]), len(POINTS) + 1)
_TRUNK = np.flatnonzero(np.isin(SEGMENTS[:, 1], points("shoulder")) & np.isin(SEGMENTS[:, 0], points("hip")))
_LEAN, _QUARTER_TURN = SKELETON.index["camera_lean"], np.array([(0, 1.0), (-1, 0)])
_STARTS, _ENDS = SEGMENTS.T


@dataclass(frozen=True, eq=False)
class PriorResiduals:
    """Of one frame."""

    directions: DirectionResiduals
    """Those of `SEGMENTS`, and last the up direction."""
    velocity: Floats
    """(3,) of the hips of a typical body, in the views' frame."""
    velocity_deviation: float
    touching: Floats
    """(parts,) the probability that each touches the floor."""
    resting: Floats
    """(parts,) the probability that each is supported and still."""

    @classmethod
    def of(cls, predictions: Predictions, samples: Sequence[Sample]) -> "PriorResiduals":
        """From the predictions for one frame's `samples`."""
        confidence = reduce(np.maximum, [sample.points[:, 3] for sample in samples])
        vectors, deviations = predictions.vectors, predictions.deviations + LEAST
        trust = np.full((len(SEGMENTS) + 1, 3), DEPTH)
        trust[:-1, 0] = trust[:-1, 1] = (
            LATERAL + (1 - np.minimum(confidence[_STARTS], confidence[_ENDS])) ** 2
        )
        trust[-1] = GRAVITY, 0, GRAVITY
        count = len(vectors)
        trust /= count  # the views' errors are alike, so they do not add up
        velocity = vectors[:, -1].ravel() @ predictions.axes.reshape(-1, 3) / count
        touching, resting = 1 / (1 + np.exp(-centroid(predictions.contacts)))
        return cls(
            DirectionResiduals(predictions.axes, vectors[:, :-1], deviations[:, :-1], trust),
            velocity,
            float(deviations[:, -1].sum()) / (3 * count),
            touching,
            resting,
        )

    @property
    def up(self) -> Floats:
        """(3,) as the first view has it, in the views' frame."""
        return self.directions.directions[0, -1] @ self.directions.axes[0]

    @property
    def uprightness(self) -> float:
        """The cosine of the trunk's lean from the vertical."""
        directions = self.directions.directions
        cosines = dots(directions.take(_TRUNK, 1), directions[:, -1:])
        return float(cosines.sum()) / cosines.size

    def add(
        self,
        equations: NormalEquations,
        x: Floats,
        positions: Floats,
        jacobian: Floats,
        weight: float,
        leans: bool,
    ) -> None:
        """Add the directions' residuals, of `POINTS` and a last point above the first, along the views' axes.

        The prior errs most by a lean of the whole scene towards a lone camera. If it `leans`, that is fitted.
        """
        vectors = _SEGMENTS @ positions
        rows = combined(_SEGMENTS, jacobian)
        if leans:
            across = self.directions.axes[0, 1:]  # down and away
            rows[..., _LEAN] = swung = vectors @ (across.T @ _QUARTER_TURN @ across)
            vectors += x[_LEAN] * swung
        self.directions.add(equations, vectors, rows, weight)


def with_hindsight(frames: Sequence[Sequence[Sample]]) -> Iterator[PriorResiduals]:
    """For each frame's samples, from windows that reach both ways in time."""
    history = History()
    history.add([sample for samples in frames for sample in samples])
    for start in range(0, len(frames), _BATCH):
        batch, row = frames[start : start + _BATCH], 0
        predictions = predict(history.windows([sample for samples in batch for sample in samples]))
        for samples in batch:
            yield PriorResiduals.of(predictions[row : row + len(samples)], samples)
            row += len(samples)
