"""world.launch.py as docs/room.md uses it, wherever `ros2` is on the path."""

import re

import pytest

from avatar_world.room.clouds import decode_guests
from tests.support.ros.docs import check_documented
from tests.support.ros.graph import CLOUD, TEXT
from tests.support.ros.hosts import until
from tests.support.ros.workspace import (
    NEEDS_ROS2,
    RMWS,
    end_cleanly,
    launch,
    probe_beside,
)

pytestmark = NEEDS_ROS2
IDLE = {"source": "external", "camera": "none", "viewer": "false", "draw_rate": 2}


@pytest.mark.parametrize("rmw", RMWS)
def test_two_launches_on_one_host_meet_and_another_room_stays_apart(host, videos, rmw):
    host.environment["RMW_IMPLEMENTATION"] = rmw
    light = {"max_rate": 3, "timeout": 30, "resolution": 180, "draw_rate": 1, "transport": "compressed"}
    ada = launch(host, "world", room="team-7", name="Ada", source=videos[0], **light)
    probe = probe_beside(host, ada)
    ada.wait_for("In the room")
    bo = launch(host, "world", room="Team 7", name="42", namespace="bo", **IDLE)
    cy = launch(host, "world", room="other", name="Cy", namespace="cy", **IDLE)
    guests, chat = probe.listen(CLOUD, "/bo/room/poses"), probe.listen(TEXT, "/bo/room/chat")
    until(lambda: guests and [g.name for g in decode_guests(guests[-1])] == ["Ada"], lambda: bo.output)

    say = ["ros2", "topic", "pub", "--once", "/room/say", TEXT, "data: Hello"]
    host.run(say, re.findall(r"export (\w+)=(\S+)", ada.output))
    until(lambda: "Ada: Hello" in [line.data for line in chat], lambda: chat)
    check_documented(probe, "/world", [videos[0].stem])
    cy.wait_for("In the room: Cy.")
    end_cleanly(ada)
    until(lambda: chat[-1].data == "* Ada left", lambda: chat)
    assert cy.output.count("In the room") == 1 and "Cy" not in bo.output
    end_cleanly(bo), end_cleanly(cy)
