"""Microphones and speakers: sound devices through PortAudio, or WAV files in their place.

Each opens as a function that reads or writes one block, and waits until that is due.
"""

import time
import wave
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
import numpy as np

from avatar_world.voice.opus import BLOCK, FULL_SCALE, PERIOD, RATE
from avatar_world.voice.settings import NONE
from pose_core.arrays import Floats
from pose_core.errors import PoseError
from pose_core.io.files import as_path, cannot_write
from pose_core.io.output_files import OutputFile

LATENCY = 2 * PERIOD
"""Seconds of sound in a device's buffer: one block that plays, and one to spare for a busy processor."""


class Microphone:
    def __init__(self, name: str) -> None:
        """Raises `PoseError` for a file that cannot be read. It touches no device."""
        self._name, self._blocks = name, None
        if _is_file(name):
            next(_read(as_path(name)), None)
            self._blocks = _read(as_path(name))

    @contextmanager
    def open(self) -> Iterator[Callable[[], Floats]]:
        """Reads blocks (BLOCK,). A file goes on from where it was closed, and is silent after its end."""
        if blocks := self._blocks:
            metronome = _Metronome()

            def read() -> Floats:
                metronome.wait()
                return next(blocks, np.zeros(BLOCK))

            yield read
        elif self._name == NONE:
            raise PoseError(f"There is no microphone, since microphone is {NONE}.")
        else:
            with _stream("microphone", self._name) as stream:
                yield lambda: stream.read(BLOCK)[0][:, 0]


@contextmanager
def open_speakers(name: str) -> Iterator[Callable[[Floats], object]]:
    """Writes blocks (BLOCK, 2)."""
    metronome = _Metronome()
    if name == NONE:
        yield lambda _: metronome.wait()
    elif _is_file(name):
        with OutputFile(as_path(name), live=True).writing() as path, wave.open(str(path), "wb") as file:
            file.setparams((2, 2, RATE, 0, "NONE", ""))

            def write(block: Floats) -> None:
                try:
                    file.writeframes(np.rint(block * (FULL_SCALE - 1)).astype("<i2").tobytes())
                except OSError as error:
                    raise cannot_write(path, error.strerror) from None
                metronome.wait()

            yield write
    else:
        with _stream("speakers", name) as stream:
            yield lambda block: stream.write(block.astype(np.float32))


class _Metronome:
    """Gives a file the pace of a device."""

    def __init__(self) -> None:
        self._due = time.monotonic()

    def wait(self) -> None:
        self._due += PERIOD
        time.sleep(max(0.0, self._due - time.monotonic()))


def _is_file(name: str) -> bool:
    return name.lower().endswith(".wav")


def _read(path: Path) -> Iterator[Floats]:
    resampler = av.AudioResampler("flt", "mono", RATE, BLOCK)
    try:
        with path.open("rb") as file, av.open(file, "r", "wav") as container:
            for frame in container.decode(audio=0):
                yield from (block.to_ndarray()[0] for block in resampler.resample(frame))
    except (OSError, av.FFmpegError) as error:
        raise PoseError(f"Cannot read the microphone {path}: {error.strerror}. Name a WAV file.") from None


@contextmanager
def _stream(setting: str, name: str) -> Iterator[Any]:
    """Raises `PoseError` if the device is not there, or once it is gone."""
    try:
        import sounddevice
    except OSError:
        raise PoseError(f"There is no sound for the {setting}. Run: sudo apt install libportaudio2") from None
    way, channels = ("input", 1) if setting == "microphone" else ("output", 2)
    make = sounddevice.InputStream if way == "input" else sounddevice.OutputStream
    try:
        with make(RATE, BLOCK, name or None, channels, "float32", LATENCY) as stream:
            yield stream
    except (sounddevice.PortAudioError, ValueError) as error:
        names = [device["name"] for device in sounddevice.query_devices() if device[f"max_{way}_channels"]]
        if not names:
            raise PoseError(f"There is no sound device for the {setting}.") from None
        cause = str(error).splitlines()[0].rstrip(":")
        raise PoseError(f"Cannot use the {setting}: {cause}. Give {setting}:= one of {names}.") from None
