"""SSD anchors and weighted non-maximum suppression, which the detectors of people and of palms share."""

import numpy as np

from pose_core.arrays import Floats

_SAME = 0.3  # intersection over union, as in MediaPipe


def anchors(side: int, counts: dict[int, int]) -> Floats:
    """(n, 2) the points in the input from which a network measures its outputs, given a count by stride."""
    return np.concatenate(
        [
            (np.indices((side // stride,) * 2)[::-1].reshape(2, -1).T.repeat(count, axis=0) + 0.5) * stride
            for stride, count in counts.items()
        ]
    )


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def merged(boxes: Floats, logits: Floats, anchors: Floats, least: float = 0.0) -> list[Floats]:
    """Each thing with a logit over `least`, likeliest first: (m, 2) its middle, size and points."""
    likely = np.flatnonzero(logits[:, 0] > least)
    likely = likely[np.argsort(-logits[likely, 0])]
    scores = sigmoid(logits[likely, 0])
    boxes = boxes.reshape(len(anchors), -1, 2)[likely]
    sizes = boxes[:, 1]
    boxes = boxes + anchors[likely, None]
    boxes[:, 1] = sizes
    low, high, areas = boxes[:, 0] - sizes / 2, boxes[:, 0] + sizes / 2, sizes.prod(1)

    things = []
    left = areas > 0
    while left.any():
        best = left.argmax()
        shared = (np.minimum(high, high[best]) - np.maximum(low, low[best])).clip(0).prod(1)
        same = left & (shared > _SAME * (areas + areas[best] - shared))
        things.append(np.average(boxes[same], axis=0, weights=scores[same]))
        left &= ~same
    return things
