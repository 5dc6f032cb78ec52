"""The microphone and the speakers, with files in their place, and with a PortAudio that has no devices."""

import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest

from avatar_world.voice import audio_threads
from avatar_world.voice.audio_threads import AudioThreads
from avatar_world.voice.devices import Microphone
from avatar_world.voice.opus import BLOCK
from avatar_world.voice.settings import Talk, VoiceSettings
from pose_core.errors import PoseError
from tests.support.ros.hosts import until
from tests.support.world.voices import read_wav, write_wav


@pytest.fixture
def start():
    started = []

    def start(**settings):
        spoken, played, warnings = [], [], []

        def play():
            played.append(np.full((BLOCK, 2), (0.25, -0.5)))
            return played[-1]

        audio = AudioThreads(VoiceSettings(**settings), lambda b, _: spoken.append(b), play, warnings.append)
        started.append(audio)
        return audio, spoken, played, warnings

    yield start
    for audio in started:
        audio.close()


def test_the_microphone_is_read_only_while_it_is_asked_for(start, tmp_path, monkeypatch):
    file = write_wav(tmp_path / "voice.WAV", np.full(16_000, 0.5), rate=16_000)
    audio, spoken, played, _ = start(microphone=str(file), speakers="none")
    until(lambda: len(played) > 5, "the speakers")
    assert not (spoken or audio.is_live)
    until(lambda: audio.request(Talk.HELD) or (len(spoken) > 2 and audio.is_live), "speech")
    assert spoken[1] == pytest.approx(np.full(BLOCK, 0.5), abs=0.01)
    audio.request(Talk.OFF)
    until(lambda: spoken[-1] is None and not audio.is_live, "the microphone to close")

    until(lambda: audio.request(Talk.HANDS_FREE) or audio.is_live, "the microphone to open")
    monkeypatch.setattr(audio_threads, "TALK_TIMEOUT", 0.2)  # and the window hangs
    until(lambda: not audio.is_live, "the request to lapse")


def test_speakers_record_to_a_file_and_replace_none(start, tmp_path):
    (tmp_path / "heard.wav").write_text("earlier")
    audio, _, played, _ = start(speakers=str(tmp_path / "heard.wav"))
    until(lambda: len(played) > 2, "the speakers")
    audio.close()
    assert read_wav(tmp_path / "heard-2.wav") == pytest.approx(np.vstack(played), abs=1e-4)
    assert (tmp_path / "heard.wav").read_text() == "earlier"


@pytest.mark.parametrize(("devices", "words"), [([], "no sound device"), (["USB Audio"], "USB Audio")])
def test_with_no_such_device_it_says_so_once_and_goes_on(start, monkeypatch, devices, words):
    def stream(*_):
        raise ValueError("No device matching 'headset'")

    listed = [{"name": name, "max_input_channels": 1, "max_output_channels": 2} for name in devices]
    library = SimpleNamespace(
        InputStream=stream, OutputStream=stream, PortAudioError=OSError, query_devices=lambda: listed
    )
    monkeypatch.setitem(sys.modules, "sounddevice", library)
    audio, _, played, warnings = start(microphone="headset", speakers="headset")
    end = time.monotonic() + 0.3
    until(lambda: audio.request(Talk.HELD) or (played and warnings[1:] and time.monotonic() > end), warnings)
    assert len(warnings) == 2 and all(words in warning for warning in warnings)
    assert audio.is_running and not audio.is_live


@pytest.mark.parametrize("content", [None, b"", b"RIFF but no sound"])
def test_a_microphone_file_that_cannot_be_read_is_refused_at_once(tmp_path, content):
    if content is not None:
        (tmp_path / "voice.wav").write_bytes(content)
    with pytest.raises(PoseError, match=r"voice\.wav.*Name a WAV file"):
        Microphone(str(tmp_path / "voice.wav"))
