"""Live cameras, and files that play as if they were, each read on its own thread."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from pose_capture.sources import Source, paced
from pose_core import clock
from pose_core.errors import PoseError
from pose_core.frame import Frame

log = logging.getLogger(__name__)


@contextmanager
def running(sources: Sequence[Source], on_frame: Callable[[Frame], object]) -> Iterator[threading.Event]:
    """Within the block, each source's thread calls `on_frame`. The event is set once all have ended.

    A source that fails is reported and the others go on. If all of them fail, the block's end raises.
    """
    ended, stop, turn = threading.Event(), threading.Event(), threading.Lock()
    left, failures = list(sources), []
    start = clock.now()

    def read(source: Source) -> None:
        try:
            for frame in source.frames() if source.live else paced(source.frames(), start):
                if stop.is_set():
                    break
                on_frame(frame)
        except PoseError as error:
            with turn:
                failures.append(error)
                if len(failures) == len(sources):
                    raise
            log.warning("%s The other cameras go on.", error)
        finally:
            left.remove(source)
            if not left:
                ended.set()

    with ThreadPoolExecutor(len(sources)) as pool:
        readers = [pool.submit(read, source) for source in sources]
        try:
            yield ended
        finally:
            stop.set()
            for source in sources:
                if source.live:  # it may be waiting for a camera that has gone
                    source.close()
    for reader in readers:
        reader.result()
