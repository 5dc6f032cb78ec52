"""The invitation, and what a host without it can read, send, or record and send again."""

import itertools
import logging
import re
import stat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from avatar_world.participant import Participant
from avatar_world.room import invitation, topics
from avatar_world.room.room import Room
from avatar_world.room.secure_channel import FRESH, SecureChannel
from avatar_world.room.settings import RoomSettings
from pose_core.errors import PoseError
from pose_ros.bags.cdr import deserialize
from tests.support.world.voices import SECRET, Talker, meeting, speech

DEN = RoomSettings("Den")
INVITATION = invitation.encode("den", SECRET)


@pytest.fixture
def shown(monkeypatch):
    """What goes to the terminal."""
    shown = []
    monkeypatch.setattr(invitation, "_show", lambda text, _: shown.append(text))
    return shown


def greet(channels, now):
    """Until each has proved itself to the others. Returns all that was sent."""
    sent = []
    for step, sender in itertools.product(range(3), channels):
        for greeting in sender.greetings(now + step / 5):
            sent.append(greeting)
            assert [channel.open(greeting, now + step / 5) for channel in channels] == [None] * len(channels)
    return sent


def pair():
    return SecureChannel(SECRET, "den"), SecureChannel(SECRET, "den")


def test_the_first_host_makes_a_secret_shows_it_once_and_logs_none_of_it(tmp_path, shown, caplog):
    caplog.set_level(logging.INFO)
    first, again, other = (invitation.secret_of(DEN, {"ROS_HOME": str(tmp_path / h)}) for h in "aab")
    assert first == again != other and len(shown) == 2
    (file,) = (tmp_path / "a/pose/rooms").iterdir()
    assert file.read_text().strip() == shown[0] and stat.S_IMODE(file.stat().st_mode) == 0o600
    assert str(file) in caplog.text and shown[0][-9:] not in caplog.text
    guest = RoomSettings("den", invitation=str(file))
    assert invitation.secret_of(guest, {"ROS_HOME": str(tmp_path / "b")}) == first


def test_a_pasted_invitation_is_kept_and_a_mistyped_one_changes_nothing(tmp_path, monkeypatch, shown):
    home, asking = {"ROS_HOME": str(tmp_path)}, RoomSettings("den", invitation="ask")
    monkeypatch.setattr("getpass.getpass", lambda _: INVITATION)
    assert invitation.secret_of(asking, home) == SECRET
    monkeypatch.setattr("getpass.getpass", lambda _: INVITATION.replace("AAAQ", "AAAR"))
    with pytest.raises(PoseError, match="secret is wrong"):
        invitation.secret_of(asking, home)
    assert invitation.secret_of(DEN, home) == SECRET and not shown


@pytest.mark.parametrize(
    "text",
    [
        INVITATION.lower(),
        INVITATION.upper(),
        INVITATION.replace("-", ""),
        INVITATION.replace("-", "\N{EN DASH}"),
        f"Hello, join us: `{INVITATION[:28]}\r\n{INVITATION[28:]}`. See you",
    ],
)
def test_an_invitation_survives_mail_and_chat_programs(text):
    assert invitation.decode(text, "den", "It") == SECRET


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: invitation.decode(INVITATION[:-1], "den", "It"), "cut short"),
        (lambda: invitation.decode(INVITATION, "dne", "It"), "room:=den"),
        (lambda: RoomSettings("den", invitation=INVITATION), "invitation:=ask"),
        (lambda: RoomSettings("den", invitation=INVITATION[9:]), "invitation:=ask"),
        (lambda: RoomSettings(INVITATION), "invitation:=ask"),
        (lambda: RoomSettings("den", name=INVITATION), "invitation:=ask"),
        (lambda: RoomSettings(invitation="ask"), "room:=NAME"),
    ],
)
def test_a_refusal_gives_the_remedy_and_quotes_no_secret(attempt, words):
    with pytest.raises(PoseError, match=words) as refusal:
        attempt()
    assert not re.search("|".join(INVITATION[9:].split("-")), str(refusal.value))


def test_a_sealed_message_is_a_standard_one():
    assert deserialize(topics.wrap(b"sealed"), topics.KIND).data.tobytes() == b"sealed"
    assert topics.unwrap(topics.wrap(b"sealed") + bytes(2)) == b"sealed" and not topics.unwrap(b"\0")


def test_another_secret_or_room_has_another_address_and_opens_nothing():
    ada, bo = pair()
    strangers = [SecureChannel(bytes(16), "den"), SecureChannel(SECRET, "loft")]
    greet([ada, bo, *strangers], 0)
    assert len({channel.address for channel in (ada, bo, *strangers)}) == 3
    message = ada.seal(b"hello")
    assert [channel.open(message, 1) for channel in (ada, bo, *strangers)] == [None, b"hello", None, None]
    assert not any(ada.open(stranger.seal(b"hello"), 1) for stranger in strangers)


def test_a_message_that_is_changed_or_cut_anywhere_is_refused_and_spoils_nothing():
    ada, bo = pair()
    greet([ada, bo], 0)
    message = ada.seal(b"hello")
    for at, byte in enumerate(message):
        assert (
            bo.open(message[:at], 1)
            is bo.open(message[:at] + bytes([byte ^ 1]) + message[at + 1 :], 1)
            is None
        )
    assert bo.forged == 2 * len(message) and bo.open(message, 1) == b"hello"


EVENTS = st.tuples(st.sampled_from(["send", "send", "greet", "deliver", "replay", "wait"]), st.integers(0, 9))


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(EVENTS, min_size=15, max_size=60))
def test_whatever_the_network_holds_back_or_repeats_data_comes_at_most_once_and_never_late(events):
    (ada, bo), now, opened = pair(), 1.0, []
    tape = greet([ada, bo], 0)
    for count, (event, number) in enumerate(events):
        if event == "send":
            tape.append(ada.seal(f"{now} {count}".encode()))
        elif event == "greet":
            now += 1
            for greeting in bo.greetings(now):
                ada.open(greeting, now)
            tape += ada.greetings(now)
        elif event == "wait":
            now += number
            bo.greetings(now)
        else:
            for message in tape[-1 - number :] if event == "replay" else [tape[-1 - number % len(tape)]]:
                if data := bo.open(message, now):
                    assert data not in opened and now - float(data.split()[0]) < 2 * FRESH
                    opened.append(data)


def test_messages_that_a_greeting_overtakes_still_come():
    ada, bo = pair()
    greet([ada, bo], 0)
    early, late = ada.seal(b"early"), ada.seal(b"late")
    greet([ada, bo], 2)
    assert (bo.open(late, 3), bo.open(early, 3), bo.open(late, 3)) == (b"late", b"early", None)


def test_recordings_of_many_meetings_keep_no_newcomer_out():
    ghosts = [SecureChannel(SECRET, "den") for _ in range(100)]
    ada, bo = pair()
    for now in (step / 9 for step in range(18)):
        for greeting in [*(g for sender in (*ghosts, ada, bo) for g in sender.greetings(now))]:
            ada.open(greeting, now), bo.open(greeting, now)
    assert bo.open(ada.seal(b"hello"), 2) == b"hello"


def test_a_tape_of_a_meeting_shows_nothing_and_does_nothing_to_a_member_or_a_host_that_starts_later():
    net, (ada, bo) = meeting(["Adalbert", "Bo"])
    net.say(ada, "the password"), ada.record(speech(1)), ada.world.kick(0, (3, 0, 0))
    net.run(1.5)
    assert bo.said("Adalbert") == ["the password"] and bo.sound().any()
    net.leave(ada)
    net.run(0.5)
    tape = list(net.tape)
    assert not re.search(b"Adalbert|password|seat", b"".join(tape))

    restarted = net.join("Bo", kind=Talker)
    restarted.side = 1
    for host in (bo, restarted):
        host.chat.clear(), host.record()
    for message in tape:
        for host in (bo, restarted):
            host.station.receive(message, host.clock(net.now))
        net.run(0.007)
    for host in (bo, restarted):
        assert host.room.names == ["Bo"] and not (host.chat or net.guests(host) or host.sound().any())
    assert not restarted.world.props.claims.any()


def test_only_a_host_that_stays_alone_beside_another_room_is_told_of_the_secret_and_only_once():
    def warnings(host, sees_other_rooms):
        return [now for now in range(30) if host.suspects_secret(sees_other_rooms(now), now)]

    def alone():
        return Participant(Room("Cy", 1), SecureChannel(SECRET, "den"))

    assert warnings(alone(), lambda now: now >= 10) == [15]
    assert not warnings(alone(), lambda now: 10 <= now < 13)
    net, (ada, bo) = meeting(["Ada", "Bo"])
    assert not warnings(ada.station, lambda _: True)
    net.leave(bo), net.run(0.5)
    assert ada.room.names == ["Ada"] and not warnings(ada.station, lambda _: True)
