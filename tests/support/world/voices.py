"""Synthetic speech, and hosts that speak and listen through the secure channel on a simulated network."""

import wave
from dataclasses import replace

import numpy as np
from scipy import signal

from avatar_world.participant import Participant
from avatar_world.room.secure_channel import SecureChannel
from avatar_world.voice.opus import BLOCK, FULL_SCALE, PERIOD, RATE
from avatar_world.voice.settings import Talk
from pose_core.face import Face
from tests.support.world.rooms import Net, Player

SECRET = bytes(range(16))
TICKS = 150
"""A second. The world has a frame every fifth, and the sound devices a block every third."""
_MILLISECOND = RATE // 1000


def speech(seconds, seed=0):
    """Voiced syllables of uneven lengths, pitches and vowels, with short pauses."""
    chance, parts = np.random.default_rng(seed), []
    while sum(map(len, parts)) < seconds * RATE:
        count = round(chance.uniform(0.12, 0.3) * RATE)
        sound = signal.sawtooth(
            2 * np.pi * np.cumsum(np.linspace(*chance.uniform(100, 200, 2), count)) / RATE
        )
        formants = chance.uniform((300, 900), (800, 2300))
        sound = sum(signal.lfilter(*signal.iirpeak(formant, 5, RATE), sound) for formant in formants)
        parts += [0.1 * sound / sound.std() * signal.windows.tukey(count), np.zeros(chance.integers(4000))]
    return np.concatenate(parts)[: round(seconds * RATE)]


def write_wav(path, sound, rate=RATE):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((sound * FULL_SCALE).astype("<i2").tobytes())
    return path


def read_wav(path):
    with wave.open(str(path)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
        return samples.reshape(-1, file.getnchannels()) / FULL_SCALE


def envelope(sound):
    """Its loudness at each millisecond, smoothed over 20."""
    power = (sound[: len(sound) // _MILLISECOND * _MILLISECOND] ** 2).reshape(len(sound) // _MILLISECOND, -1)
    return np.sqrt(np.convolve(power.mean(1), np.ones(20) / 20, "same"))


def lags(first, later):
    """Milliseconds from one envelope to the other, in each of its seconds: from -100 to 400."""
    found = []
    for start in range(100, min(len(first), len(later) - 400) - 999, 1000):
        piece = first[start : start + 1000]
        windows = np.lib.stride_tricks.sliding_window_view(later[start - 100 : start + 1400], 1000)
        found.append(np.argmax(windows @ (piece - piece.mean()) / (windows.std(1) + 1e-9)) - 100)
    return np.array(found)


def longest_gap(spoken, heard):
    """The most milliseconds in a row in which loud speech came out at less than a tenth of its level."""
    longest = 0
    for second, lag in enumerate(lags(spoken, heard)):
        start = 100 + 1000 * second
        piece, came = spoken[start : start + 1000], heard[start + lag : start + lag + 1000]
        missing = (piece > piece.max() / 4) & (came / came.max() < piece / piece.max() / 10)
        longest = max(longest, np.diff(np.flatnonzero(np.r_[True, ~missing, True])).max() - 1)
    return longest


class Talker(Player):
    """`heard` has the speakers' blocks, and `mouths` each guest's `jawOpen` at each tick, once `record`ed."""

    seal = len(SecureChannel(SECRET, "den").seal(b""))

    def __init__(self, *arguments, secret=SECRET, headphones=False):
        super().__init__(*arguments)
        self.station = Participant(self.room, SecureChannel(secret, "den"), headphones)
        self.talk, self.echo, self.jaw = Talk.OFF, 0.0, None
        self._tick, self._jaws = self.host % 15, {}
        self.record()

    def record(self, sound=(), talk=Talk.HELD):
        """Starts again. From now on it speaks that sound, and then is silent."""
        self._sound, self._seconds = np.asarray(sound), 0.0
        self.talk = talk if len(sound) else Talk.OFF
        self.heard, self.mouths, self.first_block = [], [], None

    def frame(self, now, seconds):
        self._tick, self._seconds, sent = self._tick + 1, self._seconds + seconds, []
        if self._tick % 3 == 0:
            self.first_block = self.first_block or self._seconds
            if self.talk is not Talk.OFF:
                sent += self.station.speak(self._microphone(), self.talk, self.clock(now))
            self.heard.append(self.station.play())
        if self._tick % 5 == 0:
            if self.jaw:
                face = Face.of({"jawOpen": self.jaw(self._seconds)})
                self.postures = [replace(pose, face=face) for pose in self.postures]
            sent += super().frame(now, 5 * seconds)
            guests = self.station.guests(self.clock(now))
            self._jaws = {guest.name: guest.pose.face["jawOpen"] for guest in guests if guest.pose.face}
        self.mouths.append(self._jaws)
        return sent

    def sound(self):
        """What its speakers have played since `record`, in stereo."""
        return np.vstack([np.zeros((round(self.first_block * RATE), 2)), *self.heard])

    def mouth(self, name):
        """At each millisecond since `record`."""
        ticks = np.arange(1, len(self.mouths) + 1) * 1000 / TICKS
        return np.interp(np.arange(ticks[-1]), ticks, [jaws.get(name, 0) for jaws in self.mouths])

    def _microphone(self):
        """The block that has just ended. It hears its own speakers 80 ms late."""
        start = round((self._seconds - PERIOD) * RATE)
        piece = self._sound[start : start + BLOCK] if start >= 0 else []
        echo = self.echo * self.heard[-4].sum(1) if len(self.heard) >= 4 else 0
        return np.pad(piece, (0, BLOCK - len(piece))) + echo


def meeting(names, seed=0, **options):
    """A network on which those hosts have met, and the hosts."""
    net = Net(seed, rate=TICKS, jitter=0.2)
    talkers = [net.join(name, kind=Talker, **options) for name in names]
    while not all(len(net.guests(talker)) == len(names) - 1 for talker in talkers):
        assert net.now < 10
        net.run(0.2)
    return net, talkers
