"""Feeds the hand studio with a hand that is tracked live."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from pose_app.runs.live import live
from pose_core.hand_pose import HandPose
from pose_core.live.newest import Newest
from pose_core.pose import Poses


class HandFeed:
    def __init__(self, source: str) -> None:
        self._source = source
        self._newest: Newest[Poses] = Newest()

    def __call__(self, pose: HandPose) -> HandPose | None:
        """`pose` with the angles of a seen hand, of its own side if there is one."""
        if self._job.done():
            self._job.result()  # tells why the tracking has failed, if it has
        poses = self._newest.take(0)
        seen = [hand for hand in poses.hands if hand.seen] if poses else []
        return pose.with_values(max(seen, key=lambda hand: hand.side == pose.side).angles) if seen else None

    @contextmanager
    def tracking(self) -> Iterator[None]:
        """The block starts once the source has given a picture."""
        stop = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            self._job = pool.submit(
                live, self._source, window=False, hands=True, on_poses=self._newest.put, stop=stop
            )
            self._job.add_done_callback(lambda _: self._newest.close())
            try:
                if self._newest.take(None) is None:
                    self._job.result()
                yield
            finally:
                stop.set()
