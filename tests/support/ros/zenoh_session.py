"""A Zenoh session that is configured as rmw_zenoh configures its own. With no argument, a router.

Otherwise it publishes on that key, and prints each key that it hears.
"""

import json
import os
import sys
import time

import zenoh

is_router = len(sys.argv) == 1
DEFAULTS = {
    "mode": "router" if is_router else "peer",
    "connect": {"endpoints": [] if is_router else ["tcp/localhost:7447"]},
    "listen": {"endpoints": ["tcp/[::]:7447" if is_router else "tcp/localhost:0"]},
    "scouting": {"multicast": {"enabled": False}, "gossip": {"enabled": True}},
}
config = zenoh.Config.from_json5(json.dumps(DEFAULTS))
for rule in filter(None, os.environ.get("ZENOH_CONFIG_OVERRIDE", "").split(";")):
    config.insert_json5(*rule.split("=", 1))
session = zenoh.open(config)
if not is_router:
    session.declare_subscriber("*", lambda sample: print(f"<{sample.key_expr}>", flush=True))
while not time.sleep(0.2):
    for key in sys.argv[1:]:
        session.put(key, "")
