"""Runs the closed nodes' Zenoh router, and keeps it a little past Ctrl-C to carry a robot's last stop."""

import os
import signal
import subprocess
import sys
import time

from pose_ros.network import zenoh
from pose_ros.settings import BAD_INPUT
from pose_ros.workspace import installed

_STOPS = signal.SIGHUP, signal.SIGINT, signal.SIGTERM
LINGER = 2.0
"""Seconds. The nodes notice Ctrl-C within 0.2 s, and a robot node repeats its stop for as long again."""


def main() -> int:
    if not (programs := installed("lib/rmw_zenoh_cpp/rmw_zenohd")):
        print("There is no rmw_zenohd. Install rmw_zenoh_cpp, or unset RMW_IMPLEMENTATION.", file=sys.stderr)
        return BAD_INPUT
    variables = zenoh.router(zenoh.own_override(os.environ))
    router = subprocess.Popen(programs[:1], env=os.environ | variables, start_new_session=True)

    def stop(*_: object) -> None:
        for number in _STOPS:
            signal.signal(number, signal.SIG_IGN)
        time.sleep(LINGER)
        router.terminate()

    for number in _STOPS:
        signal.signal(number, stop)
    return int(router.wait() > 0)
