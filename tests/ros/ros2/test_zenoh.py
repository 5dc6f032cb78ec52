"""The loopback promise on Zenoh's own library, wherever `eclipse-zenoh` is installed."""

import os
import sys
import time
from importlib.util import find_spec

import pytest

from pose_bringup.graphs import SINGLE_CAMERA
from pose_ros.network.environment import Network
from pose_ros.network.zenoh import LOCAL_TOOLS, OVERRIDE
from tests.support.ros.hosts import Host

pytestmark = pytest.mark.skipif(not find_spec("zenoh"), reason="eclipse-zenoh is not installed")
ROUTER = [sys.executable, "-c", "import sys, pose_ros.network.zenoh_router as r; sys.exit(r.main())"]


def test_closed_nodes_reach_each_other_and_nobody_on_the_users_router(tmp_path, pytestconfig):
    session = [sys.executable, pytestconfig.rootpath / "tests/support/ros/zenoh_session.py"]
    program = tmp_path / "lib/rmw_zenoh_cpp/rmw_zenohd"
    program.parent.mkdir(parents=True)
    program.write_text(f"#!/bin/sh\nexec {session[0]} {session[1]}\n")
    program.chmod(0o755)
    shell = os.environ | {"RMW_IMPLEMENTATION": "rmw_zenoh_cpp", "AMENT_PREFIX_PATH": str(tmp_path)}
    wide = {OVERRIDE: 'listen/endpoints=["tcp/0.0.0.0:0"];scouting/multicast/enabled=true'}
    closed = SINGLE_CAMERA.graph({}, shell | wide).nodes[-1].environment
    with Host(tmp_path / "host", shell) as host, host.neighbour() as neighbour:
        camera, fusion = (host.start([*session, name], closed) for name in ("camera", "fusion"))
        first = host.start(ROUTER, closed)
        fusion.wait_for("<camera>")
        second = host.start(ROUTER, closed)
        try:
            host.start([*session, "tool"], {OVERRIDE: LOCAL_TOOLS}).wait_for("<camera>")
            assert not host.listeners()

            host.start(session)  # the user's own router, on every address
            host.start([*session, "opened"], Network(shell).exposed([]))
            stranger = neighbour.start([*session, "stranger"], Network(shell).exposed(["10.77.0.1"]))
            stranger.wait_for("<opened>", count=10)
            assert "<camera>" not in stranger.output and "<stranger>" not in camera.output

            heard, began = fusion.output.count("<camera>"), time.monotonic()
            assert first.interrupt() == 0 and time.monotonic() - began > 1
            assert fusion.output.count("<camera>") > heard + 2, "the router ended before the nodes could"
            fusion.wait_for("<camera>", count=fusion.output.count("<camera>") + 5)
        finally:
            for router in (first, second):
                if router.poll() is None:
                    router.interrupt()
