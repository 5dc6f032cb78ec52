"""From the microphone's blocks to the frames that are sent. A frame is the mouth in one byte, then Opus."""

from avatar_world.voice.activity import VoiceActivity
from avatar_world.voice.opus import Encoder
from pose_core.arrays import Floats

WIDE_OPEN = 255


class Transmitter:
    def __init__(self) -> None:
        self.mouth = 0.0
        """How far our own is open, from 0 to 1."""
        self._encode, self._activity = Encoder(), VoiceActivity()
        self._frames: tuple[bytes, ...] = ()
        self._count = 0

    def __call__(self, block: Floats, speech_only: bool) -> tuple[int, tuple[bytes, ...]]:
        """The number of the first frame to send, and those frames. Each is sent twice, as in RFC 2198."""
        self.mouth = self._activity(block)
        if speech_only and not self._activity.is_speech:
            self.pause()
        else:
            self._frames = *self._frames[-1:], bytes([round(WIDE_OPEN * self.mouth)]) + self._encode(block)
            self._count += 1
        return self._count - len(self._frames), self._frames

    def pause(self) -> None:
        """Ends the talkspurt."""
        self.mouth, self._frames = 0.0, ()
