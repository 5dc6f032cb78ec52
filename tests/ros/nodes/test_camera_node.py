import cv2
import pytest

from tests.support.clips import numbered
from tests.support.ros.graph import COMPRESSED, nanoseconds, stop_cleanly
from tests.support.ros.hosts import until
from tests.support.ros.probe import TYPES, Probe

CLOCK = "rosgraph_msgs/msg/Clock"
FAKE_WEBCAM = """
import sys, time, numpy, pose_capture.nodes as nodes
from pose_capture.sources import webcam
from pose_core import clock, frame

def pictures(_):
    while True:
        time.sleep(0.05)
        yield clock.now(), frame.RgbPicture(numpy.zeros((16, 16, 3), "uint8"))

webcam.Webcam.pictures = pictures
sys.exit(nodes.run_camera())
"""


@pytest.mark.parametrize("live", [False, True])
def test_under_use_sim_time_frames_follow_the_simulated_clock(ros, tmp_path, live):
    for number in range(4):
        cv2.imwrite(str(tmp_path / f"{number}.png"), numbered(number))
    arguments = ["-p", "use_sim_time:=true", "-p", "transport:=compressed", "-p", "fps:=2.0"]
    if live:
        camera = ros.host.start([ros.python, "-c", FAKE_WEBCAM, "--ros-args", *arguments])
    else:
        camera = ros.run_node("pose_capture", "camera", [*arguments, "-p", f"source:={tmp_path}"])
    probe = Probe(ros.host, ros.python)
    headers = probe.listen_to_headers(COMPRESSED, "/image_raw/compressed")
    publish, sent = probe.offer(CLOCK, "/clock", listeners=0), []

    def heard_after(first):
        """Moves simulated time on by a second, and tells the stamps so far from `first` on."""
        sent.append(sent[-1] + 1 if sent and 0 <= sent[-1] - first < 10**5 else first)
        publish(TYPES[CLOCK](TYPES["builtin_interfaces/msg/Time"](sent[-1], 0)))
        return [
            stamp for header in list(headers) if first <= (stamp := nanoseconds(header) / 1e9) <= sent[-1]
        ]

    until(lambda: len(heard_after(10**6)) > 2, lambda: camera.output)
    until(lambda: len(heard_after(5)) > 2, "frames after the simulation is reset")
    stop_cleanly({"camera": camera})
    stamps = [nanoseconds(header) / 1e9 for header in headers]
    assert len(set(stamps)) == len(stamps)
    assert all(2 * stamp == round(2 * stamp) and 5 <= stamp <= max(sent) for stamp in stamps)
