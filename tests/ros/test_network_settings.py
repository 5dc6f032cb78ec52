"""What launch makes of the user's DDS environment. test_network.py shows that it holds on a real network."""

from xml.etree.ElementTree import parse

import pytest

from pose_bringup.graphs import DUAL_CAMERA
from pose_core.errors import PoseError
from pose_ros.doctor import findings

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
    def build(environment=(), **given):
        graph = DUAL_CAMERA.graph(
            {"cameras": "a,b"} | given, {"ROS_HOME": str(tmp_path), **dict(environment)}
        )
        return {node.name: node.environment for node in graph.nodes}, graph.notice

    return build


def opened(variables):
    return {name for name, node in variables.items() if node["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "SUBNET"}


def test_what_a_shell_exports_opens_nothing_and_its_rmw_and_domain_stand(build):
    shell = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_STATIC_PEERS": "lab", "ROS_DOMAIN_ID": "7"}
    variables, notice = build(shell)
    assert not opened(variables) and "nothing is open" in notice
    for node in variables.values():
        assert node["ROS_STATIC_PEERS"] == "" and not {"ROS_DOMAIN_ID", "RMW_IMPLEMENTATION"} & set(node)


def test_pictures_leave_only_when_a_camera_is_named(build):
    variables, notice = build(open="all")
    assert set(variables) - opened(variables) == {"a/camera", "b/camera"} and "No picture leaves" in notice
    variables, notice = build({"ROS_STATIC_PEERS": "lab"}, open="b/camera,landmarks", peers="pc")
    assert opened(variables) == {"b/camera", "a/landmarks", "b/landmarks"}
    assert variables["b/camera"]["ROS_STATIC_PEERS"] == "pc;lab"
    assert "PICTURES LEAVE" in notice and "\n" not in notice


def test_a_fast_dds_profile_keeps_its_tuning_and_is_untouched_when_all_is_open(build, tmp_path):
    (tmp_path / "mine.xml").write_text(FAST_DDS_PROFILE)
    mine = {"FASTRTPS_DEFAULT_PROFILES_FILE": str(tmp_path / "mine.xml")}
    variables, notice = build(mine, open="fusion")
    assert "Your DDS profile applies" in notice
    for name, wide in [("a/camera", False), ("fusion", True)]:
        rtps = parse(variables[name]["FASTRTPS_DEFAULT_PROFILES_FILE"]).find(".//rtps")
        assert rtps.findtext("sendSocketBufferSize") == "777000"
        assert ("wide" in [transport.text for transport in rtps.find("userTransports")]) == wide
    assert "FASTRTPS_DEFAULT_PROFILES_FILE" not in build(mine, open="all,camera")[0]["fusion"]


@pytest.mark.parametrize("general", ["General", "gen"])
def test_a_cyclone_profile_keeps_its_tuning_but_closed_nodes_lose_its_interfaces(build, tmp_path, general):
    tuning = tmp_path / "tuning.xml"
    tuning.write_text('<CycloneDDS xmlns="https://cdds.io/config"><Domain><Tracing/></Domain></CycloneDDS>')
    inline = f'<{general}><Interfaces><NetworkInterface name="eth0"/></Interfaces></{general}>'
    variables, notice = build(CYCLONE | {"CYCLONEDDS_URI": f"file://{tuning},{inline}"}, open="fusion")
    assert f"export CYCLONEDDS_URI={variables['viewer']['CYCLONEDDS_URI']}" in notice
    for name, expected in [("a/camera", ["127.0.0.1"]), ("fusion", ["eth0", "127.0.0.1"])]:
        profile = parse(variables[name]["CYCLONEDDS_URI"].removeprefix("file://"))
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


def test_exporting_the_profile_that_launch_prints_changes_no_later_launch(build):
    printed = {"CYCLONEDDS_URI": build(CYCLONE)[1].rpartition("CYCLONEDDS_URI=")[2]}
    assert build(CYCLONE | printed, open="fusion") == build(CYCLONE, open="fusion")


@pytest.mark.parametrize(
    ("environment", "words"),
    [
        ({"FASTDDS_DEFAULT_PROFILES_FILE": "missing.xml"}, "Cannot read the DDS profile"),
        (CYCLONE | {"CYCLONEDDS_URI": "<Gen><Interfaces></></>"}, "not whole XML"),
        ({"ROS_DISCOVERY_SERVER": "10.77.0.2:11811"}, "peers:="),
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
    assert findings(shell | {"ROS_DISTRO": "humble"})[0][0] is False
