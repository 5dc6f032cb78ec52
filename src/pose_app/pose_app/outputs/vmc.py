"""The avatar, driven by the tracked people, on a VMC receiver."""

import time

from avatar_retarget.retargeter import Retargeter
from avatar_retarget.settings import VmcSettings
from avatar_retarget.vmc import VmcSender
from pose_app.options import Options
from pose_app.outputs.chosen_avatar import chosen_avatar
from pose_app.outputs.output import Output
from pose_core.pose import Poses

CATCH_UP = 0.1
"""Seconds of delay that are made up. After a longer one the motion goes on late, rather than race."""


class Vmc(Output):
    def __init__(self, options: Options, paced: bool) -> None:
        """If `paced`, poses go out no faster than they happened: a receiver shows each as it comes."""
        avatar = chosen_avatar(options)
        self._retarget = Retargeter(avatar.rest, avatar.geometry)
        self._sender, self._paced = VmcSender(options.of(VmcSettings), avatar), paced
        self._last: tuple[float, float] | None = None

    def write(self, bodies: Poses) -> None:
        avatars = self._retarget(bodies)
        if self._paced:
            now = time.monotonic()
            stamp, sent = self._last or (bodies.stamp, now)
            due = max(sent + bodies.stamp - stamp, now - CATCH_UP)
            self._last = bodies.stamp, due
            time.sleep(max(due - now, 0))
        self._sender.send(avatars)

    def close(self) -> None:
        self._sender.close()
