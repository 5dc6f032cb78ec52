"""What crosses the network, and what becomes of a message that is malformed."""

import json
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from avatar_world.room import clouds, wire
from avatar_world.room.objects import objects_of
from avatar_world.room.packets import Hello, ObjectStates, People, Speech
from avatar_world.room.postures import BONES, on_avatar, posture, posture_of
from avatar_world.room.room import Room
from avatar_world.room.settings import RoomSettings
from avatar_world.room.text import plain
from avatar_world.room.visit import Guest
from pose_core.errors import PoseError
from pose_core.geometry import quaternions
from pose_core.pose import Pose
from pose_ros.bags.cdr import TYPES
from pose_ros.codecs.messages import BadMessage
from tests.support.world.rooms import ToyWorld, standing

seeded = settings(max_examples=150, deadline=None, derandomize=True)
HELLO = Hello(7, 1.0, "Ada", 1, heard={9: 2}, lines={0: "hi"})
BALL = objects_of(ToyWorld().props)[0]
SOUND = [wire.encode(p) for p in (HELLO, People(7, 2.0, (standing(0),)), ObjectStates(7, 2.0, (BALL,)))]
SOUND.append(wire.encode(Speech(7, 2.0, 5, (b"one", b"two"))))


def packet_of(kind, body, host=7, stamp=3.0):
    return wire.HEADER.pack(kind, host, stamp) + body


def hello_with(host=7, stamp=3.0, **fields):
    return packet_of(wire.HELLO, json.dumps({"name": "Ada", "seat": 1} | fields).encode(), host, stamp)


def ball_with(column, value):
    state = BALL.state.copy()
    state[column] = value
    return wire.encode(ObjectStates(7, 3.0, (replace(BALL, state=state),)))


def test_a_pose_comes_through_to_a_hundredth_of_a_degree_in_500_bytes():
    turns = np.random.default_rng(0).normal(size=(len(BONES), 3)) * 2
    sent = posture(10**9, np.array([-30.0, 2.0, 0.9]), quaternions.from_vector(turns))
    data = wire.encode(People(2**47, 86_400.25, (sent,)))
    packet = wire.decode(data)
    (came,) = packet.postures
    errors = quaternions.to_vector(quaternions.multiply(quaternions.inverse(sent.rotations), came.rotations))
    assert np.degrees(np.abs(errors).max()) < 0.01 and np.allclose(came.translations, sent.translations)
    assert (packet.host, packet.stamp, came.person) == (2**47, 86_400.25, 10**9) and len(data) < 500


def test_a_guest_keeps_the_longest_name():
    name = "\N{GRINNING FACE}" * 24 + " +7"
    (guest,) = clouds.decode_guests(clouds.encode_guests(TYPES, [Guest(name, standing(1000))], None))
    assert (guest.name, guest.pose.person) == (name, 1000)


def test_a_posture_fits_an_avatar_of_another_size_with_fewer_bones():
    tall = Pose.t_pose(BONES, np.tile([0.0, 0.0, 1.2], (len(BONES), 1)))
    bones = ("hips", "spine", "head", "leftUpperArm")
    short = Pose.t_pose(bones, np.tile([0.0, 0.0, 0.6], (len(bones), 1)))
    pose = replace(
        tall, rotations=quaternions.from_vector(np.random.default_rng(1).normal(size=(len(BONES), 3)))
    )
    guest = on_avatar(posture_of(pose, tall), short)
    assert np.allclose(guest.translations, short.translations)
    theirs = pose.world_from_bone[[BONES.index(bone) for bone in bones]]
    assert np.allclose(guest.world_from_bone[:, :3, :3], theirs[:, :3, :3])


@pytest.mark.parametrize(
    "datagram",
    [
        *(wire.encode(People(7, 3.0, (standing(0, x),))) for x in (np.nan, np.inf, 1e4)),
        wire.encode(People(7, 3.0, (standing(0), standing(0)))),
        wire.encode(People(7, 3.0, tuple(map(standing, range(9))))),
        *(ball_with(*change) for change in [(0, np.nan), (2, 1e3), (6, 0), (7, 500), (12, 1e9)]),
        wire.encode(ObjectStates(7, 3.0, (replace(BALL, claim=2**32 - 1),))),
        wire.PEOPLE + SOUND[2][1:],
        SOUND[1][:-40],
        SOUND[1] + bytes(10**6),
        SOUND[3][:-1],
        SOUND[3][:-6],
        packet_of(b"?", b""),
        packet_of(wire.HELLO, b"hello"),
        packet_of(wire.HELLO, b"[" * 5000),
        *(hello_with(name=name) for name in ("", "x" * 25, 5, ["a"])),
        *(hello_with(seat=seat) for seat in (-1, 16, 1.5, None)),
        *(hello_with(stamp=stamp) for stamp in (np.nan, -1, 1e300)),
        *(
            hello_with(lines=lines)
            for lines in ({"1": "x" * 201}, {"a": "x"}, ["x"], dict.fromkeys("12345", "x"))
        ),
        hello_with(heard={"Ada": 1}),
    ],
    ids=lambda datagram: chr(datagram[0]),
)
def test_a_malformed_message_is_dropped_and_changes_nothing(datagram):
    room = Room("Bo", 9)
    for sound in SOUND[:2]:
        room.receive(sound, 1.0)
    room.chat()
    with pytest.raises(BadMessage):
        room.receive(datagram, 1.1)
    (guest,) = room.guests(2.0)
    assert guest.name == "Ada" and not guest.pose.translations[0, 0]
    assert not room.chat() and not room.objects.corrections()


@seeded
@given(st.sampled_from(SOUND), st.dictionaries(st.integers(0, 170), st.integers(0, 255), max_size=3))
def test_damaged_bytes_give_sound_state_or_nothing(datagram, damage):
    room, data = Room("Bo", 9), bytearray(datagram)
    room.receive(wire.encode(replace(HELLO, stamp=0.5)), 1.0)
    for place, value in damage.items():
        data[place % len(data)] = value
    with suppress(BadMessage):
        room.receive(bytes(data), 1.0)
    assert all(np.isfinite(guest.pose.world_from_bone).all() for guest in room.guests(1.1))
    assert all(item.is_valid for item in room.objects.corrections()) and room.send(1.1)


@seeded
@given(st.text(st.characters(), min_size=1, max_size=24))
def test_whatever_a_host_calls_itself_or_says_is_shown_as_plain_text(text):
    room = Room("Bo", 9)
    room.receive(hello_with(name=text, lines={"0": text}), 1.0)
    for line in room.chat():
        assert line.replace("\u200c", "").replace("\u200d", "").isprintable()
    assert plain(plain(text)) == plain(text)


def test_a_host_that_ignores_the_limits_floods_neither_the_chat_nor_the_room():
    room = Room("Bo", 9)
    for n in range(200):
        room.receive(hello_with(stamp=n, oldest=n, lines={n: "spam"}), 1 + n / 200)
        room.receive(hello_with(host=100 + n, name=f"bot {n}"), 1 + n / 200)
    assert room.chat().count("Ada: spam") <= 12 and len(room.names) <= 17


def test_names_as_people_type_them():
    rooms = [RoomSettings(room).token for room in ("Team-7", "team 7", "42", "team8")]
    assert rooms == ["team_7", "team_7", "42", "team8"]
    assert Room(" Zoe\u0308  O'Neil ", 1).name == "Zo\u00eb O'Neil"
    for bad in ({"room": "a/b"}, {"room": "x" * 33}, {"room": "a--b"}, {"name": "\x01"}, {"name": "x" * 25}):
        with pytest.raises(PoseError, match=next(iter(bad))):
            RoomSettings(**bad)
