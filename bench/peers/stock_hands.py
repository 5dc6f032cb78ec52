"""Stock MediaPipe Hands with its default settings. Runs in `.venv-mediapipe`: OUTPUT.pickle VIDEO..."""

import importlib
import pickle
import sys
from pathlib import Path
from typing import Any

import av
import numpy as np


def hands_in(video: str) -> list[Any]:
    """For each frame None, or the first hand's pixels (21, 2) and its 3D estimate (21, 3)."""
    found: list[Any] = []
    with importlib.import_module("mediapipe").solutions.hands.Hands() as tracker, av.open(video) as clip:
        for frame in clip.decode(video=0):
            result = tracker.process(frame.to_ndarray(format="rgb24"))
            found.append(None)
            if result.multi_hand_landmarks:
                flat, solid = result.multi_hand_landmarks[0], result.multi_hand_world_landmarks[0]
                pixels = [(mark.x * frame.width, mark.y * frame.height) for mark in flat.landmark]
                found[-1] = np.array(pixels), np.array([(mark.x, mark.y, mark.z) for mark in solid.landmark])
    return found


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps([hands_in(video) for video in sys.argv[2:]]))
