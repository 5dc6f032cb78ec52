"""Hosts for ROS tests: each a network of its own, with its own shared memory, so that DDS reaches nobody."""

import os
import re
import signal
import subprocess
import time
from functools import partial

import pytest

from tests.support.ros.fork_server import Fork, ForkServer

AS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
_SET_UP = "ip link set lo up && mount -t tmpfs tmpfs /dev/shm && echo ready && exec cat"
_ADDRESS = "ip address add {}/24 dev cable && ip link set cable up && ip route add default dev cable"
_ENDS_WITH_US = ("setpriv", "--pdeathsig", "INT")  # even if the tests are killed
_DDS_VARIABLES = ("ROS_DISCOVERY_SERVER", "ROS_STATIC_PEERS", "ROS_LOCALHOST_ONLY", "CYCLONEDDS_URI")


def until(condition, what, seconds=180):
    """The condition's value, once it is true. The limit only ends a test that has hung."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.1)
    return value


class _Logged:
    @property
    def output(self):
        return self._log.read_text()

    def check_running(self):
        assert self.poll() is None, self.output

    def wait_for(self, text, count=1):
        until(lambda: self.poll() is not None or self.output.count(text) >= count, lambda: self.output)
        assert self.output.count(text) >= count, self.output

    def interrupt(self):
        """Ctrl-C, which a terminal sends to the whole group. Returns the exit status."""
        os.killpg(self.pid, signal.SIGINT)
        return self.wait(120)


class Process(_Logged, subprocess.Popen):
    def __init__(self, command, log, **options):
        self._log = log
        with log.open("w") as file:
            options = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file} | options
            super().__init__(command, start_new_session=True, **options)


class ForkedProcess(_Logged, Fork):
    def __init__(self, start, log, piped):
        self._log = log
        with log.open("w") as file:
            super().__init__(start, file, piped)


class Host:
    def __init__(self, folder, environment, beside=None):
        folder.mkdir(exist_ok=True)
        self.folder, self._processes = folder, []
        self.environment = {
            name: value
            for name, value in environment.items()
            if name not in (*_DDS_VARIABLES, "DISPLAY", "WAYLAND_DISPLAY") and "DEFAULT_PROFILES" not in name
        }
        # SUBNET is what sourcing ROS sets, so the nodes' privacy is the launch's doing and not the test's.
        self.environment |= {"ROS_HOME": str(folder), "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}
        enter = beside._enter if beside else []
        unshare = ["unshare", "--net", "--mount", *([] if AS_ROOT or beside else ["--map-root-user"])]
        try:
            self._holder = subprocess.Popen(
                [*enter, *unshare, "sh", "-c", _SET_UP], stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
        except FileNotFoundError:
            pytest.skip("ROS tests need Linux's unshare")
        if not self._holder.stdout.readline():
            pytest.skip("ROS tests need the right to make a network namespace")
        user = [] if AS_ROOT else ["--user", "--preserve-credentials"]
        self._enter = ["nsenter", f"--target={self._holder.pid}", *user, "--net", "--mount"]

    def start(self, command, environment=None, **options):
        log = self.folder / f"process{len(self._processes)}.log"
        command, environment = list(map(str, command)), self.environment | dict(environment or {})
        if (server := ForkServer.running) and server.serves(command, environment):
            fork = partial(server.fork, command, environment, self.folder, self._holder.pid)
            self._processes.append(ForkedProcess(fork, log, piped="stdin" in options))
        else:
            inside = [*self._enter, *_ENDS_WITH_US, "env", f"--chdir={self.folder}", "--default-signal"]
            self._processes.append(Process([*inside, *command], log, env=environment, **options))
        return self._processes[-1]

    def run(self, command, environment=None):
        process = self.start(command, environment)
        assert process.wait(600) == 0, process.output
        return process.output

    def listeners(self):
        """The ids of the processes with a socket that hears more than loopback."""
        sockets = self.run(["ss", "--udp", "--tcp", "--all", "--numeric", "--processes", "--no-header"])
        outward = [s for s in sockets.splitlines() if not re.match(r"(127\.0\.0\.1|.*%lo):", s.split()[4])]
        return {int(re.search(r"pid=(\d+)", line)[1]) for line in outward}

    def neighbour(self):
        """A second host, 10.77.0.2, on a cable to this one, 10.77.0.1."""
        other = Host(self.folder / "neighbour", self.environment, beside=self)
        self.connect(other, "cable", "10.77.0.2")
        self.run(["sh", "-c", _ADDRESS.format("10.77.0.1")])
        return other

    def connect(self, other, name, address):
        """A cable of that name here, to another host, which gets that address."""
        cable = f"ip link add {name} type veth peer name cable netns {other._holder.pid}"
        self.run(["sh", "-c", f"{cable} && ip link set {name} up"])
        other.run(["sh", "-c", _ADDRESS.format(address)])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        self._holder.communicate()
