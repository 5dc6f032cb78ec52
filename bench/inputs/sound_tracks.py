"""Room sounds as several microphones hear them, and videos that are cut short and carry them."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from pose_core.arrays import Floats

RATE = 48_000


def room_sound(seed: int, seconds: float, rate: int = RATE) -> Floats:
    """Steps, claps and syllables: bursts of coloured noise at random times."""
    random, samples = np.random.default_rng(seed), np.zeros(round((seconds + 1) * rate))
    for start in random.integers(0, round(seconds * rate), round(2 * seconds)):
        length = round(random.uniform(0.03, 0.3) * rate)
        burst = np.convolve(random.normal(size=length), random.normal(size=12), "same")
        samples[start : start + length] += (
            burst * np.exp(-np.linspace(0, 4, length)) * random.uniform(0.005, 0.05)
        )
    return samples


def heard(sound: Floats, start: float, seconds: float, seed: int, rate: int = RATE) -> Floats:
    """What a microphone records from `start` on, with echoes and noise of its own."""
    random, direct = np.random.default_rng(seed), sound[round(start * rate) :][: round(seconds * rate)]
    echoes = sum(0.3 * np.roll(direct, lag) for lag in random.integers(rate // 200, rate // 10, 8))
    return direct + echoes + random.normal(0, 0.005, len(direct))


def cut(source: Path, target: Path, start: float, seconds: float, sound: Floats | None = None) -> Path:
    """The frames of some seconds, encoded again. `sound` is at `RATE`."""
    with av.open(str(source)) as clip, av.open(str(target), "w") as file:
        original = clip.streams.video[0]
        rate = Fraction(original.guessed_rate or 30)
        video = file.add_stream("libx264", rate, {"crf": "17", "preset": "ultrafast"})
        video.width, video.height = original.width, original.height
        audio = file.add_stream("aac", RATE, layout="mono") if sound is not None else None
        first = round(start * rate)
        for index, frame in zip(range(first + round(seconds * rate)), clip.decode(original), strict=False):
            if index >= first:
                frame.pts, frame.time_base = index - first, 1 / rate
                file.mux(video.encode(frame))
        file.mux(video.encode())
        if audio and sound is not None:
            samples = av.AudioFrame.from_ndarray(sound[None].astype(np.float32), "fltp", "mono")
            samples.sample_rate, samples.pts = RATE, 0
            file.mux([*audio.encode(samples), *audio.encode()])
    return target
