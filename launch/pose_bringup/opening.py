"""Which of a graph's nodes are on the network, and the line that tells the user."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pose_bringup.node import Node
from pose_core.errors import PoseError
from pose_ros.network.environment import Network
from pose_ros.network.loopback import can_tie


def on_network(
    nodes: Sequence[Node], names: Sequence[str], peers: Sequence[str], environment: Mapping[str, str]
) -> tuple[list[Node], str]:
    """The nodes, each with the variables that close or open it, and the notice."""
    choices = sorted(set().union(*map(_names, nodes)))
    if unknown := [name for name in names if name not in choices]:
        raise PoseError(
            f"open:= names {', '.join(unknown)}, which is not here. Choose from: {', '.join(choices)}."
        )
    room = next((node.joins for node in nodes if node.joins), "")
    if peers and not (names or room):
        raise PoseError(
            "peers:= is for a room or for open nodes, and there is neither. Add open:=NODE or room:=NAME."
        )

    network = Network(environment)
    if room and not network.can_close:
        raise PoseError(
            f"{network.rmw} cannot keep the cameras and the robot out of a room. "
            "Set RMW_IMPLEMENTATION to rmw_fastrtps_cpp or rmw_cyclonedds_cpp."
        )
    if room and not can_tie():
        raise PoseError(
            "This system cannot keep the cameras and the robot out of a room. Use Linux 5.7 or newer."
        )
    if not network.carries_raw_pictures:
        nodes = [_compressing(node) if node.sends_pictures else node for node in nodes]
    called = network.peers(peers)
    nodes = [replace(n, parameters={**n.parameters, "peers": called}) if n.joins else n for n in nodes]
    opened = [node for node in nodes if _names(node) & set(names)]
    some_closed = len(opened) < len(nodes)
    closed = network.closed() if some_closed else {}
    open_ = network.opened(peers, some_closed) if opened else {}
    placed = [
        replace(node, environment={**node.environment, **(open_ if node in opened else closed)})
        for node in nodes
    ]
    return placed, _notice(network, opened, room, called, closed)


def _compressing(node: Node) -> Node:
    chosen = node.parameters.get("transport", "auto") != "auto"
    return node if chosen else replace(node, parameters={**node.parameters, "transport": "compressed"})


def _names(node: Node) -> set[str]:
    """What opens it. Pictures and robot commands leave only through a node that is opened by name."""
    return {node.name, node.executable} | (set() if node.sends_pictures or node.moves_robot else {"all"})


def _notice(
    network: Network, opened: Sequence[Node], room: str, peers: Sequence[str], closed: Mapping[str, str]
) -> str:
    if not network.can_close:
        return f"Network: {network.rmw} cannot be bound to loopback; its own set-up says who sees the nodes."
    if opened or room:
        names = [node.name for node in opened] + [f"the poses, objects and chat of room {room}"] * bool(room)
        notice = f"Network: open to other hosts: {', '.join(names)}"
        notice += f" (peers: {', '.join(peers)})." if peers else "."
        notice += (
            " PICTURES LEAVE this host."
            if any(n.sends_pictures for n in opened)
            else " No picture leaves this host."
        )
        notice += " OTHER HOSTS CAN MOVE THE ROBOT." * any(node.moves_robot for node in opened)
    else:
        notice = "Network: nothing is open; every node is on loopback (see open:=)."
    if closed and not can_tie():
        notice += " On this system DDS still listens to the network, so let a firewall block its ports."
    if network.own_profile:
        notice += " Your DDS profile applies" + (", but for the closed nodes' addresses." if closed else ".")
    if "CYCLONEDDS_URI" in closed:
        notice += f" To see the closed nodes from this host: export CYCLONEDDS_URI={closed['CYCLONEDDS_URI']}"
    return notice
