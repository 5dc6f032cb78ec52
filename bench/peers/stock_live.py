"""Stock MediaPipe Pose on MJPEG streams. Runs in `.venv-mediapipe`: RIG URL...

Like POSE it gives each camera a thread, and decodes only the newest picture. For each pose it prints the time
and when its newest picture came.
"""

import importlib
import runpy
import sys
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from http.client import parse_headers
from pathlib import Path
from threading import Event, Thread
from typing import Any
from urllib.request import ProxyHandler, build_opener

import cv2
import numpy as np

from bench.harness import TOOLS


class View:
    def __init__(self, url: str) -> None:
        self._tracker = importlib.import_module("mediapipe").solutions.pose.Pose()
        self._newest, self._fresh = (0.0, b""), Event()
        Thread(target=self._read, args=[url], daemon=True).start()

    def look(self) -> tuple[float, Any, Any]:
        """The next picture's arrival, the picture, and MediaPipe's result."""
        self._fresh.wait()
        self._fresh.clear()
        arrival, jpeg = self._newest
        rgb = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
        return arrival, rgb, self._tracker.process(rgb)

    def _read(self, url: str) -> None:
        with build_opener(ProxyHandler({})).open(url) as stream:
            for line in stream:
                if line.startswith(b"--"):
                    jpeg = stream.read(int(parse_headers(stream)["Content-Length"]))
                    self._newest = time.time(), jpeg
                    self._fresh.set()


def main() -> None:
    sys.path.append(str(TOOLS))
    locate = runpy.run_path(str(TOOLS / "stock.py"))["locate"]
    cameras = [table for table in tomllib.loads(Path(sys.argv[1]).read_text()).values() if "matrix" in table]
    views = [View(url) for url in sys.argv[2:]]
    with ThreadPoolExecutor(len(views)) as threads:
        while True:
            arrivals, pictures, results = zip(*threads.map(View.look, views), strict=True)
            if locate(results, pictures, cameras) is not None:
                print(time.time(), max(arrivals), flush=True)


if __name__ == "__main__":
    main()
