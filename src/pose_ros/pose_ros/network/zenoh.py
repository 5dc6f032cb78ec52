"""Zenoh's configuration, as changes to the user's own that rmw_zenoh reads from one variable.

The usual router listens on every address and passes on all that it hears. So closed nodes are clients of a
router of their own on loopback. A client listens nowhere, and calls nobody else that it may hear of.
"""

import json
from collections.abc import Mapping, Sequence

from pose_ros.network import LOOPBACK
from pose_ros.workspace import installed

OVERRIDE = "ZENOH_CONFIG_OVERRIDE"
USUAL_PORT, CLOSED_PORT = 7447, 7457


def _rules(values: Mapping[str, object]) -> str:
    return ";".join(f"{key}={json.dumps(value, separators=(',', ':'))}" for key, value in values.items())


_ENDPOINTS = [f"tcp/{LOOPBACK}:{CLOSED_PORT}"]
_RETRY = {"period_init_ms": 100, "period_max_ms": 500, "period_increase_factor": 2}
_PATIENT = {"connect/timeout_ms": -1, "connect/exit_on_failure": False, "connect/retry": _RETRY}
_NO_SCOUTING = {"scouting/multicast/enabled": False, "scouting/gossip/enabled": False}

LOCAL_TOOLS = _rules({"mode": "client", "connect/endpoints": _ENDPOINTS})
"""With this, any other program on this host sees the closed nodes."""
_CLOSED = f"{LOCAL_TOOLS};{_rules({'listen/endpoints': [], **_NO_SCOUTING, **_PATIENT})}"
_ROUTER = _rules(
    {
        "mode": "router",
        "connect/endpoints": [],
        "listen/endpoints": _ENDPOINTS,
        # A second launch shares the first one's router, and its own takes over when that ends.
        "listen/timeout_ms": -1,
        "listen/exit_on_failure": False,
        "listen/retry": _RETRY,
        **_NO_SCOUTING,
    }
)


def reads_override(environment: Mapping[str, str]) -> bool:
    """Its first releases do not, and would leave every node on the usual router."""
    libraries = installed("lib/librmw_zenoh_cpp.so", environment)[:1]
    return all(OVERRIDE.encode() in library.read_bytes() for library in libraries)


def own_override(environment: Mapping[str, str]) -> str:
    """What the user has set, without what launch has added or has told them to export."""
    return environment.get(OVERRIDE, "").removesuffix(_CLOSED).removesuffix(LOCAL_TOOLS).rstrip(";")


def closed(own: str) -> dict[str, str]:
    return _after(own, _CLOSED)


def router(own: str) -> dict[str, str]:
    return _after(own, _ROUTER)


def exposed(own: str, peers: Sequence[str]) -> dict[str, str]:
    """It joins the user's own Zenoh network, or else the router of the first peer that answers."""
    endpoints = [f"tcp/{peer}" if ":" in peer else f"tcp/{peer}:{USUAL_PORT}" for peer in peers]
    return _after(own, _rules({"mode": "client", "connect/endpoints": endpoints, **_PATIENT}) * bool(peers))


def _after(own: str, ours: str) -> dict[str, str]:
    """Of two values for one key, the later holds."""
    return {OVERRIDE: ";".join(filter(None, (own, ours)))}
