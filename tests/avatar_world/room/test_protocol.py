"""Hosts on a simulated network, with delay, loss, doubles, cuts and crashes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from avatar_world.room.packets import MAX_HOSTS, MAX_PEOPLE
from tests.support.world.rooms import Net, ToyWorld, same_objects, standing


def agree(net):
    names = [player.room.names for player in net.players]
    assert all(each == names[0] for each in names) and len(set(names[0])) == len(net.players)
    assert len({player.room.seat for player in net.players}) == len(net.players)
    for player in net.players:
        others = {other.room.name for other in net.players if other is not player}
        assert sorted(guest.name for guest in net.guests(player)) == sorted(others)
    assert same_objects(player.world for player in net.players)


EVENTS = st.tuples(
    st.sampled_from(["join", "leave", "crash", "cut", "mend", "kick", "kick", "say", "restart"]),
    st.integers(0, 11),
    st.sampled_from([0.0, 0.2, 1.0, 6.0]),
)


@settings(max_examples=16, deadline=None, derandomize=True)
@given(st.integers(0, 99), st.sampled_from([0.0, 0.05, 0.2]), st.lists(EVENTS, min_size=4, max_size=10))
def test_whatever_happens_all_end_with_the_same_people_objects_and_chat(seed, loss, events):
    net, spoken = Net(seed, loss=loss, rate=5), {}
    net.join("Ada"), net.join("Bo")
    for count, (event, number, pause) in enumerate(events):
        player = net.players[number % len(net.players)]
        if event == "join" and len(net.players) < 4:
            net.join("Ada")
        elif event in ("leave", "crash") and len(net.players) > 1:
            net.leave(player, crash=event == "crash")
        elif event in ("cut", "mend"):
            player.side = event == "cut"
        elif event == "kick":
            player.world.kick(number % 2, (2, number - 5, 0))
        elif event == "say" and len(spoken.setdefault(player, [])) < 5:
            spoken[player].append(f"line {count}")
            net.say(player, spoken[player][-1])
        elif event == "restart":
            player.world = ToyWorld()
        net.run(pause)
    for player in net.players:
        player.side = 0
    net.run(6)
    net.loss = 0  # or a host may rightly be missing for a moment
    net.run(6)
    agree(net)
    for speaker in net.players:
        for player in net.players:
            lines = [line.partition(": ")[2] for line in player.chat]
            assert [line for line in lines if line in spoken.get(speaker, [])] == spoken.get(speaker, [])


@pytest.mark.parametrize("late_host", [1, 2**47])
def test_a_late_joiner_gets_the_present_and_changes_nothing_of_it(late_host):
    net = Net()
    ada = net.join("Ada", host=5)
    ada.world.kick(0, (3, 0, 0))
    ada.world.props.positions[1] = 7, 7, 0  # moved by nobody, as by the companion
    net.say(ada, "early")
    net.run(10)
    before = ada.world.props.positions.copy()
    late = net.join("ada", host=late_host)
    net.run(3)
    agree(net)
    assert np.allclose(late.world.props.positions, before, atol=1e-5)
    assert (ada.room.name, ada.room.seat, late.room.name, late.room.seat) == ("Ada", 0, "ada 2", 1)
    assert ada.chat == ["Ada: early", "* ada 2 joined"]
    assert late.chat == ["* ada is taken, so you are ada 2", "* Ada joined", "Ada: early"]


@pytest.mark.parametrize("end", ["leave", "crash", "freeze"])
def test_the_room_outlives_whoever_simulated_the_ball(end):
    net = Net(1)
    ada, bo, cy = map(net.join, ["Ada", "Bo", "Cy"])
    net.run(2)
    ada.world.kick(0, (6, 0, 0))
    net.run(0.5)
    if end == "freeze":
        ada.frozen = True
    else:
        net.leave(ada, crash=end == "crash")
    net.run(11)
    assert same_objects([bo.world, cy.world]) and bo.world.props.positions[0, 0] > 5
    assert [guest.name for guest in net.guests(bo)] == ["Cy"]
    assert ("* Ada left" in bo.chat) == (end != "freeze")


def test_after_a_split_each_object_is_where_the_side_that_played_with_it_left_it():
    net = Net(2)
    ada, _, cy = map(net.join, ["Ada", "Bo", "Cy"])
    net.run(2)
    net.say(cy, "before")
    net.run(1)
    cy.side = 1
    ada.world.kick(0, (0, 3, 0)), cy.world.kick(1, (0, -3, 0))
    net.say(cy, "alone")
    net.run(7)
    assert cy.room.names == ["Cy"] and not net.guests(cy)
    left = ada.world.props.positions[0].copy(), cy.world.props.positions[1].copy()
    cy.side = 0
    net.run(3)
    agree(net)
    assert np.allclose(ada.world.props.positions[:2], left, atol=2e-3)
    assert ada.said("Cy") == ["before", "alone"]


def test_the_kicker_is_never_corrected_by_news_from_before_the_kick():
    net = Net(3, delay=0.2, rate=30)
    ada, bo = map(net.join, ["Ada", "Bo"])
    net.run(2)
    ada.world.kick(0, (5, 0, 0))
    net.run(0.8)
    bo.world.kick(0, (-5, 0, 0))
    speeds = []
    net.run(1.5, lambda: speeds.append(bo.world.props.velocities[0, 0]))
    assert max(speeds) < 0 and (np.diff(speeds) > 0).all() and ada.world.props.velocities[0, 0] < 0


def test_guests_move_smoothly_through_loss_and_packets_that_overtake():
    net, seen = Net(4, rate=30), []
    ada, bo = net.join("Ada", people=2), net.join("Bo")
    net.run(2)

    def walk():
        ada.postures = [standing(0, net.now - 2), standing(1)]
        seen.append(net.guests(bo)[0].pose)

    net.run(3, walk)
    steps = np.diff([pose.translations[0, 0] for pose in seen])
    assert steps.min() >= 0 and steps.max() < 3 / 30 and seen[-1].translations[0, 0] > 3 - 0.25
    assert len({pose.person for pose in seen}) == 1
    assert [guest.name for guest in net.guests(bo)] == ["Ada", "Ada +1"]


def test_chat_has_limits_and_survives_heavy_loss():
    net = Net(5, loss=0.4)
    ada, bo = map(net.join, ["Ada", "Bo"])
    for text in ["x" * 201, " \x01\n", *map(str, range(500))]:
        net.say(ada, text)
    net.run(3)
    net.say(ada, "\x1b[2J\u202eone\nline " + "\N{GRINNING FACE}" * 180)
    net.run(5)
    assert bo.said("Ada") == ada.said("Ada") == [*"01234", "[2Jone line " + "\N{GRINNING FACE}" * 180]
    assert ada.said("* Not sent") == [
        "a line has at most 200 characters",
        "that is more than one line a second",
    ]


def test_a_full_room_stays_in_its_budget_and_lets_the_next_in_when_one_leaves():
    net = Net(6, loss=0)
    for _ in range(MAX_HOSTS):
        net.join("Guest", people=0)
    net.run(9)
    first, extra = net.players[0], net.join("Extra", people=0)
    net.run(2)
    assert (
        extra.room.seat is None
        and len(set(first.room.names)) == MAX_HOSTS
        and "Extra" not in first.room.names
    )
    net.leave(net.players[1])
    for player in net.players[-3:]:
        player.postures = [standing(person) for person in range(8)]
    net.run(2)
    assert len({player.room.seat for player in net.players} - {None}) == MAX_HOSTS
    shown = [guest.name for guest in net.guests(first)]
    assert len(shown) == MAX_PEOPLE and "Extra" in shown

    extra.sent = 0
    net.run(3, lambda: [extra.world.kick(number, (0, 0, 1)) for number in range(10)])
    assert 50_000 < extra.sent / 3 < 100_000
