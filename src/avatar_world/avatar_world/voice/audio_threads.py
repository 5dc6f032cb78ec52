"""One thread for the microphone and one for the speakers, each at its device's pace."""

import math
import threading
import time
from collections.abc import Callable

from avatar_world.voice.devices import Microphone, open_speakers
from avatar_world.voice.opus import PERIOD
from avatar_world.voice.settings import NONE, Talk, VoiceSettings
from pose_core.arrays import Floats
from pose_core.errors import PoseError

TALK_TIMEOUT = 1.0
"""Seconds after which a request to talk lapses, so that a window that hangs leaves no microphone on."""


class AudioThreads:
    """The microphone's device is open only while the user asks for it."""

    def __init__(
        self,
        settings: VoiceSettings,
        speak: Callable[[Floats | None, Talk], None],
        play: Callable[[], Floats],
        warn: Callable[[str], None],
    ) -> None:
        """`speak` takes each block, and None when the microphone closes. `play` gives the next to hear."""
        self.is_live = False
        """Whether the microphone is open."""
        self._microphone, self._speakers = Microphone(settings.microphone), settings.speakers
        self._speak, self._play, self._warn = speak, play, warn
        self._request, self._closing = (Talk.OFF, -math.inf), False
        self._requested = threading.Event()
        self._threads = [threading.Thread(target=run, daemon=True) for run in (self._capture, self._playback)]
        for thread in self._threads:
            thread.start()

    @property
    def is_running(self) -> bool:
        return all(thread.is_alive() for thread in self._threads)

    def request(self, talk: Talk) -> None:
        """Repeat it for as long as it holds."""
        self._request = talk, time.monotonic()
        self._requested.set()

    def close(self) -> None:
        self._closing = True
        self._requested.set()
        for thread in self._threads:
            thread.join(TALK_TIMEOUT)  # a device that hangs must not keep the process from ending

    def _talk(self) -> Talk:
        talk, since = self._request
        return talk if time.monotonic() - since < TALK_TIMEOUT and not self._closing else Talk.OFF

    def _capture(self) -> None:
        while not self._closing and self._requested.wait():
            self._requested.clear()
            if self._talk() is Talk.OFF:
                continue
            try:
                self._capture_while_asked()
            except PoseError as error:
                self._warn(f"{error} Nobody hears you.")
                while self._talk() is not Talk.OFF:  # the next press of the key tries again
                    time.sleep(PERIOD)

    def _capture_while_asked(self) -> None:
        self.is_live = True
        try:
            with self._microphone.open() as read:
                block = read()
                while (talk := self._talk()) is not Talk.OFF:
                    self._speak(block, talk)
                    block = read()
        finally:
            self.is_live = False
            self._speak(None, Talk.OFF)

    def _playback(self) -> None:
        try:
            self._play_on(self._speakers)
        except PoseError as error:
            self._warn(f"{error} You hear nobody, but the rest of the room works.")
            self._play_on(NONE)  # voices still move the mouths

    def _play_on(self, speakers: str) -> None:
        with open_speakers(speakers) as write:
            while not self._closing:
                write(self._play())
