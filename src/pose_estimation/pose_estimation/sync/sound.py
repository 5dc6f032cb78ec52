"""Time offset between two sound tracks, by cross-correlation of their spectral flux.

The flux marks onsets in each band. Unlike the waveform, it survives echoes, drift and other microphones.
"""

import numpy as np

from pose_core.arrays import Floats

SAMPLE_RATE = 8000
HEARD = 120.0
"""Seconds from the start of each track that are compared."""
HOP, FRAME, BANDS = 40, 128, 16
"""Spectra of 16 ms are taken every 5 ms, in bands of 250 Hz."""
MIN_OVERLAP = 1.0
SPARSE = 3.0
"""Seconds added to each overlap, since in a short one any two single sounds would fit perfectly."""
MIN_PEAK = 8.0
"""Standard deviations. Made-up room sounds gave over 18 with themselves, and 5 to 10 with others."""
MAX_RIVAL = 0.6
"""The next peak's largest share of the highest. Unrelated tracks gave 0.8 and more, as a rhythm does."""
ECHO = 0.1
"""Seconds around a peak within which others are echoes, or sounds from elsewhere in the room."""


def onsets(samples: Floats) -> Floats:
    """(hops, bands) the rise of the logarithmic energy, with mean zero. Silence gives zeros."""
    if len(samples) < MIN_OVERLAP * SAMPLE_RATE:
        return np.zeros((0, BANDS))
    frames = np.lib.stride_tricks.sliding_window_view(np.nan_to_num(samples), FRAME)[::HOP]
    power = np.abs(np.fft.rfft(frames * np.hanning(FRAME))[:, 1:]) ** 2
    energy = power.reshape(len(frames), BANDS, -1).sum(2)
    level = np.log(energy + np.median(energy, 0) + 1e-3 * energy.mean() + 1e-12)
    flux = np.maximum(level[2:] - level[:-2], 0)
    flux[: round(ECHO * SAMPLE_RATE / HOP)] = 0  # every recording begins with an onset
    return flux - flux.mean(0)


def sound_offset(reference: Floats, other: Floats, longest: float) -> float | None:
    """Seconds by which the `other` track's `onsets` start later, or None if no one offset stands out."""
    lags, rate = np.arange(1 - len(other), len(reference)), SAMPLE_RATE / HOP
    overlaps = np.minimum(len(reference), lags + len(other)) - np.maximum(lags, 0)
    wanted = (np.abs(lags) < longest * rate) & (overlaps > MIN_OVERLAP * rate / 2)
    if not wanted.any():
        return None
    length = 1 << (len(reference) + len(other)).bit_length()
    spectrum = (np.fft.rfft(reference, length, 0) * np.fft.rfft(other, length, 0).conj()).sum(1)
    lags = lags[wanted]
    scores = np.fft.irfft(spectrum, length)[lags] / np.sqrt(overlaps[wanted] + SPARSE * rate)
    best = scores.argmax()
    others = scores[np.abs(lags - lags[best]) > ECHO * rate]
    if not len(others) or scores[best] <= max(MIN_PEAK * others.std(), others.max() / MAX_RIVAL, 1e-6):
        return None
    return float(lags[best] / rate)
