"""One host in a room: the protocol and the voices, inside the secure channel."""

from avatar_world.room.members import SILENCE
from avatar_world.room.room import Room
from avatar_world.room.secure_channel import SecureChannel
from avatar_world.room.text import plain
from avatar_world.room.topics import MAX_BYTES
from avatar_world.room.visit import Guest, Voices
from avatar_world.voice.mixer import Mixer
from avatar_world.voice.mouth import speaking
from avatar_world.voice.settings import Talk
from avatar_world.voice.transmitter import Transmitter
from pose_core.arrays import Floats

WRONG_SECRET = (
    "Wrong secret? You are alone here, and other hosts are in a room with another secret or name. "
    "To join them, get their invitation and launch with invitation:=ask."
)


class Participant:
    """It gives and takes only sealed messages. Every `now` is in seconds since this host joined."""

    def __init__(self, room: Room, channel: SecureChannel, headphones: bool = False) -> None:
        self.room, self.channel, self._headphones = room, channel, headphones
        self.ears: Floats | None = None
        """(2, 2) the listener's left and right, on the floor."""
        self._transmitter, self._mixer = Transmitter(), Mixer()
        self._places: dict[str, Floats] = {}
        self._muted: set[str] = set()
        self._no_other_room_at, self._may_suspect = 0.0, True

    def receive(self, message: bytes, now: float) -> None:
        """Raises `BadMessage` only for a malformed packet from a host that has the secret."""
        if (data := self.channel.open(message, now)) and (heard := self.room.receive(data, now)):
            name, speech = heard
            if name not in self._muted:
                self._mixer.receive(name, speech.first, speech.frames)

    def send(self, now: float) -> list[bytes]:
        """What is due, for every other host. Call it at least ten times a second."""
        return [*self.channel.greetings(now), *map(self.channel.seal, self.room.send(now))]

    def leave(self, now: float) -> bytes:
        return self.channel.seal(self.room.leave(now))

    def suspects_secret(self, sees_other_rooms: bool, now: float) -> bool:
        """True once: when it has seen other rooms for a while, and never anybody in its own."""
        if not sees_other_rooms:
            self._no_other_room_at = now
        self._may_suspect &= len(self.room.names) < 2
        due = self._may_suspect and now - self._no_other_room_at > SILENCE
        self._may_suspect &= not due
        return due

    def say(self, text: str, now: float) -> None:
        """A line of chat, or the command `/mute NAME` or `/unmute NAME`."""
        command, _, wanted = plain(text[:MAX_BYTES]).casefold().partition(" ")
        if command not in ("/mute", "/unmute"):
            self.room.say(text, now)
            return
        choices = set(self.room.names) - {self.room.name} if command == "/mute" else self._muted
        if name := next((name for name in choices if name.casefold() == wanted), None):
            self._muted = self._muted | {name} if command == "/mute" else self._muted - {name}
            self.room.notify(f"{name} is {command[1:]}d")
        else:
            self.room.notify(f"Whom? You can {command} {', '.join(sorted(choices)) or 'nobody'}")

    def guests(self, now: float) -> tuple[Guest, ...]:
        """Their postures. A host's voice comes from its first person, and moves that mouth."""
        guests, mouths = self.room.guests(now), self._mixer.mouths
        self._places = {guest.name: guest.pose.translations[0, :2] for guest in guests}
        return tuple(
            Guest(g.name, speaking(g.pose, mouths[g.name])) if g.name in mouths else g for g in guests
        )

    def voices(self, microphone: bool) -> Voices:
        return Voices(microphone, self._transmitter.mouth, sorted(self._mixer.mouths), sorted(self._muted))

    def speak(self, block: Floats | None, talk: Talk, now: float) -> list[bytes]:
        """The messages for the microphone's next block. None says that it has closed."""
        hands_free = talk is Talk.HANDS_FREE
        if block is None or (hands_free and self._mixer.may_echo and not self._headphones):
            self._transmitter.pause()
            return []
        return list(map(self.channel.seal, self.room.speak(*self._transmitter(block, hands_free), now)))

    def play(self) -> Floats:
        """The speakers' next block."""
        return self._mixer.mix(self.ears, self._places)
