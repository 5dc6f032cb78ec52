"""Fast DDS's profile."""

from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from pose_ros.network import LOOPBACK, MAX_PROCESSES, Reach
from pose_ros.network.elements import at, move_ports, read, remove

# The default segment of half a megabyte is smaller than one image, and drops about every other one.
_TRANSPORTS = f"""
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
    <transport_id>pose_room</transport_id>
    <type>UDPv4</type>
    <maxInitialPeersRange>4</maxInitialPeersRange>
  </transport_descriptor>
</transport_descriptors>
"""
_TRANSPORTS_OF = {
    Reach.CLOSED: ("pose_memory", "pose_loopback"),
    Reach.EXPOSED: ("pose_network",),
    Reach.ROOM: ("pose_room",),
}
# Where Fast DDS is built with statistics, discovery would tell the user's login and the host's name.
_ANONYMOUS = """
<properties>
  <property><name>fastdds.physical_data.user</name><value>hidden</value></property>
  <property><name>fastdds.physical_data.host</name><value>hidden</value></property>
</properties>
"""
_ADDRESSES = """
    userTransports useBuiltinTransports builtinTransports
    defaultUnicastLocatorList defaultMulticastLocatorList default_external_unicast_locators
    builtin/metatrafficUnicastLocatorList builtin/metatrafficMulticastLocatorList
    builtin/metatraffic_external_unicast_locators builtin/initialPeersList
    builtin/discovery_config/discoveryProtocol builtin/discovery_config/discoveryServersList
"""


def profile(own_file: str, reach: Reach, socket_buffer: int = 0) -> str:
    """With a `socket_buffer` in bytes, a closed node takes everything through UDP, and none through memory.

    Shared memory is the sender's, and that of somebody else's driver is too small for one raw image.
    """
    root = read(own_file) if own_file else Element("profiles")
    profiles = root if root.tag == "profiles" else at(root, "profiles")
    profiles.insert(0, transports := fromstring(_TRANSPORTS))
    names = ("pose_loopback",) if socket_buffer else _TRANSPORTS_OF[reach]
    if socket_buffer:
        for loopback in transports.findall("*[transport_id='pose_loopback']"):
            SubElement(loopback, "receiveBufferSize").text = str(socket_buffer)
    default = "participant[@is_default_profile='true']"
    if profiles.find(default) is None:
        SubElement(profiles, "participant", profile_name="pose", is_default_profile="true")
    for participant in profiles.findall(default):
        rtps = at(participant, "rtps")
        if reach is Reach.CLOSED:
            remove(rtps, _ADDRESSES)
        if rtps.find("userTransports") is None:  # on the network, the transports that the user chose stand
            at(rtps, "useBuiltinTransports").text = "false"
            for name in names:
                SubElement(at(rtps, "userTransports"), "transport_id").text = name
        if reach is Reach.ROOM:
            move_ports(rtps, "port/offsetd1", "port/offsetd3")
            at(rtps, "propertiesPolicy/properties").extend(fromstring(_ANONYMOUS))
        for protocol in rtps.findall("builtin/discovery_config/discoveryProtocol[.='CLIENT']"):
            protocol.text = "SUPER_CLIENT"  # as ROS_SUPER_CLIENT does for a server that a variable names
        if reach is Reach.EXPOSED:  # this flag hides the other processes of the same host only
            at(rtps, "builtin/discovery_config/ignoreParticipantFlags").text = "FILTER_DIFFERENT_PROCESS"
        else:
            at(SubElement(at(rtps, "builtin/initialPeersList"), "locator"), "udpv4/address").text = LOOPBACK
    return tostring(root, "unicode")
