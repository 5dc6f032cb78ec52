"""world.launch.py as plain data, and what it opens. No ROS is needed."""

from xml.etree.ElementTree import parse

import pytest

from avatar_world.room.invitation import encode, secret_of
from avatar_world.room.settings import RoomSettings
from pose_bringup.robots import ROBOT
from pose_bringup.world import WORLD
from pose_core.errors import PoseError
from pose_ros.network import Reach
from pose_ros.network.environment import Network
from pose_ros.network.loopback import CLOSED

CYCLONE = {"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"}


@pytest.fixture
def build(tmp_path):
    def build(environment=(), launch=WORLD, **given):
        graph = launch.graph(given, {"ROS_HOME": str(tmp_path), **dict(environment)})
        return {node.name: node for node in graph.nodes}, graph.notice

    return build


def opened(nodes):
    return nodes["gateway"].parameters["nodes"] if "gateway" in nodes else ()


def test_it_takes_one_camera_several_or_the_performer_and_with_no_room_opens_nothing(build):
    nodes, notice = build(people="2", stance="waist_up", viewer="false")
    assert set(nodes) == {
        "webcam0/camera",
        "webcam0/landmarks",
        "fusion",
        "humans",
        "retarget",
        "world",
        "gestures",
    }
    assert not opened(nodes) and "nothing is open" in notice
    assert nodes["fusion"].parameters["people"] == nodes["webcam0/landmarks"].parameters["people"] == 2
    assert nodes["world"].parameters["stance"] == nodes["gestures"].parameters["stance"] == "waist_up"
    nodes, _ = build(source1="a.mp4", source2="b.mp4")
    assert nodes["world"].parameters["cameras"] == ("a", "b") and nodes["a/landmarks"].parameters["rivals"]
    assert build(source="virtual")[0]["left/virtual_camera"].parameters["performer"] == "world"


def test_a_room_opens_no_node_and_all_does_not_open_the_gestures(build):
    nodes, notice = build({"ROS_STATIC_PEERS": "lab"}, room="den", name="007", peers="pc")
    assert not opened(nodes) and not any(node.environment["ROS_STATIC_PEERS"] for node in nodes.values())
    assert nodes["room"].parameters == {"room": "den", "name": "007", "peers": ("pc", "lab")}
    assert "room den, encrypted (peers: pc, lab). No picture leaves" in notice
    assert "gestures" not in opened(build(open="all")[0]) and "ROBOT" in build(open="gestures")[1]


@pytest.mark.parametrize(
    ("environment", "arguments", "words"),
    [
        ({}, {"room": "a/b"}, "A to Z and digits"),
        ({}, {"peers": "pc"}, "room:=NAME"),
        ({"RMW_IMPLEMENTATION": "rmw_connextdds"}, {"room": "den"}, "cannot keep the cameras"),
        ({}, {"room": "den", "invitation": "pose:den:ABCD"}, "invitation:=ask"),
    ],
)
def test_a_room_that_would_fail_or_leak_is_refused(build, environment, arguments, words):
    with pytest.raises(PoseError, match=words):
        build(environment, **arguments)


def test_a_rooms_chat_leaves_only_through_a_node_that_is_opened_by_name(build):
    assert {"room", "world"}.isdisjoint(opened(build(room="den", open="all")[0]))
    assert "world" in opened(build(open="all")[0]) and "CHAT LEAVES" in build(room="den", open="room")[1]


def test_launch_asks_for_the_invitation_and_gives_no_node_any_of_it(build, tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    monkeypatch.setattr("getpass.getpass", lambda _: encode("den", bytes(16)))
    nodes, notice = build(room="den", invitation="ask", speakers="none")
    assert nodes["room"].parameters == {"room": "den", "speakers": "none", "peers": ()}
    assert "AAAA" not in repr(nodes) + notice
    assert secret_of(RoomSettings("den"), {"ROS_HOME": str(tmp_path)}) == bytes(16)


def test_a_system_that_cannot_tie_sockets_joins_no_room_and_says_what_still_listens(build, monkeypatch):
    assert "firewall" not in build()[1]
    monkeypatch.delattr("socket.SO_BINDTODEVICE")
    assert "firewall" in build()[1]
    with pytest.raises(PoseError, match=r"Linux 5\.7"):
        build(room="den")


def test_a_room_keeps_the_users_interface_which_the_closed_nodes_lose(build, tmp_path):
    def interfaces(variables):
        profile = parse(variables["CYCLONEDDS_URI"].removeprefix("file://"))
        return [each.get("name") or each.get("address") for each in profile.iter("NetworkInterface")]

    interface = '<General><Interfaces><NetworkInterface name="wg0"/></Interfaces></General>'
    shell = CYCLONE | {"CYCLONEDDS_URI": interface}
    closed = build(shell, room="den")[0]["room"].environment
    room = Network({"ROS_HOME": str(tmp_path), **shell, **closed}).exposed([], reach=Reach.ROOM)
    assert (interfaces(closed), interfaces(room)) == (["127.0.0.1"], ["wg0"])
    assert closed[CLOSED] and not room[CLOSED]
    assert build(shell, ROBOT, source="none")[0]["robot"].environment == closed
