"""world.launch.py as docs/room.md uses it, wherever `ros2` is on the path."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest

from avatar_world.room.clouds import decode_guests
from avatar_world.room.invitation import encode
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
SILENT = {"microphone": "none", "speakers": "none"}
IDLE = {"source": "external", "camera": "none", "viewer": "false", "draw_rate": 2} | SILENT


@pytest.mark.parametrize("rmw", RMWS)
def test_two_launches_on_one_host_meet_and_another_room_stays_apart(host, videos, rmw):
    host.environment["RMW_IMPLEMENTATION"] = rmw
    light = {"max_rate": 3, "timeout": 30, "resolution": 180, "draw_rate": 1, "transport": "compressed"}
    ada = launch(host, "world", room="team-7", name="Ada", source=videos[0], **light, **SILENT)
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
    cy.wait_for("Wrong secret?")
    end_cleanly(ada)
    until(lambda: chat[-1].data == "* Ada left", lambda: chat)
    assert cy.output.count("In the room") == 1 and "Cy" not in bo.output
    end_cleanly(bo), end_cleanly(cy)


def test_the_room_node_does_not_run_on_the_network(host):
    node = host.start(["ros2", "run", "avatar_world", "room", "--ros-args", "-p", "room:=den"])
    assert node.wait(120) and "Start it with world.launch.py" in node.output


class Terminal:
    """A launch as a user starts it, with a controlling terminal."""

    def __init__(self, host, **arguments):
        self._ours, theirs = pty.openpty()
        given = [f"{key}:={value}" for key, value in ({"room": "den"} | IDLE | arguments).items()]
        attach = 'exec "$@" <"$0" >"$0" 2>&1'  # a session's leader gets the first terminal that it opens
        command = [
            "bash",
            "-c",
            attach,
            os.ttyname(theirs),
            "ros2",
            "launch",
            "pose_bringup",
            "world.launch.py",
        ]
        self.process, self.screen = host.start([*command, *given]), ""
        os.set_blocking(self._ours, False)

    def wait_for(self, pattern):
        def look():
            with suppress(BlockingIOError):
                self.screen += os.read(self._ours, 1 << 16).decode()
            return re.search(pattern, self.screen)

        return until(look, lambda: self.screen)[0]

    def paste(self, line):
        self.wait_for("Paste the invitation")
        os.write(self._ours, f"{line}\n".encode())


def test_the_invitation_goes_from_terminal_to_terminal_and_into_nothing_else(host):
    ada = Terminal(host, name="Ada", record="take")
    invitation = ada.wait_for(r"pose:den:\S{39}")
    with host.neighbour() as other:
        bo = Terminal(other, name="Bo", invitation="ask")
        bo.paste(encode("den", bytes(16)))
        bo.wait_for("Wrong secret")
        bo.process.interrupt()
        bo = Terminal(other, name="Bo", invitation="ask")
        bo.paste(invitation)
        bo.wait_for("In the room: (Ada, Bo|Bo, Ada)")

        code = invitation[-39:]
        for terminal in (ada, bo):  # each node is in its launch's session
            listed = ["ps", "-s", str(terminal.process.pid), "eww"]
            processes = subprocess.check_output(listed, text=True)
            assert "avatar_world/room" in processes and code not in processes
            assert terminal.process.interrupt() == 0
    holders = {
        file for file in host.folder.rglob("*") if file.is_file() and code.encode() in file.read_bytes()
    }
    assert holders == {folder / "pose/rooms/den.txt" for folder in (host.folder, other.folder)}
    assert code not in bo.screen and any(host.folder.rglob("launch.log")) and any(host.folder.rglob("*.mcap"))
