"""What `pose doctor` says about ROS. It only reads the environment, and starts no node."""

import os
import shutil
from collections.abc import Mapping
from typing import TypeAlias

from pose_ros.network import ROOM_PORTS, zenoh
from pose_ros.network.environment import CANNOT_CLOSE, Network
from pose_ros.workspace import installed

Finding: TypeAlias = tuple[bool | None, str]
"""True for what is fine, False for what needs mending and None for a note, with the words for it."""


def findings(environment: Mapping[str, str] = os.environ) -> list[Finding]:
    if not shutil.which("ros2", path=environment.get("PATH", "")):
        note = "ROS 2 is not sourced. The pose command does not need it; for launch files see docs/ros.md."
        return [(None, note)]
    network = Network(environment)
    distro, domain = environment.get("ROS_DISTRO", "unknown"), environment.get("ROS_DOMAIN_ID") or "0"
    found: list[Finding] = [(True, f"ROS 2 {distro}, {network.rmw}, domain {domain}.")]
    if distro < "jazzy":  # releases are named in alphabetical order
        found = [(False, f"ROS 2 {distro} is too old. Source Jazzy or a later release.")]
    if not installed("share/pose_bringup", environment):
        found.append((None, "pose_bringup is not found. Run colcon build, and source install/setup.bash."))
    if not network.can_close:
        remedy = "name every node in open:=, as in open:=all,camera. Until then launch refuses to start."
        return [*found, (False, f"{CANNOT_CLOSE.format(rmw=network.rmw)} {remedy}")]
    if network.zenoh:
        notes = (
            f"On Zenoh, ros2 tools and drivers see closed nodes only after: {network.export_for_tools()}",
            "Another host can read only the nodes named in open:=, through a router. Run `ros2 run "
            f"rmw_zenoh_cpp rmw_zenohd` on one host, let its firewall pass TCP port {zenoh.USUAL_PORT}, and "
            "name that host in the others' peers:=.",
        )
        return found + [(None, note) for note in notes]
    if network.own_profile:
        found.append((None, "Your DDS profile applies, but launch keeps every node's addresses on loopback."))
    if network.still_listens:
        found.append((False, "On this system DDS listens to the network. Let a firewall block its ports."))
    if network.cyclone:
        found.append(
            (None, "On Cyclone, ros2 tools see closed nodes only with the CYCLONEDDS_URI that launch prints.")
        )
    return found + _why_peers_are_unseen(network, environment, int(domain) if domain.isdecimal() else 0)


def _why_peers_are_unseen(network: Network, environment: Mapping[str, str], domain: int) -> list[Finding]:
    first_port = 7400 + 250 * domain
    notes = [
        "Another host can read only the nodes named in open:=, with the same RMW and ROS_DOMAIN_ID. It can "
        "send only a remote camera's data or an opened robot's state, and reaches no parameter or service. "
        f"Firewalls must pass UDP ports {first_port} to {first_port + 249}. "
        "Where multicast does not reach, as on a VPN and much Wi-Fi, name the host in peers:=.",
        "A room needs the same room:=, RMW and ROS_DOMAIN_ID on every host, and of those ports only "
        f"{first_port + ROOM_PORTS[0]} to {first_port + ROOM_PORTS[-1]}, and {first_port} for multicast.",
    ]
    reach = environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE")
    if environment.get("ROS_LOCALHOST_ONLY") == "1":
        notes.append(
            "ROS_LOCALHOST_ONLY=1 hides other hosts from this shell's ros2 tools. Unset it to see them."
        )
    elif reach == "OFF" or (reach == "LOCALHOST" and not network.static_peers):
        notes.append(
            f"ROS_AUTOMATIC_DISCOVERY_RANGE={reach} hides other hosts from ros2 tools. Set it to SUBNET."
        )
    if network.server_is_remote:
        notes.append(
            "ROS_DISCOVERY_SERVER names another host, so this shell's ros2 tools see no closed node."
        )
    return [(None, note) for note in notes]
