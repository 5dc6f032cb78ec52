"""What launch makes of the user's DDS environment. test_network.py shows that it holds on a real network."""

from xml.etree.ElementTree import parse

import pytest

from pose_bringup.graphs import CALIBRATE, DUAL_CAMERA
from pose_bringup.robots import ROBOT
from pose_bringup.world import WORLD
from pose_core.errors import PoseError
from pose_ros.doctor import findings
from pose_ros.network.environment import Network
from pose_ros.network.loopback import CLOSED

ZENOH = {"RMW_IMPLEMENTATION": "rmw_zenoh_cpp"}
REMOTE = {"source2": "remote"}
CYCLONE = {"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"}
FAST_DDS_PROFILE = """<?xml version="1.0" encoding="UTF-8"?>
<dds xmlns="http://www.eprosima.com"><profiles>
  <transport_descriptors><transport_descriptor>
    <transport_id>wide</transport_id><type>UDPv4</type>
  </transport_descriptor></transport_descriptors>
  <participant profile_name="mine" is_default_profile="true"><rtps>
    <sendSocketBufferSize>777000</sendSocketBufferSize>
    <userTransports><transport_id>wide</transport_id></userTransports>
  </rtps></participant>
</profiles></dds>"""


@pytest.fixture
def build(tmp_path):
    """The variables that all nodes share, the gateway's parameters, and the notice."""

    def build(environment=(), launch=DUAL_CAMERA, **given):
        graph = launch.graph({"cameras": "a,b"} | given, {"ROS_HOME": str(tmp_path), **dict(environment)})
        last = graph.nodes[-1]
        assert all(node.environment.items() >= last.environment.items() for node in graph.nodes)
        return last.environment, last.parameters if last.name == "gateway" else {}, graph.notice

    return build


@pytest.fixture
def exposed(tmp_path):
    """The variables that the gateway, which is closed itself, gives to its child."""
    return lambda closed: Network({"ROS_HOME": str(tmp_path), **closed}).exposed([])


def test_what_a_shell_exports_opens_nothing_and_its_rmw_and_domain_stand(build):
    shell = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_STATIC_PEERS": "lab", "ROS_DOMAIN_ID": "7"}
    variables, gateway, notice = build(shell)
    assert variables[CLOSED] and not gateway and "nothing is open" in notice
    assert not variables["ROS_STATIC_PEERS"] and not {"ROS_DOMAIN_ID", "RMW_IMPLEMENTATION"} & set(variables)


def test_pictures_leave_only_when_a_camera_is_named(build):
    variables, gateway, notice = build(open="all")
    assert variables[CLOSED] and "fusion" in gateway["nodes"] and "camera" not in str(gateway["nodes"])
    assert not gateway["inputs"] and "No picture leaves" in notice and "take nothing" in notice
    _, gateway, notice = build({"ROS_STATIC_PEERS": "lab"}, open="b/camera,landmarks", peers="pc")
    assert set(gateway["nodes"]) == {"b/camera", "a/landmarks", "b/landmarks"}
    assert gateway["peers"] == ("pc", "lab") and "PICTURES LEAVE" in notice and "\n" not in notice


@pytest.mark.parametrize(
    ("launch", "names", "inputs"),
    [
        (DUAL_CAMERA, "fusion", {"b/landmarks"}),
        (DUAL_CAMERA, "all", {"b/landmarks", "b/image_raw"}),
        (CALIBRATE, "calibrator", {"b/image_raw"}),
        (WORLD, "fusion,b/landmarks", {"b/landmarks"}),
        (WORLD, "fusion,gestures", {"b/landmarks"}),
        (ROBOT, "fusion,b/landmarks", {"b/landmarks"}),
        (ROBOT, "fusion,robot", {"b/landmarks", "joint_states", "robot_description"}),
    ],
)
def test_only_remote_cameras_and_an_opened_robots_state_come_in(build, launch, names, inputs):
    _, gateway, notice = build(launch=launch, **REMOTE, open=names)
    assert set(gateway["inputs"]) == inputs and all(topic in notice for topic in inputs)
    assert gateway["may_move_robot"] == ("MOVE THE ROBOT" in notice) == (launch in (WORLD, ROBOT))


@pytest.mark.parametrize("launch", [WORLD, ROBOT])
@pytest.mark.parametrize("names", ["fusion", "all", "fusion,landmarks", "all,camera"])
def test_a_remote_camera_moves_a_robot_only_with_consent_by_name(build, launch, names):
    with pytest.raises(PoseError, match=f"give open:={names},b/landmarks"):
        build(launch=launch, **REMOTE, open=names)
    assert not build(launch=launch, source2="1", open=names)[1]["inputs"]


@pytest.mark.parametrize("rmw", ["rmw_zenoh_cpp", "rmw_connextdds"])
def test_an_rmw_that_cannot_be_closed_starts_only_once_every_node_is_opened(build, rmw, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/librmw_zenoh_cpp.so").write_text("An early release, with only ZENOH_SESSION_CONFIG_URI.")
    shell = {"RMW_IMPLEMENTATION": rmw, "AMENT_PREFIX_PATH": str(tmp_path)}
    for given in ({}, {"open": "all"}, {"open": "all,camera"}):
        with pytest.raises(PoseError, match=f"cannot keep {rmw} on loopback.*open:=all,camera,robot"):
            build(shell, ROBOT, source2="1", **given)
    _, gateway, notice = build(shell, ROBOT, source2="1", open="all,camera,robot")
    assert not gateway and "PICTURES LEAVE" in notice and "MOVE THE ROBOT" in notice


def test_zenoh_gets_a_router_of_its_own_and_only_the_gateways_child_keeps_the_users(build, exposed, tmp_path):
    shell = ZENOH | {"ZENOH_CONFIG_OVERRIDE": 'connect/endpoints=["tcp/lab:7447"]'}
    closed, _, notice = build(shell)
    assert DUAL_CAMERA.graph({}, shell).nodes[-1].name == "zenoh_router" and "nothing is open" in notice
    rules = dict(rule.split("=") for rule in closed["ZENOH_CONFIG_OVERRIDE"].split(";"))
    assert (rules["mode"], rules["connect/endpoints"]) == ('"client"', '["tcp/127.0.0.1:7457"]')
    assert exposed(ZENOH | closed)["ZENOH_CONFIG_OVERRIDE"] == shell["ZENOH_CONFIG_OVERRIDE"]
    printed = {"ZENOH_CONFIG_OVERRIDE": notice.split("'")[-2]}
    assert exposed(ZENOH | build(ZENOH | printed)[0])["ZENOH_CONFIG_OVERRIDE"] == ""


def test_a_discovery_server_serves_the_gateway_alone(build, exposed):
    variables, gateway, _ = build({"ROS_DISCOVERY_SERVER": "10.77.0.2:11811"}, open="fusion")
    assert (variables["ROS_DISCOVERY_SERVER"], gateway["discovery_server"]) == ("", "10.77.0.2:11811")
    assert exposed(variables)["ROS_SUPER_CLIENT"] == "TRUE", "it would never see a remote camera"


def test_a_fast_dds_profile_keeps_its_tuning_but_closed_nodes_lose_its_transports(build, exposed, tmp_path):
    (tmp_path / "mine.xml").write_text(FAST_DDS_PROFILE)
    closed, _, notice = build({"FASTRTPS_DEFAULT_PROFILES_FILE": str(tmp_path / "mine.xml")}, open="fusion")
    assert "Your DDS profile applies" in notice
    for variables, transports in [(closed, ["pose_memory", "pose_loopback"]), (exposed(closed), ["wide"])]:
        rtps = parse(variables["FASTRTPS_DEFAULT_PROFILES_FILE"]).find(".//rtps")
        assert rtps.findtext("sendSocketBufferSize") == "777000"
        assert [transport.text for transport in rtps.find("userTransports")] == transports


@pytest.mark.parametrize("general", ["General", "gen"])
def test_a_cyclone_profile_keeps_its_tuning_but_closed_nodes_lose_its_interfaces(
    build, exposed, tmp_path, general
):
    tuning = tmp_path / "tuning.xml"
    tuning.write_text('<CycloneDDS xmlns="https://cdds.io/config"><Domain><Tracing/></Domain></CycloneDDS>')
    interfaces = '<NetworkInterface name="eth0"/><NetworkInterface name="lo"/>'
    inline = f"<{general}><Interfaces>{interfaces}</Interfaces></{general}>"
    closed, _, notice = build(CYCLONE | {"CYCLONEDDS_URI": f"file://{tuning},{inline}"}, open="fusion")
    assert f"export CYCLONEDDS_URI={closed['CYCLONEDDS_URI']}" in notice
    for variables, expected in [(closed, ["127.0.0.1"]), (exposed(CYCLONE | closed), ["eth0"])]:
        profile = parse(variables["CYCLONEDDS_URI"].removeprefix("file://"))
        assert profile.find("Domain/Tracing") is not None
        assert [i.get("name") or i.get("address") for i in profile.iter("NetworkInterface")] == expected


@pytest.mark.parametrize(("limit", "transport"), [(212992, "compressed"), (16 << 20, None)])
def test_cameras_compress_where_cyclones_buffers_would_drop_raw_pictures(
    monkeypatch, tmp_path, limit, transport
):
    (tmp_path / "limit").write_text(f"{limit}\n")
    monkeypatch.setattr("pose_ros.network.environment.SOCKET_LIMIT", tmp_path / "limit")
    camera = DUAL_CAMERA.graph({}, CYCLONE | {"ROS_HOME": str(tmp_path)}).nodes[0]
    assert camera.parameters.get("transport") == transport
    typed = DUAL_CAMERA.graph({"transport": "auto"}, CYCLONE | {"ROS_HOME": str(tmp_path)}, ["transport"])
    assert typed.nodes[0].parameters["transport"] == (transport or "auto")


@pytest.mark.parametrize(
    ("limit", "source", "buffer"),
    [(212992, "external", None), (8 << 20, "1", None), (8 << 20, "external", str(8 << 20))],
)
def test_a_drivers_pictures_come_by_udp_where_its_buffer_holds_them(
    build, monkeypatch, tmp_path, limit, source, buffer
):
    (tmp_path / "limit").write_text(f"{limit}\n")
    monkeypatch.setattr("pose_ros.network.environment.SOCKET_LIMIT", tmp_path / "limit")
    profile = parse(build(source2=source)[0]["FASTRTPS_DEFAULT_PROFILES_FILE"])
    assert profile.findtext(".//receiveBufferSize") == buffer
    assert ("pose_memory" in [each.text for each in profile.find(".//userTransports")]) == (not buffer)


def test_exporting_the_profile_that_launch_prints_changes_no_later_launch(build):
    printed = {"CYCLONEDDS_URI": build(CYCLONE)[2].rpartition("CYCLONEDDS_URI=")[2]}
    assert build(CYCLONE | printed, open="fusion") == build(CYCLONE, open="fusion")


@pytest.mark.parametrize(
    ("environment", "words"),
    [
        ({"FASTDDS_DEFAULT_PROFILES_FILE": "missing.xml"}, "Cannot read the DDS profile"),
        (CYCLONE | {"CYCLONEDDS_URI": "<Gen><Interfaces></></>"}, "not whole XML"),
    ],
)
def test_a_set_up_that_cannot_be_kept_private_is_refused(build, environment, words):
    with pytest.raises(PoseError, match=words):
        build(environment, open="fusion")


def test_doctor_explains_unseen_peers(tmp_path):
    assert [fine for fine, _ in findings({"PATH": str(tmp_path)})] == [None]
    (tmp_path / "ros2").touch(0o755)
    shell = {"PATH": str(tmp_path), "ROS_DISTRO": "jazzy", "ROS_DOMAIN_ID": "2", "ROS_LOCALHOST_ONLY": "1"}
    found = findings(shell)
    assert all(fine is not False for fine, _ in found)
    assert all(words in str(found) for words in ("open:=", "peers:=", "7900 to 8149", "ROS_LOCALHOST_ONLY=1"))
    found = findings(shell | {"RMW_IMPLEMENTATION": "rmw_connextdds"})
    assert found[-1][0] is False and "refuses to start" in found[-1][1] and "only the nodes" not in str(found)
    found = findings(shell | ZENOH)
    assert all(fine is not False for fine, _ in found) and "export ZENOH_CONFIG_OVERRIDE" in str(found)
    assert findings(shell | {"ROS_DISTRO": "humble"})[0][0] is False
