"""Plays pickled cases to the real fusion node on simulated time, and pickles what it publishes.

It runs in ROS's Python. The node shares its process, so each event is over before the next begins.
"""

import pickle
import sys
from pathlib import Path

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.time import Time
from sensor_msgs.msg import MultiDOFJointState, PointCloud2

from pose_estimation.nodes.fusion import FusionNode
from pose_ros.codecs.landmarks import encode_landmarks
from pose_ros.codecs.messages import header
from pose_ros.codecs.poses import decode_poses
from pose_ros.nodes.types import TYPES

SPINS = 8
"""More than the callbacks that one event causes."""


def play(cameras, rig, events):
    values = {"use_sim_time": "true", "cameras": ",".join(cameras), **({"rig": rig} if rig else {})}
    rclpy.init(args=["--ros-args", *(word for name in values for word in ("-p", f"{name}:={values[name]}"))])
    fusion, probe, executor = FusionNode(), rclpy.create_node("probe"), SingleThreadedExecutor()
    executor.add_node(fusion)
    executor.add_node(probe)
    published = []
    probe.create_subscription(
        MultiDOFJointState, "pose/body", lambda m: published[-1].append(decode_poses(m)), 9
    )
    publishers = {camera: probe.create_publisher(PointCloud2, f"{camera}/landmarks", 9) for camera in cameras}
    while not all(publisher.get_subscription_count() for publisher in [*publishers.values(), fusion._body]):
        executor.spin_once(timeout_sec=0.05)
    for now, view in events:
        published.append([])
        fusion.get_clock().set_ros_time_override(Time(nanoseconds=round(now * 1e9)))
        if view:
            publishers[view.camera].publish(encode_landmarks(TYPES, view, header(TYPES, view.stamp, "lens")))
        for _ in range(SPINS):
            executor.spin_once(timeout_sec=0.002)
    fusion.destroy_node()
    probe.destroy_node()
    rclpy.shutdown()
    return published


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_bytes(
        pickle.dumps({name: play(*case) for name, case in pickle.loads(path.read_bytes()).items()})
    )
