"""Several hosts on a bad network. It is a program, since not every kernel has netem."""

import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from tests.support.ros.hosts import Host


def address(number):
    return f"10.77.0.{number + 1}"


class Switch(ExitStack):
    """It runs on `hub`. Each frame takes `delay` seconds, or is lost."""

    def __init__(self, hub, count, delay=0.05, loss=0.05, multicast=True):
        super().__init__()
        self.hosts, self._cut, self._multicast = [], [], multicast
        for number in range(count):
            self.hosts.append(self.enter_context(Host(hub.folder / f"host{number}", hub.environment, hub)))
            hub.connect(self.hosts[-1], f"cable{number}", address(number))
        program = Path(__file__).with_name("switch_process.py")
        command = [sys.executable, "-P", program, json.dumps([delay, loss, count])]
        self._process = hub.start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.sent()

    def cut(self, *numbers):
        """Those hosts, and no others."""
        self._cut = numbers
        self.sent()

    def pass_multicast(self):
        self._multicast = True
        self.sent()

    def sent(self):
        """The bytes of all the frames that each host has sent."""
        print(json.dumps([self._cut, self._multicast]), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())
