"""DDS profiles for closed and open nodes: the user's own, with only its way to the network changed."""

from enum import Enum, auto
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring, tostring

from pose_core.errors import PoseError

LOOPBACK = "127.0.0.1"
MAX_PROCESSES = 100
"""How many ROS processes on one host are found without multicast."""
DOOR_PORTS = range(230, 250)
"""Counted from the domain's first port. A door has ports of its own, so that a host calls only a few on each
peer, and a firewall can pass a room and nothing else."""


class Reach(Enum):
    CLOSED = auto()
    DEAF = auto()
    """Closed, beside something that is open. Once that has joined DDS's multicast group, Linux hands the
    network's multicast to every socket on the group's port, so this listens on none."""
    OPEN = auto()
    DOOR = auto()
    """Of a room."""


# The default segment of half a megabyte is smaller than one picture, and drops about every other one.
_FAST_DDS_TRANSPORTS = f"""
<transport_descriptors>
  <transport_descriptor>
    <transport_id>pose_memory</transport_id>
    <type>SHM</type>
    <segment_size>{32 << 20}</segment_size>
    <maxMessageSize>{4 << 20}</maxMessageSize>
  </transport_descriptor>
  <transport_descriptor>
    <transport_id>pose_loopback</transport_id>
    <type>UDPv4</type>
    <maxInitialPeersRange>{MAX_PROCESSES}</maxInitialPeersRange>
    <interfaceWhiteList><address>{LOOPBACK}</address></interfaceWhiteList>
  </transport_descriptor>
  <transport_descriptor>
    <transport_id>pose_network</transport_id>
    <type>UDPv4</type>
    <maxInitialPeersRange>{MAX_PROCESSES}</maxInitialPeersRange>
  </transport_descriptor>
  <transport_descriptor>
    <transport_id>pose_door</transport_id>
    <type>UDPv4</type>
    <maxInitialPeersRange>4</maxInitialPeersRange>
  </transport_descriptor>
</transport_descriptors>
"""
_FAST_DDS_ADDRESSES = """
    userTransports useBuiltinTransports builtinTransports
    defaultUnicastLocatorList defaultMulticastLocatorList default_external_unicast_locators
    builtin/metatrafficUnicastLocatorList builtin/metatrafficMulticastLocatorList
    builtin/metatraffic_external_unicast_locators builtin/initialPeersList
    builtin/discovery_config/discoveryProtocol builtin/discovery_config/discoveryServersList
"""
_CYCLONE_ADDRESSES = """
    General/Interfaces General/NetworkInterfaceAddress General/ExternalNetworkAddress
    General/AllowMulticast General/Transport General/UseIPv6 Discovery/Peers
"""
_CYCLONE_TAGS = (
    "CycloneDDS",
    "Domain",
    "NetworkInterface",
    "Peer",
    *_CYCLONE_ADDRESSES.replace("/", " ").split(),
)


def fast_dds(own_file: str, reach: Reach) -> str:
    root = _read(own_file) if own_file else Element("profiles")
    profiles = root if root.tag == "profiles" else _at(root, "profiles")
    profiles.insert(0, fromstring(_FAST_DDS_TRANSPORTS))
    default = "participant[@is_default_profile='true']"
    if profiles.find(default) is None:
        SubElement(profiles, "participant", profile_name="pose", is_default_profile="true")
    for participant in profiles.findall(default):
        rtps = _at(participant, "rtps")
        if reach in (Reach.CLOSED, Reach.DEAF):
            _remove(rtps, _FAST_DDS_ADDRESSES)
        # An open node keeps to the transports that its user chose, and ours only lead to the closed nodes.
        chosen = rtps.find("userTransports") is not None
        if not chosen:
            _at(rtps, "useBuiltinTransports").text = "false"
        ours = ["pose_memory", "pose_network" if reach is Reach.OPEN and not chosen else "pose_loopback"]
        if reach is Reach.DOOR:
            ours = [] if chosen else ["pose_door"]
            _move_ports(rtps, "port/offsetd1", "port/offsetd3")
        if reach is Reach.DEAF:
            # With a unicast list, there is no multicast one. Tools then find the node when it calls them.
            _at(rtps, "builtin/metatrafficUnicastLocatorList/locator/udpv4/address").text = LOOPBACK
            period = _at(rtps, "builtin/discovery_config/leaseAnnouncement")
            _at(period, "sec").text, _at(period, "nanosec").text = "0", "500000000"
        for name in ours:
            SubElement(_at(rtps, "userTransports"), "transport_id").text = name
        _at(SubElement(_at(rtps, "builtin/initialPeersList"), "locator"), "udpv4/address").text = LOOPBACK
    return tostring(root, "unicode")


def cyclone(own_uri: str, reach: Reach, tag: str = "") -> str:
    """With a `tag`, a node ignores every other that does not have it."""
    closed, root = reach in (Reach.CLOSED, Reach.DEAF), Element("CycloneDDS")
    root.extend(_cyclone_domains(own_uri))
    if closed:
        for domain in root:
            _remove(domain, _CYCLONE_ADDRESSES)
    ours = SubElement(root, "Domain", Id="any")
    if root.find("Domain/General/AllowMulticast") is None:
        _at(ours, "General/AllowMulticast").text = "false" if closed else "spdp"
    if tag:
        _at(ours, "Discovery/Tag").text = tag
    _at(ours, "Discovery/ParticipantIndex").text = "auto"
    last = len(DOOR_PORTS) // 2 - 1 if reach is Reach.DOOR else MAX_PROCESSES
    _at(ours, "Discovery/MaxAutoParticipantIndex").text = str(last)
    if reach is Reach.DOOR:
        _move_ports(ours, "Discovery/Ports/UnicastMetaOffset", "Discovery/Ports/UnicastDataOffset")
        return tostring(root, "unicode")

    chosen = [set(interface.attrib.values()) for interface in root.iter("NetworkInterface")]
    interfaces = _at(ours, "General/Interfaces")
    if not any(names & {"lo", LOOPBACK} for names in chosen):
        # Cyclone calls its peers from the interface that ranks first, which by default is this one.
        SubElement(
            interfaces, "NetworkInterface", address=LOOPBACK, multicast=str(not closed).lower(), priority="-1"
        )
    if not closed and not chosen:
        SubElement(interfaces, "NetworkInterface", autodetermine="true")
    SubElement(_at(ours, "Discovery/Peers"), "Peer", address=LOOPBACK)
    if root.find("Domain/Internal/SocketReceiveBufferSize") is None:
        _at(ours, "Internal/SocketReceiveBufferSize").set("max", "16MB")  # as much of it as the system allows
    return tostring(root, "unicode")


def _move_ports(parent: Element, for_discovery: str, for_data: str) -> None:
    _at(parent, for_discovery).text, _at(parent, for_data).text = map(str, DOOR_PORTS[:2])


def _cyclone_domains(uri: str) -> list[Element]:
    """CYCLONEDDS_URI lists files and pieces of XML, with commas between them."""
    listed = _parse(f"<list>{uri}</list>".encode(), "CYCLONEDDS_URI")
    pieces = []
    for piece, names in [(None, listed.text), *((child, child.tail) for child in listed)]:
        if piece is not None:
            piece.tail = None
            pieces.append(piece)
        pieces += [
            _read(name.strip().removeprefix("file://")) for name in (names or "").split(",") if name.strip()
        ]
    domains = []
    for piece in pieces:
        for element in piece.iter():  # Cyclone takes any case, and the start of a name for the whole
            start = element.tag.lower()
            element.tag = next((tag for tag in _CYCLONE_TAGS if tag.lower().startswith(start)), element.tag)
        for part in piece if piece.tag == "CycloneDDS" else [piece]:
            domains.append(part if part.tag == "Domain" else Element("Domain", Id="any"))
            if part.tag != "Domain":
                domains[-1].append(part)
    return domains


def _read(path: str) -> Element:
    try:
        return _parse(Path(path).read_bytes(), path)
    except OSError as error:
        raise PoseError(
            f"Cannot read the DDS profile {path}: {error.strerror}. Mend it, or unset its variable."
        ) from None


def _parse(xml: bytes, origin: str) -> Element:
    try:
        root = fromstring(xml)
    except ParseError as error:
        raise PoseError(
            f"The DDS profile in {origin} is not whole XML: {error}. Mend it, or unset it."
        ) from None
    for (
        element
    ) in root.iter():  # neither DDS needs namespaces, and neither reads the prefixes that we would write
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name: value for name, value in element.items() if "}" not in name}
    return root


def _at(parent: Element, path: str) -> Element:
    """The element at that path, made if it is missing."""
    for tag in path.split("/"):
        child = parent.find(tag)
        parent = SubElement(parent, tag) if child is None else child
    return parent


def _remove(root: Element, paths: str) -> None:
    for path in paths.split():
        for parent in root.findall(f"{path}/.."):
            for child in parent.findall(path.rpartition("/")[2]):
                parent.remove(child)
