"""The key to the overlay's lines and shapes, drawn as the figures are."""

import numpy as np

from avatar_viz.display.thumbnail import BLANK, MIDDLE
from pose_app.overlay.canvas import YuvCanvas
from pose_app.overlay.figure import CIRCLE, COLOURS, PIECES, draw_bones, draw_joints
from pose_app.overlay.labels import label

ENTRIES = ("left", "right", "guessed", "planted")


def legend(letters: int, like: YuvCanvas) -> YuvCanvas:
    """One row, in the colours of the canvas `like`. `letters` is the font's size in pixels."""
    words, sample = [label(entry, letters, like) for entry in ENTRIES], 2 * letters
    size = sum(sample + word.size[0] for word in words), words[0].size[1]
    canvas, left, width = YuvCanvas.blank(size, BLANK, like), 0, letters / 7
    for entry, word in zip(ENTRIES, words, strict=True):
        line = np.linspace((left + letters / 3, size[1] / 2), (left + sample, size[1] / 2), PIECES + 1)
        canvas.paste(word, left + sample)
        if entry == "planted":
            canvas.lines([line.mean(0) + CIRCLE * (0.7 * letters, 0.3 * letters)], MIDDLE, width / 2)
        else:
            draw_bones(canvas, line[None], np.array([entry in COLOURS]), COLOURS.get(entry, MIDDLE), width)
        if entry in COLOURS:
            draw_joints(canvas, entry, line.mean(0)[None], np.ones(1, bool), width)
        left += sample + word.size[0]
    return canvas
