"""The gateway node: what the opened nodes publish goes out to other hosts, and only named topics come in.

Every node of a launch stays on loopback, this one too. Its child process is on the network, and relays
topics and nothing else. So no other host can reach a parameter, a service or any other subscription.
"""

import logging
import os
import sys
import time
from contextlib import suppress
from dataclasses import replace
from functools import cache

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import NodeNameNonExistentError
from rclpy.publisher import Publisher
from rclpy.serialization import deserialize_message
from std_msgs.msg import Float64

from pose_ros.network.environment import Network
from pose_ros.network.settings import INPUTS, GatewaySettings, Input
from pose_ros.nodes.exposed import BareNode, ExposedNode, ExposedProcess, read_in_thread
from pose_ros.nodes.parameters import declare
from pose_ros.nodes.process import run
from pose_ros.nodes.relay import POLL_PERIOD, Advertisement, Channel, Relay, Sample, node_of
from pose_ros.nodes.stage_node import LATCHED, STEADY_CLOCK, StageNode

_PRIVATE = {"/rosout", "/parameter_events"}
_MOVE_ROBOTS = {"robot", "gestures"}
_SHUTDOWN_WAIT = 3.0
"""The most seconds that it waits, when it ends, for the opened nodes to end first."""

log = logging.getLogger(__name__)


class GatewayNode(StageNode):
    def __init__(self) -> None:
        super().__init__("gateway")
        self._settings = settings = declare(self, GatewaySettings)
        self._opened = {self.resolve_topic_name(name, only_expand=True) for name in settings.nodes}
        self._inputs: dict[str, Input] = {}
        self._transits: dict[str, Publisher] = {}
        for name in settings.inputs:
            self._add_input(name)
        self._refusing = False

        variables = Network(os.environ).exposed(settings.peers, settings.discovery_server)
        self._child = ExposedProcess(__name__, self.get_namespace(), variables)
        self.resources.callback(self._child.close)
        self._child.pipe.send(self._inputs)
        self._relay = Relay(self, self._child.pipe, lambda _: self, self._is_public)
        read_in_thread(self, self._child.pipe, self._on_item)
        self._timer = self.create_timer(POLL_PERIOD, self._update, clock=STEADY_CLOCK)
        self.resources.callback(self._outlast_opened_nodes)

    def _add_input(self, name: str) -> None:
        topic, last = self.resolve_topic_name(name), name.rpartition("/")[2]
        self._inputs[topic] = INPUTS[last]
        if last == "image_raw":
            self._inputs[f"{topic}/compressed"] = replace(
                INPUTS[last], kind="sensor_msgs/msg/CompressedImage"
            )
        elif last == "landmarks":  # DDS stamps the copy anew, which would hide the other host's clock
            self._transits[topic] = self.create_publisher(
                Float64, f"{name.removesuffix(last)}transit", LATCHED
            )

    def _update(self) -> None:
        if self._child.node_name in self.get_node_names():  # each message would come back, without end
            log.warning("Nothing is open: DDS has no network apart from loopback. Connect, and launch again.")
            self._timer.cancel()
            self._relay.update({}, accepting=False)
        else:
            self._relay.update(self._outputs(), accepting=not self._would_move_a_robot())

    def _outputs(self) -> dict[str, Channel]:
        """The topics that the opened nodes publish now, under their remapped names."""
        topics: set[str] = set()
        for node in self._opened:
            namespace, _, name = node.rpartition("/")
            with suppress(NodeNameNonExistentError):
                topics.update(dict(self.get_publisher_names_and_types_by_node(name, namespace or "/")))
        channels = {}
        for topic in topics - _PRIVATE - self._inputs.keys():
            if opened := [p for p in self.get_publishers_info_by_topic(topic) if node_of(p) in self._opened]:
                channels[topic] = Channel.of(opened, self.count_publishers(topic))
        return channels

    def _would_move_a_robot(self) -> bool:
        """Launch asks for consent for its own robot. This finds one that was started beside it."""
        if self._settings.may_move_robot or not self._inputs:
            return False
        readers = self.get_subscriptions_info_by_topic(self.resolve_topic_name("pose/body"))
        movers = [node_of(reader) for reader in readers if reader.node_name in _MOVE_ROBOTS]
        if movers and not self._refusing:
            consent = ",".join(
                sorted({f"{name.rpartition('/')[0]}/landmarks" for name in self._settings.inputs})
            )
            remedy = f"To allow that, add {consent} to open:=."
            log.warning("Remote cameras are shut out, since they could move %s. %s", movers[0], remedy)
        self._refusing = bool(movers)
        return self._refusing

    def _is_public(self, sample: Sample) -> bool:
        """Closed nodes and the user's drivers share /diagnostics with the opened ones."""
        if sample.topic != self.resolve_topic_name("/diagnostics"):
            return True
        statuses = deserialize_message(sample.data, DiagnosticArray).status
        return all(status.name.partition(":")[0] in self._opened for status in statuses)

    def _on_item(self, item: Sample | Advertisement) -> None:
        if isinstance(item, Sample) and self._refusing:  # A latched topic is sent even when nobody asks.
            return
        if isinstance(item, Sample) and item.topic in self._transits:
            self._transits[item.topic].publish(Float64(data=item.transit))
        self._relay.receive(item)

    def _outlast_opened_nodes(self) -> None:
        """Ctrl-C reaches all nodes at once, and one that moves a robot still has to send its stop."""
        self._timer.cancel()
        deadline = time.monotonic() + _SHUTDOWN_WAIT
        while not self.finished and time.monotonic() < deadline and self._outputs():
            self.spin_once(0.05)


class ExposedGatewayNode(ExposedNode):
    """The child. It publishes under the opened nodes' names, so that other hosts see those nodes."""

    def __init__(self) -> None:
        super().__init__()
        self._inputs: dict[str, Input] = next(self.pipe.items(), {})
        self._relay = Relay(self, self.pipe, cache(self._stand_in))
        self.resources.callback(self._relay.flush)
        read_in_thread(self, self.pipe, self._relay.receive)
        self.create_timer(POLL_PERIOD, self._update, clock=STEADY_CLOCK)

    def _stand_in(self, node: str) -> BareNode:
        namespace, _, name = node.rpartition("/")
        return BareNode(name, namespace or "/")

    def _update(self) -> None:
        channels = {}
        for topic, wanted in self._inputs.items():
            if publishers := [
                p for p in self.get_publishers_info_by_topic(topic) if p.topic_type == wanted.kind
            ]:
                offered = Channel.of(publishers, len(publishers))
                channels[topic] = offered if wanted.reliable else Channel(wanted.kind, "", False, False)
        self._relay.update(channels)


if __name__ == "__main__":
    sys.exit(run("__main__:ExposedGatewayNode"))
