"""The inside half of `switch.Switch`: it passes Ethernet frames between its cables, late or never."""

import json
import random
import select
import socket
import sys
import time
from collections import deque

delay, loss, count = json.loads(sys.argv[1])
EVERY_PROTOCOL, IP, UDP = 3, b"\x08\x00", 17
cables = [
    socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(EVERY_PROTOCOL)) for _ in range(count)
]
for number, cable in enumerate(cables):
    cable.bind((f"cable{number}", EVERY_PROTOCOL))
chance, flying, behind, sent = random.Random(0), deque(), {}, [0] * count
cut, multicast = [], False


def take(source):
    frame, (_, _, kind, *_) = cables[source].recvfrom(1 << 16)
    if kind == socket.PACKET_OUTGOING:
        return
    sent[source] += len(frame)
    behind[frame[6:12]] = source
    if frame[12:14] == IP and frame[0] & 1 and not multicast:
        return
    if frame[12:14] == IP and frame[23] == UDP and not int.from_bytes(frame[20:22]) & 0x1FFF:
        frame = frame[:40] + bytes(2) + frame[42:]  # veth leaves the checksum to a card; zero means none
    for target in [behind[frame[:6]]] if frame[:6] in behind else range(count):
        if target != source and source not in cut and target not in cut and chance.random() >= loss:
            flying.append((time.monotonic() + delay, target, frame))


while True:
    wait = max(0, flying[0][0] - time.monotonic()) if flying else None
    for ready in select.select([sys.stdin, *cables], [], [], wait)[0]:
        if ready is sys.stdin:
            cut, multicast = json.loads(input())
            print(json.dumps(sent), flush=True)
        else:
            take(cables.index(ready))
    while flying and flying[0][0] <= time.monotonic():
        _, target, frame = flying.popleft()
        cables[target].send(frame)
