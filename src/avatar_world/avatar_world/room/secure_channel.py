"""Authenticated encryption and replay protection among the hosts that share a room's secret.

Each message is sealed with ChaCha20-Poly1305 (RFC 8439), under a key from HKDF-SHA256 (RFC 5869). Its nonce
goes before it: a random number that is new each time that its sender starts, and a counter.

A counter alone would let a recording be played to a host that has restarted, or has joined since. So hosts
also prove that they are live, by challenge and response. Each sends greetings, and a greeting quotes the
nonces of the others' latest greetings. A host takes messages only from a sender that has quoted a recent
greeting of its own, only those sealed since, and each only once. No two clocks have to agree.
"""

import math
import secrets
import struct
from dataclasses import dataclass, field

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from avatar_world.room.packets import MAX_HOSTS

FRESH = 8.0
"""Seconds for which a quoted greeting proves that a sender is live. Several in a row may be lost."""
_GREETING, _URGENT_GREETING = 1.0, 0.1
"""The least seconds from one to the next."""
_MAX_QUOTES = 2 * MAX_HOSTS
_NONCE = struct.Struct(">QI")
_IS_GREETING, _IS_DATA = b"G", b"D"


@dataclass
class _Peer:
    greeting: bytes = b""
    """The nonce of its latest."""
    heard_at: float = -math.inf
    quoted_at: float = -math.inf
    live_until: float = -math.inf
    proof: int = -1
    """The counter of its latest greeting that quoted us."""
    floor: int = -1
    taken: set[int] = field(default_factory=set)
    """The anti-replay window: counters up to `floor` are refused, and these above it."""

    def prove(self, counter: int, until: float, now: float) -> None:
        # The window reaches back to the proof before, for the messages that this one has overtaken.
        self.floor = self.proof if now < self.live_until else counter
        self.proof, self.live_until = counter, max(self.live_until, until)
        self.taken = {taken for taken in self.taken if taken > self.floor}


class SecureChannel:
    """Every `now` is in seconds on one steady clock."""

    def __init__(self, secret: bytes, room: str) -> None:
        def derive(purpose: str, size: int) -> bytes:
            return HKDF(SHA256(), size, salt=None, info=f"pose room 1 {purpose} {room}".encode()).derive(
                secret
            )

        self.address = derive("address", 8).hex()
        """What stands for the room on the network. It tells neither its name nor its secret."""
        self.forged = 0
        """How many messages were not sealed with the room's key."""
        self._cipher = ChaCha20Poly1305(derive("key", 32))
        self._sender, self._counter = secrets.randbits(64), 0
        self._peers: dict[int, _Peer] = {}
        self._challenges: dict[bytes, float] = {}
        """The nonces of our recent greetings, and when each was sent."""
        self._greeted_at, self._urgent = -math.inf, False

    def seal(self, data: bytes) -> bytes:
        return self._seal(_IS_DATA + data)

    def greetings(self, now: float) -> list[bytes]:
        """One, if it is due. Call it at least ten times a second."""
        if now - self._greeted_at < (_URGENT_GREETING if self._urgent else _GREETING):
            return []
        # It is safe to forget a peer by now: each proof that is older than what we took from it has expired.
        self._peers = {sender: peer for sender, peer in self._peers.items() if now - peer.heard_at < FRESH}
        self._challenges = {nonce: sent for nonce, sent in self._challenges.items() if now - sent < FRESH}
        # Recorded greetings look like newcomers'. They take turns, so that they keep nobody out.
        peers = sorted(self._peers.values(), key=lambda peer: (now >= peer.live_until, peer.quoted_at))
        for peer in (quoted := peers[:_MAX_QUOTES]):
            peer.quoted_at = now
        greeting = self._seal(_IS_GREETING + b"".join(peer.greeting for peer in quoted))
        self._challenges[greeting[: _NONCE.size]] = now
        self._greeted_at, self._urgent = now, False
        return [greeting]

    def open(self, message: bytes, now: float) -> bytes | None:
        """The data that another host has sealed, if it is genuine, recent and not seen before."""
        nonce, sealed = message[: _NONCE.size], message[_NONCE.size :]
        try:
            sender, counter = _NONCE.unpack(nonce)
            plain = self._cipher.decrypt(nonce, sealed, None)
        except (struct.error, InvalidTag):
            self.forged += 1
            return None
        if sender == self._sender:  # DDS hands us our own too
            return None
        if plain.startswith(_IS_GREETING):
            self._on_greeting(self._peers.setdefault(sender, _Peer()), nonce, plain[1:], now)
            return None
        peer = self._peers.get(sender)
        if peer is None or now >= peer.live_until or counter <= peer.floor or counter in peer.taken:
            return None
        peer.taken.add(counter)
        peer.heard_at = now
        return plain[1:]

    def _seal(self, plain: bytes) -> bytes:
        nonce = _NONCE.pack(self._sender, self._counter)  # which raises, and so never wraps around
        self._counter += 1
        return nonce + self._cipher.encrypt(nonce, plain, None)

    def _on_greeting(self, peer: _Peer, nonce: bytes, quotes: bytes, now: float) -> None:
        if nonce <= peer.greeting:
            return
        peer.greeting, peer.heard_at = nonce, now
        self._urgent = self._urgent or now >= peer.live_until
        for challenge, sent in self._challenges.items():
            if challenge in quotes:
                peer.prove(_NONCE.unpack(nonce)[1], sent + FRESH, now)
