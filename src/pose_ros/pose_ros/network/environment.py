"""Keeps nodes on loopback, through the environment that each is started with.

`ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST` is not enough: a host that names this one as its static peer still
reads and writes every topic. So a closed node gets a DDS profile that binds it to 127.0.0.1, and
binds the sockets that the profile leaves listening to the loopback device. For Zenoh, see `zenoh`.
"""

import hashlib
import logging
import re
import socket
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pose_core.io.files import replacing
from pose_ros.network import Reach, cyclone, fast_dds, loopback, zenoh
from pose_ros.workspace import installed

_FAST_DDS_FILES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")
SOCKET_LIMIT = Path("/proc/sys/net/core/rmem_max")
IMAGE_BUFFER = 16 << 20
"""Bytes of socket buffer to ask for: a few raw 1080p images."""
CANNOT_CLOSE = (
    "Launch cannot keep {rmw} on loopback, so other hosts might see the pictures and command every node. "
    "Set RMW_IMPLEMENTATION to rmw_fastrtps_cpp, rmw_cyclonedds_cpp or an up-to-date rmw_zenoh_cpp. "
    "Or, if your own set-up guards them,"
)

log = logging.getLogger(__name__)


class Network:
    """What the user's environment says of DDS, and what nodes need on top of it."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._user = environment
        self.rmw = environment.get("RMW_IMPLEMENTATION") or _default_rmw(environment)
        self.cyclone = "cyclonedds" in self.rmw
        self.fast_dds = "fastrtps" in self.rmw or "fastdds" in self.rmw
        self.zenoh = "zenoh" in self.rmw and zenoh.reads_override(environment)
        self._folder = Path(environment.get("ROS_HOME") or "~/.ros").expanduser().absolute() / "pose"
        self.own_profile = self._original(self._find_own_profile())
        """The user's own DDS configuration: for Fast DDS a file, for Cyclone the whole of its variable."""
        self.static_peers = [peer for peer in environment.get("ROS_STATIC_PEERS", "").split(";") if peer]
        self.discovery_server = environment.get("ROS_DISCOVERY_SERVER", "") if self.fast_dds else ""

    @property
    def can_close(self) -> bool:
        return self.cyclone or self.fast_dds or self.zenoh

    @property
    def still_listens(self) -> bool:
        """Whether a closed node keeps a socket on the network, because this system cannot tie it down."""
        return not (self.zenoh or loopback.can_bind_to_loopback())

    @property
    def server_is_remote(self) -> bool:
        servers = filter(None, self.discovery_server.split(";"))
        return any(not re.search(r"\b(127\.0\.0\.1|localhost)\b", server) for server in servers)

    @property
    def carries_raw_images(self) -> bool:
        """Cyclone has no shared memory."""
        return not (self.cyclone and SOCKET_LIMIT.exists() and not image_buffer())

    def peers(self, named: Sequence[str]) -> tuple[str, ...]:
        """With the user's static ones."""
        return tuple(dict.fromkeys([*named, *self.static_peers]))

    def closed(self, beside_gateway: bool = False, beside_driver: bool = False) -> dict[str, str]:
        """Variables for a node that only this host can reach. The driver is somebody else's camera node."""
        # With any other range, and with ROS_LOCALHOST_ONLY, the RMW adds a transport on every interface.
        variables = {
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
            "ROS_STATIC_PEERS": "",
            "ROS_LOCALHOST_ONLY": "",
            loopback.CLOSED: "1",
        }
        if self.server_is_remote or beside_gateway:  # a server would introduce the gateway's two ends
            variables["ROS_DISCOVERY_SERVER"] = ""
        return variables | self._profile(Reach.CLOSED, buffer=image_buffer() * beside_driver)

    def export_for_tools(self) -> str:
        """The shell command without which other programs on this host see no closed node, if there is one."""
        if self.zenoh:
            return f"export {zenoh.OVERRIDE}='{zenoh.LOCAL_TOOLS}'"
        return f"export CYCLONEDDS_URI={self.closed()['CYCLONEDDS_URI']}" if self.cyclone else ""

    def exposed(self, peers: Sequence[str], server: str = "", reach: Reach = Reach.EXPOSED) -> dict[str, str]:
        """Variables for a process on the network, which calls those peers or that discovery server."""
        return {
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",
            "ROS_STATIC_PEERS": ";".join(peers),
            "ROS_LOCALHOST_ONLY": "",
            "ROS_DISCOVERY_SERVER": server,
            loopback.CLOSED: "",
        } | self._profile(reach, peers)

    def _profile(self, reach: Reach, peers: Sequence[str] = (), buffer: int = 0) -> dict[str, str]:
        if self.zenoh:
            own = zenoh.own_override(self._user)
            return zenoh.closed(own) if reach is Reach.CLOSED else zenoh.exposed(own, peers)
        if self.cyclone:
            path = self._keep("cyclone", cyclone.profile(self.own_profile, reach))
            return {"CYCLONEDDS_URI": f"file://{path}"}
        if self.fast_dds:
            path = self._keep("fastdds", fast_dds.profile(self.own_profile, reach, buffer))
            # Nodes subscribe once they see a publisher, which a discovery server shows to super clients only.
            options = {"SKIP_DEFAULT_XML_FILE": "1", "ROS_SUPER_CLIENT": "TRUE"}
            return dict.fromkeys(_FAST_DDS_FILES, str(path)) | options
        return {}

    def _find_own_profile(self) -> str:
        if not self.fast_dds:
            return self._user.get("CYCLONEDDS_URI", "") if self.cyclone else ""
        named = [self._user[name] for name in _FAST_DDS_FILES if self._user.get(name)]
        if self._user.get("SKIP_DEFAULT_XML_FILE") != "1":
            named += map(str, Path.cwd().glob("DEFAULT_FAST*_PROFILES.xml"))
        return named[0] if named else ""

    def _original(self, profile: str) -> str:
        """Users export a profile of ours to see closed nodes. Theirs is then the one it was made from."""
        path = Path(profile.removeprefix("file://"))
        if path.parent == self._folder and path.with_suffix(".from").is_file():
            return path.with_suffix(".from").read_text(encoding="utf-8")
        return profile

    def _keep(self, vendor: str, profile: str) -> Path:
        """Named by its content, so that launches share a file and never change each other's."""
        digest = hashlib.sha256((self.own_profile + profile).encode()).hexdigest()
        path = self._folder / f"{vendor}-{digest[:8]}.xml"
        with suppress(OSError):  # `replacing` says what is wrong
            self._folder.mkdir(parents=True, exist_ok=True)
        for file, text in ((path, profile), (path.with_suffix(".from"), self.own_profile)):
            with replacing(file) as draft:
                draft.write_text(text, encoding="utf-8")
        return path


def image_buffer() -> int:
    """The bytes of socket buffer that Linux allows, or 0 if a raw image would not fit, as is usual."""
    allowed = int(SOCKET_LIMIT.read_text()) if SOCKET_LIMIT.exists() else 0
    return min(allowed, IMAGE_BUFFER) if allowed >= 4 << 20 else 0  # Linux doubles it.


def addresses(peers: Iterable[str]) -> Iterator[str]:
    """Of those that can be found. DDS would not start at all because of one laptop that is off."""
    for peer in filter(None, peers):
        try:
            yield peer if ":" in peer else socket.gethostbyname(peer)  # Cyclone also takes ports and IPv6
        except (OSError, UnicodeError):
            log.warning("Cannot find the peer %r, so it has to call this host. Check its name.", peer)


def _default_rmw(environment: Mapping[str, str]) -> str:
    """ROS takes Fast DDS if it is installed, and otherwise what there is."""
    entries = installed("share/ament_index/resource_index/rmw_typesupport/*", environment)
    names = sorted(entry.name for entry in entries)
    return names[0] if names and "rmw_fastrtps_cpp" not in names else "rmw_fastrtps_cpp"
