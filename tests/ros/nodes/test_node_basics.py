"""What all nodes share, under real rclpy."""

import signal
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from pose_core.frame import RgbPicture
from pose_ros.codecs.images import encode_compressed, encode_image
from pose_ros.codecs.messages import header
from pose_ros.network.environment import Network
from pose_ros.settings import BAD_INPUT
from tests.support.bags import depth_image
from tests.support.ros.graph import COMPRESSED, IMAGE
from tests.support.ros.hosts import until
from tests.support.ros.probe import TYPES, Probe

PICTURE = RgbPicture(np.zeros((48, 64, 3), np.uint8))
PARAMETERS = "/**: {ros__parameters: {people: 3}}\nlistener: {ros__parameters: {height: 1.5, people: 2}}"
GIVEN = ["height:=2", "mirror:=left", "source:=rtsp://ann:s3cret@127.0.0.1/live"]


@pytest.fixture(scope="module")
def start(ros, pytestconfig):
    def start(arguments, node="tests.support.ros.listener_node:Listener", environment=None):
        code = f"import sys; sys.path.append({str(pytestconfig.rootpath)!r}); "
        code += f"from pose_ros.nodes.process import run; sys.exit(run({node!r}))"
        return ros.host.start([ros.python, "-c", code, "--ros-args", *arguments], environment)

    return start


@pytest.fixture(scope="module")
def listener(ros, start):
    """A closed node, whose arguments follow a parameter file."""
    (ros.host.folder / "a.yaml").write_text(PARAMETERS)
    rules = [word for given in GIVEN for word in ("-p", given)]
    arguments = ["-r", "image_raw:=/usb/picture", "--params-file", "a.yaml", *rules]
    return start(arguments, environment=Network(ros.host.environment).closed())


@pytest.fixture(scope="module")
def probe(ros, listener):
    return Probe(ros.host, ros.python, Network(ros.host.environment).closed())


def test_parameters_are_typed_described_and_hold_no_password(probe, listener):
    parameters = probe.parameters("/listener")
    assert [parameters[name][0] for name in ("height", "mirror", "source")] == [
        2.0,
        ["left"],
        "rtsp://127.0.0.1/live",
    ]
    assert "metres" in parameters["height"][1]
    assert "s3cret" not in listener.output


def test_an_argument_beats_every_section_of_the_parameter_file(probe):
    parameters = probe.parameters("/listener")
    assert (parameters["height"][0], parameters["people"][0]) == (2.0, 2)


def test_a_closed_node_listens_on_loopback_alone(ros, probe):
    until(lambda: "/listener" in probe.nodes(), "the node")
    until(lambda: not ros.host.listeners(), ros.host.listeners, seconds=30)


def test_it_follows_a_driver_whatever_its_transport_and_reliability(probe, listener):
    for kind, topic, encode, qos in [
        (COMPRESSED, "/usb/picture/compressed", encode_compressed, "reliable"),
        (COMPRESSED, "/usb/picture/compressed", encode_compressed, "best_effort"),
        (IMAGE, "/usb/picture", encode_image, "best_effort"),
    ]:
        send, message = probe.offer(kind, topic, qos), encode(TYPES, PICTURE, header(TYPES, 1, qos))
        heard = f"{'Rgb' if kind == IMAGE else 'Jpeg'}Picture from {qos}"
        until(lambda s=send, m=message, h=heard: s(m) or h in listener.output, heard)
    until(lambda: send(replace(message, encoding="32FC1")) or "[WARN]" in listener.output, "a warning")
    assert "Dropped a message on /usb/picture" in listener.output


def test_it_takes_the_depth_that_is_aligned_with_the_drivers_colour(probe, listener):
    topics = {"/usb/depth/image_rect_raw": ("ir", 1500), "/usb/depth_in_colour": ("eye", 2500)}
    depths = [
        (probe.offer(IMAGE, topic, "best_effort", listeners=0), *rest) for topic, rest in topics.items()
    ]
    colour, stamps = probe.offer(IMAGE, "/usb/picture", "best_effort"), count(10, 0.05)

    def send():
        stamp = next(stamps)
        colour(encode_image(TYPES, PICTURE, header(TYPES, stamp, "eye")))
        for publish, frame, millimetres in depths:
            publish(depth_image(np.full((24, 32), millimetres, "u2"), header(TYPES, stamp, frame)))

    until(lambda: send() or "2.5 m away" in listener.output, lambda: listener.output)
    assert "/usb/depth/image_rect_raw is not aligned" in listener.output and "1.5 m" not in listener.output


def test_a_peer_that_cannot_be_found_stops_no_node(ros, start):
    with ros.host.neighbour() as neighbour:  # An exposed node hides from the other processes of its own host.
        stranger = Probe(neighbour, ros.python, {"ROS_STATIC_PEERS": "10.77.0.1"})
        exposed = Network(ros.host.environment).exposed(["off.invalid"])
        node = start(["-r", "__node:=caller"], environment=exposed)
        until(lambda: node.check_running() or "/caller" in stranger.nodes(), lambda: node.output)
    assert "Cannot find the peer 'off.invalid'" in node.output and node.interrupt() == 0


def test_a_terminated_node_closes_and_asks_to_be_respawned(listener):
    listener.terminate()
    assert listener.wait(60) == 128 + signal.SIGTERM and "Traceback" not in listener.output


def test_bad_input_is_one_line(start):
    refused, unbuilt = start(["-p", "height:=180"]), start([], node="not_installed:Node")
    assert refused.wait(120) == unbuilt.wait(120) == BAD_INPUT
    assert refused.output.endswith("height is 180.0; give a value from 0 to 2.5.\n")
    assert "Traceback" not in refused.output
    assert "no module not_installed" in unbuilt.output and unbuilt.output.count("\n") == 1
