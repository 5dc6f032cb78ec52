"""Clips as live cameras: 720p JPEGs at 30 Hz, as a webcam gives them, served on loopback."""

import itertools
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import cv2

from bench.harness import cached
from bench.inputs.clips import name_of, to_and_fro
from pose_capture.nodes.in_step import thinned
from pose_capture.settings import SourceSettings
from pose_capture.sources import open_source

RATE = 30


def _jpegs(video: Path) -> list[bytes]:
    jpegs = []
    for frame in thinned(open_source(str(video), SourceSettings()).frames(), RATE):
        scale = 720 / min(frame.picture.size)
        small = cv2.resize(frame.picture.rgb(), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        jpegs.append(cv2.imencode(".jpg", small[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes())
    return jpegs


@contextmanager
def webcams(videos: Sequence[Path]) -> Iterator[list[str]]:
    """Their URLs. They play as much as the shortest has, forwards and backwards, and stay in step."""
    jpegs = [cached(f"jpegs-{name_of(video)}", partial(_jpegs, video)) for video in videos]
    count = min(map(len, jpegs))
    clips = {f"/{video.stem}": to_and_fro(each[:count]) for video, each in zip(videos, jpegs, strict=True)}

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response_only(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=next")
            self.end_headers()
            with suppress(ConnectionError):
                for number in itertools.count(int(time.time() * RATE) + 1):
                    time.sleep(max(0, number / RATE - time.time()))
                    jpeg = clips[self.path][number % len(clips[self.path])]
                    head = b"--next\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
                    self.wfile.write(head + jpeg + b"\r\n")

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield [f"http://127.0.0.1:{server.server_port}{path}" for path in clips]
        server.shutdown()
