"""Three hosts, with 50 ms of delay each way and 5% loss. Set RMW_IMPLEMENTATION to try another DDS."""

import re
import time
from dataclasses import replace
from pathlib import Path

import pytest

from avatar_world.room.secure_channel import SecureChannel
from avatar_world.room.topics import KIND, ROOMS, TOPIC
from tests.support.ros.docs import check_documented
from tests.support.ros.graph import DIAGNOSTICS, IMAGE, TEXT, Ros, statuses, stop_cleanly
from tests.support.ros.hosts import until
from tests.support.ros.probe import TYPES, Probe
from tests.support.ros.rooms import Seat
from tests.support.ros.switch import Switch, address
from tests.support.world.rooms import same_objects
from tests.support.world.voices import SECRET, read_wav, speech, write_wav

NAMES = ["Ada", "Bo", "Zoë 'Cy'"]
EVERYBODY = [address(number) for number in range(3)]
OUTSIDE = f"{ROOMS}r{SecureChannel(SECRET, 'test').address}"


@pytest.fixture(scope="module")
def switch(ros):
    with Switch(ros.host, 4, multicast=False) as switch:
        yield switch


@pytest.fixture(scope="module")
def seats(ros, switch):
    """Each names those before it as its peers, which is enough."""
    sound = [
        {"microphone": write_wav(ros.host.folder / "ada.wav", speech(30))},
        {"speakers": "heard.wav"},
        {},
    ]
    seats = [
        Seat(Ros(host, ros.python), NAMES[n], friction=1.5 + n / 2, peers=",".join(EVERYBODY[:n]), **sound[n])
        for n, host in enumerate(switch.hosts[:3])
    ]
    for seat in seats:
        seat.connect()
    play(seats, lambda: together(seats))
    return seats


def play(seats, condition):
    def frame():
        for seat in seats:
            seat.frame()
        time.sleep(0.2)  # frames are dear where ROS is emulated
        return condition()

    until(frame, lambda: [(s.names, s.guests, s.chat, s.world.props.claims, s.process.output) for s in seats])


def together(seats):
    people = all(s.guests == set(NAMES) - {name} for s, name in zip(seats, NAMES, strict=True))
    return (
        people and seats[0].names == seats[1].names == seats[2].names and same_objects(s.world for s in seats)
    )


def test_a_host_that_is_cut_off_and_restored_ends_with_the_same_objects_people_and_chat(switch, seats):
    ada, bo, cy = seats
    cy.world.kick(0, (2, 0, 0))
    play(seats, lambda: together(seats))
    switch.cut(2)
    play(seats, lambda: len(ada.names) == len(bo.names) == 2 and len(cy.names) == 1)
    ada.world.kick(0, (0, 3, 0)), cy.world.kick(1, (0, -3, 0))
    bo.say("where is Cy?"), cy.say("anybody?")
    play(seats, lambda: same_objects([ada.world, bo.world]) and "Bo: where is Cy?" in ada.chat)
    assert not cy.guests and not same_objects([ada.world, cy.world])

    switch.cut()
    lines = {"Bo: where is Cy?", f"{NAMES[2]}: anybody?"}
    play(seats, lambda: together(seats) and all(lines <= set(seat.chat) for seat in seats))
    assert cy.world.props.positions[0, 1] > 1 and ada.world.props.positions[1, 1] < -0.5
    assert all(seat.chat.count(line) == 1 for seat in seats for line in lines)


def test_a_voice_is_heard_and_moves_the_mouth_only_while_its_host_asks(switch, seats):
    ada, bo, cy = seats
    voices, heard = ada.probe.listen(TEXT, "/room/voices", "latched"), switch.hosts[1].folder / "heard.wav"
    play(seats, lambda: voices)
    assert '"microphone": false' in voices[-1].data and not read_wav(heard).any()
    play(seats, lambda: ada.talk() or (cy.mouths.get("Ada") and abs(read_wav(heard)).max() > 0.05))
    assert '"microphone": true' in voices[-1].data
    play(seats, lambda: '"microphone": false' in voices[-1].data and not cy.mouths)
    play(seats, lambda: bo.talk() or any("no microphone" in line for line in bo.chat))


def test_a_static_peer_finds_one_sealed_topic_and_nothing_else(ros, switch, seats):
    ada, bo, _ = seats
    ada.probe.offer(IMAGE, "/webcam0/image_raw", listeners=0)
    commands = ada.probe.listen(TEXT, "/cmd_vel", "best_effort")
    # An ordinary node calls the ordinary ports, where the closed nodes are. Gateways answer multicast.
    switch.pass_multicast()
    stranger = Probe(switch.hosts[3], ros.python, {"ROS_STATIC_PEERS": ";".join(EVERYBODY)})
    tape = stranger.listen(KIND, f"{OUTSIDE}/{TOPIC}", "best_effort")
    play(seats, lambda: len({message.data[:8].tobytes() for message in tape}) == 3)
    ada.say("the password")
    play(seats, lambda: len(stranger.nodes()) >= 4)

    pictures = stranger.listen(IMAGE, "/webcam0/image_raw", "best_effort")
    outlets = [stranger.offer(TEXT, topic, listeners=0) for topic in ("/cmd_vel", "/room/say")]
    end = time.monotonic() + 4  # more than one round of announcements
    play(seats, lambda: [send(TYPES[TEXT]("go")) for send in outlets] and time.monotonic() > end)
    assert not commands and not pictures and not ada.probe.listeners("/webcam0/image_raw")
    assert not any(line.endswith(": go") for line in ada.chat + bo.chat)

    gateways = [name for name in stranger.nodes() if name.startswith(f"{OUTSIDE}/gateway_")]
    assert len(gateways) == 3 and "/room" not in stranger.nodes()
    for gateway in gateways:
        assert stranger.topics_of(gateway) == [{f"{OUTSIDE}/{TOPIC}": KIND}] * 2
    assert not [service for service in stranger.services() if "gateway" in service]
    (listener,) = switch.hosts[0].listeners()
    assert b"avatar_world.nodes.room_gateway" in Path(f"/proc/{listener}/cmdline").read_bytes()

    play(seats, lambda: "Ada: the password" in bo.chat)
    assert not re.search(b"password|seat", b"".join(message.data.tobytes() for message in tape))
    send, diagnostics = (
        stranger.offer(KIND, f"{OUTSIDE}/{TOPIC}", listeners=4),
        bo.probe.listen(DIAGNOSTICS, "/diagnostics"),
    )
    forged = replace(tape[0], data=tape[0].data ^ 1)
    play(seats, lambda: send(forged) or int(statuses(diagnostics).get("/room", {}).get("forged", 0)))
    play(seats, lambda: together(seats))


def test_the_node_is_as_documented_and_the_room_outlives_its_hosts(seats):
    ada, bo, cy = seats
    check_documented(cy.probe, "/room", [])
    ada.world.kick(2, (0, 4, 0))
    play(seats, lambda: bo.world.props.claims[2])
    ada.process.kill()
    play([bo, cy], lambda: "* Ada left" in bo.chat[-1:] and same_objects([bo.world, cy.world]))
    stop_cleanly({"room": bo.process})
    play([cy], lambda: cy.names == NAMES[2:])
