"""Plays pickled cases to the real fusion node on simulated time, and pickles what it publishes.

It runs in ROS's Python. It stands in for DDS and the executor, so each event is over before the next begins.
"""

import pickle
import sys
from concurrent.futures import wait
from pathlib import Path

import rclpy
from rclpy.time import Time

from pose_estimation.nodes.fusion import FusionNode
from pose_ros.codecs.landmarks import encode_landmarks
from pose_ros.codecs.messages import header
from pose_ros.codecs.poses import decode_poses
from pose_ros.nodes.types import TYPES


def play(cameras, rig, events):
    values = {"use_sim_time": "true", "cameras": ",".join(cameras), **({"rig": rig} if rig else {})}
    rclpy.init(args=["--ros-args", *(word for name in values for word in ("-p", f"{name}:={values[name]}"))])
    fusion, published = FusionNode(), []
    callbacks = {each.topic_name: each.callback for each in fusion.subscriptions}
    (body,) = (each for each in fusion.publishers if each.topic_name == "/pose/body")
    body.get_subscription_count = lambda: 1
    body.publish = lambda message: published[-1].append(decode_poses(message))
    for now, view in events:
        published.append([])
        fusion.get_clock().set_ros_time_override(Time(nanoseconds=round(now * 1e9)))
        if view:
            message = encode_landmarks(TYPES, view, header(TYPES, view.stamp, "lens"))
            callbacks[f"/{view.camera}/landmarks"](message, {"received_timestamp": 0, "source_timestamp": 0})
        if solving := fusion._from_people._job:
            wait([solving])
        for timer in fusion.timers:
            if timer.clock is fusion.get_clock() and timer.is_ready():
                timer.callback()
    fusion.destroy_node()
    rclpy.shutdown()
    return published


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_bytes(
        pickle.dumps({name: play(*case) for name, case in pickle.loads(path.read_bytes()).items()})
    )
