"""Somebody else's camera driver: best effort, raw, at 30 Hz, with whatever DDS does by default.

Its arguments are the height, and `compressed` to offer that topic too.
"""

import sys
import time

import numpy as np
import rclpy
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image

from pose_core.frame import RgbPicture
from pose_ros.codecs.images import encode_compressed, encode_image
from pose_ros.codecs.messages import header
from pose_ros.nodes.types import TYPES

rclpy.init()
node, height = rclpy.create_node("driver"), int(sys.argv[1])
picture, stamped = RgbPicture(np.zeros((height, height * 16 // 9, 3), np.uint8)), header(TYPES, 0, "lens")
topics = [
    (Image, "head/image_raw", encode_image),
    (CompressedImage, "head/image_raw/compressed", encode_compressed),
]
outputs = [
    (node.create_publisher(kind, topic, qos_profile_sensor_data), encode(TYPES, picture, stamped))
    for kind, topic, encode in topics[: len(sys.argv) - 1]
]
while not time.sleep(-time.time() % (1 / 30)):
    for publisher, message in outputs:
        message.header = header(TYPES, time.time(), "lens")
        if publisher.get_subscription_count():
            publisher.publish(message)
