"""What open:= lets other hosts do, and the line that tells the user.

Opening a node lets them listen to it. Every node still stays on loopback, and a gateway node carries its
topics out. It carries in only the `remote_inputs` of the opened nodes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

from pose_bringup.node import Node, cameras_of
from pose_core.errors import PoseError
from pose_ros.network.environment import CANNOT_CLOSE, Network
from pose_ros.network.settings import GatewaySettings


def on_network(
    nodes: Sequence[Node], names: Sequence[str], peers: Sequence[str], environment: Mapping[str, str]
) -> tuple[list[Node], str]:
    """The nodes with the variables that close them, and the gateway if any is opened; and the notice."""
    network, room = Network(environment), next((node.joins for node in nodes if node.joins), "")
    choices = sorted(_remote_cameras(nodes).union(*map(_names, nodes)))
    if unknown := [name for name in names if name not in choices]:
        raise PoseError(
            f"open:= names {', '.join(unknown)}, which is not here. Choose from: {', '.join(choices)}."
        )
    if peers and not (names or room):
        raise PoseError(
            "peers:= is for a room or for open nodes, and there is neither. Add open:=NODE or room:=NAME."
        )
    if room and (network.still_listens or not network.can_close):
        culprit = "This system" if network.can_close else network.rmw
        raise PoseError(
            f"{culprit} cannot keep the cameras and the robot out of a room. Use Linux 5.7 or newer, "
            "with RMW_IMPLEMENTATION set to rmw_fastrtps_cpp, rmw_cyclonedds_cpp or rmw_zenoh_cpp."
        )

    called, opened = network.peers(peers), [node for node in nodes if _names(node) & set(names)]
    if not network.can_close:
        notice = _wide_open(network.rmw, nodes, opened)
        return [_started_with(node, network.exposed(called)) for node in nodes], notice

    if not network.carries_raw_images:
        nodes = [_compressing(node) if node.sends_images else node for node in nodes]
    nodes = [replace(n, parameters={**n.parameters, "peers": called}) if n.joins else n for n in nodes]
    gateway = GatewaySettings(
        nodes=tuple(f"{node.camera}/{node.executable}" if node.camera else node.name for node in opened),
        inputs=tuple(topic for node in opened for topic in node.remote_inputs),
        may_move_robot=_consents(nodes, opened, names),
        peers=called,
        discovery_server=network.discovery_server,
    )
    if opened:
        nodes.append(Node("pose_ros", "gateway", parameters=asdict(gateway)))
    if network.zenoh:
        nodes.append(Node("pose_ros", "zenoh_router"))
    closed = network.closed(beside_gateway=bool(opened), beside_driver=_reads_a_driver(nodes))
    notice = _what_is_open(nodes, opened, room, gateway) + _caveats(network, bool(opened or room))
    return [_started_with(node, closed) for node in nodes], notice


def _names(node: Node) -> set[str]:
    """What opens it. Images, robot commands and chat leave only through a node that is opened by name."""
    by_name_only = node.sends_images or node.moves_robot or node.carries_chat
    return {node.name, node.executable} | (set() if by_name_only else {"all"})


def _remote_cameras(nodes: Sequence[Node]) -> set[str]:
    """The names in open:= by which the user allows each of these nodes' remote cameras to move a robot."""
    cameras = (topic.rpartition("/")[0] for node in nodes for topic in node.remote_inputs)
    return {f"{camera}/landmarks" for camera in cameras if camera}


def _reads_a_driver(nodes: Sequence[Node]) -> bool:
    """Whether some camera's images come from a node on this host that the launch does not start."""
    served = {node.camera for node in nodes if node.sends_images}
    remote = {name.removesuffix("/landmarks") for name in _remote_cameras(nodes)}
    return "" not in served and bool({*cameras_of(nodes)} - served - remote)  # A player serves them all.


def _consents(nodes: Sequence[Node], opened: Sequence[Node], names: Sequence[str]) -> bool:
    """Whether other hosts may move a robot. Raises PoseError if they could, and the user has not said so."""
    movers, unnamed = [node for node in nodes if node.moves_robot], _remote_cameras(opened) - set(names)
    if movers and unnamed and any(node not in opened for node in movers):
        raise PoseError(
            f"Any host can pose as a remote camera, and so move what the {movers[0].name} node drives. "
            f"To allow that, give open:={','.join([*names, *sorted(unnamed)])}."
        )
    return bool(movers) or not unnamed


def _started_with(node: Node, variables: Mapping[str, str]) -> Node:
    return replace(node, environment={**node.environment, **variables})


def _compressing(node: Node) -> Node:
    chosen = node.parameters.get("transport", "auto") != "auto"
    return node if chosen else replace(node, parameters={**node.parameters, "transport": "compressed"})


def _wide_open(rmw: str, nodes: Sequence[Node], opened: Sequence[Node]) -> str:
    """The notice for an RMW that we cannot close. Raises PoseError unless the user has opened every node."""
    if len(opened) < len(nodes):
        everything = dict.fromkeys("all" if "all" in _names(n) else n.executable for n in nodes)
        raise PoseError(f"{CANNOT_CLOSE.format(rmw=rmw)} give open:={','.join(sorted(everything))}.")
    return (
        f"Network: {rmw}'s own set-up decides which hosts can read, write and configure EVERY node."
        + " PICTURES LEAVE this host if it allows." * any(node.sends_images for node in nodes)
        + " OTHER HOSTS CAN MOVE THE ROBOT." * any(node.moves_robot for node in nodes)
    )


def _what_is_open(nodes: Sequence[Node], opened: Sequence[Node], room: str, gateway: GatewaySettings) -> str:
    if not (opened or room):
        return "Network: nothing is open; every node is on loopback (see open:=)."
    names = [node.name for node in opened] + [f"room {room}, encrypted"] * bool(room)
    notice = f"Network: open to other hosts: {', '.join(names)}"
    notice += f" (peers: {', '.join(gateway.peers)})." if gateway.peers else "."
    sends_images = any(node.sends_images for node in opened)
    notice += " PICTURES LEAVE this host." if sends_images else " No picture leaves this host."
    notice += " THE ROOM'S CHAT LEAVES unencrypted." * any(node.carries_chat for node in opened)
    if gateway.inputs:
        notice += f" The open nodes take only {', '.join(gateway.inputs)} from other hosts."
        notice += " OTHER HOSTS CAN MOVE THE ROBOT." * any(node.moves_robot for node in nodes)
    elif opened:
        notice += " The open nodes take nothing from other hosts."
    return notice + " ROBOT COMMANDS LEAVE this host." * any(node.moves_robot for node in opened)


def _caveats(network: Network, is_open: bool) -> str:
    notice = ""
    if network.still_listens:
        notice += " On this system DDS still listens to the network, so let a firewall block its ports."
    if network.own_profile:
        notice += " Your DDS profile applies, but for the closed nodes' addresses."
    if network.zenoh and is_open:
        notice += " What is open goes to your own Zenoh router, or to that of a host in peers:=."
    if export := network.export_for_tools():
        notice += f" To see the closed nodes from this host: {export}"
    return notice
