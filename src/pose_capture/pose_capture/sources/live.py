"""What webcams and streams share: a thread that keeps the newest frame, and reconnects."""

import logging
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import closing

from pose_core.errors import PoseError
from pose_core.frame import Frame, Picture
from pose_core.live.newest import Newest

log = logging.getLogger(__name__)

StampedPicture = tuple[float, Picture]
"""A capture time on `pose_core.clock`, and the image."""

STALL = 4
"""Seconds of silence after which a camera counts as gone."""
RETRY = 0.5
"""Seconds between attempts to reconnect."""
_MAX_UNREADABLE = 30  # images in a row


class LiveSource:
    live = True
    duration: float | None = None

    def __init__(self, name: str, connect: Callable[[], Generator[StampedPicture, None, None]]) -> None:
        """`connect()` gives images until it raises PoseError. Before the very first one, that is final."""
        self.name = name
        self._connect = connect
        self._newest = Newest[Frame]()
        self._closed = threading.Event()
        self._started = Future[None]()
        self._crash: Exception | None = None
        self._lost = False
        self._thread = threading.Thread(target=self._run, name=f"camera {name}", daemon=True)
        self._thread.start()
        try:
            self._started.result()
        except BaseException:
            self.close()
            raise

    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        yield from self._newest
        if self._crash:
            raise self._crash

    def close(self) -> None:
        self._closed.set()
        self._newest.close()
        self._thread.join(1.0)  # a stalled read cannot be interrupted, and ends by its own timeout

    def _run(self) -> None:
        try:
            self._reconnect_until_closed()
        except Exception as error:
            self._crash = error
            if not self._started.done():
                self._started.set_exception(error)
        finally:
            self._newest.close()

    def _reconnect_until_closed(self) -> None:
        while not self._closed.is_set():
            try:
                self._receive()
            except PoseError as error:
                if not self._started.done():
                    raise
                if not self._lost and not self._closed.is_set():
                    log.warning("Lost %s; reconnecting. %s", self.name, error)
                self._lost = True
            self._closed.wait(RETRY)

    def _receive(self) -> None:
        unreadable = 0
        with closing(self._connect()) as pictures:
            for stamp, picture in pictures:
                if self._closed.is_set():
                    return
                try:
                    _ = picture.size
                except PoseError:  # many cameras send a broken JPEG now and then
                    unreadable += 1
                    if unreadable > _MAX_UNREADABLE:
                        raise
                    continue
                if self._lost:
                    log.info("%s is back.", self.name)
                self._lost, unreadable = False, 0
                self._newest.put(Frame(self.name, stamp, picture))
                if not self._started.done():
                    self._started.set_result(None)
