"""Cyclone DDS's profile."""

from xml.etree.ElementTree import Element, SubElement, tostring

from pose_ros.network import LOOPBACK, MAX_PROCESSES, ROOM_PORTS, Reach
from pose_ros.network.elements import at, move_ports, parse, read, remove

_ADDRESSES = """
    General/Interfaces General/NetworkInterfaceAddress General/ExternalNetworkAddress
    General/AllowMulticast General/Transport General/UseIPv6 Discovery/Peers
"""
_TAGS = ("CycloneDDS", "Domain", "NetworkInterface", "Peer", *_ADDRESSES.replace("/", " ").split())


def profile(own_uri: str, reach: Reach) -> str:
    closed, root = reach is Reach.CLOSED, Element("CycloneDDS")
    root.extend(_domains(own_uri))
    if closed:
        for domain in root:
            remove(domain, _ADDRESSES)
    ours = SubElement(root, "Domain", Id="any")
    if root.find("Domain/General/AllowMulticast") is None:
        at(ours, "General/AllowMulticast").text = "false" if closed else "spdp"
    at(ours, "Discovery/ParticipantIndex").text = "auto"
    last = len(ROOM_PORTS) // 2 - 1 if reach is Reach.ROOM else MAX_PROCESSES
    at(ours, "Discovery/MaxAutoParticipantIndex").text = str(last)
    if reach is Reach.ROOM:
        move_ports(ours, "Discovery/Ports/UnicastMetaOffset", "Discovery/Ports/UnicastDataOffset")
        return tostring(root, "unicode")

    if closed:
        SubElement(at(ours, "General/Interfaces"), "NetworkInterface", address=LOOPBACK, multicast="false")
        SubElement(at(ours, "Discovery/Peers"), "Peer", address=LOOPBACK)
    else:  # without loopback, Cyclone cannot reach the closed nodes
        for interfaces in root.findall("Domain/General/Interfaces"):
            interfaces[:] = [each for each in interfaces if not {"lo", LOOPBACK} & {*each.attrib.values()}]
    if root.find("Domain/Internal/SocketReceiveBufferSize") is None:
        at(ours, "Internal/SocketReceiveBufferSize").set("max", "16MB")  # as much of it as the system allows
    return tostring(root, "unicode")


def _domains(uri: str) -> list[Element]:
    """CYCLONEDDS_URI lists files and pieces of XML, with commas between them."""
    listed = parse(f"<list>{uri}</list>".encode(), "CYCLONEDDS_URI")
    pieces = []
    for piece, names in [(None, listed.text), *((child, child.tail) for child in listed)]:
        if piece is not None:
            piece.tail = None
            pieces.append(piece)
        pieces += [
            read(name.strip().removeprefix("file://")) for name in (names or "").split(",") if name.strip()
        ]
    domains = []
    for piece in pieces:
        for element in piece.iter():  # Cyclone takes any case, and the start of a name for the whole
            start = element.tag.lower()
            element.tag = next((tag for tag in _TAGS if tag.lower().startswith(start)), element.tag)
        for part in piece if piece.tag == "CycloneDDS" else [piece]:
            domains.append(part if part.tag == "Domain" else Element("Domain", Id="any"))
            if part.tag != "Domain":
                domains[-1].append(part)
    return domains
