"""A VMC receiver on loopback. It decodes OSC 1.0 itself, so it shares no code with the sender."""

import socket
import struct
import threading
import time
from contextlib import contextmanager


def _text(data, start):
    end = data.index(b"\0", start)
    return data[start:end].decode(), (end // 4 + 1) * 4


def decode(packet):
    """Each message of a packet, as its address, type tags and values."""
    if packet.startswith(b"#bundle\0"):
        start = 16
        while start < len(packet):
            (size,) = struct.unpack_from(">i", packet, start)
            yield from decode(packet[start + 4 : start + 4 + size])
            start += 4 + size
        return
    address, start = _text(packet, 0)
    tags, start = _text(packet, start)
    values = []
    for tag in tags[1:]:
        value, start = (
            _text(packet, start) if tag == "s" else (*struct.unpack_from(f">{tag}", packet, start), start + 4)
        )
        values.append(value)
    assert start == len(packet)
    yield address, tags[1:], values


@contextmanager
def receiver():
    """Gives its HOST:PORT, and a list of (arrival time, packet) that is whole once the block has ended."""
    packets = []
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as port:
        port.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
        port.bind(("127.0.0.1", 0))

        def listen():
            while packet := port.recv(65536):
                packets.append((time.monotonic(), packet))

        listener = threading.Thread(target=listen, daemon=True)
        listener.start()
        try:
            yield "{}:{}".format(*port.getsockname()), packets
        finally:
            port.sendto(b"", port.getsockname())
            listener.join(10)


def frames(packets):
    """The messages, grouped from one /VMC/Ext/T to the next."""
    groups = []
    for message in (message for _, packet in packets for message in decode(packet)):
        if message[0] == "/VMC/Ext/T":
            groups.append([])
        groups[-1].append(message)
    return groups
