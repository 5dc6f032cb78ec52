"""All that crosses the network, in the room's namespace."""

POSES, OBJECTS, CHAT = "room/poses", "room/objects", "room/chat"
TOPICS = {
    POSES: "sensor_msgs/msg/PointCloud2",
    OBJECTS: "sensor_msgs/msg/PointCloud2",
    CHAT: "std_msgs/msg/String",
}
MAX_BYTES = 6000
"""Of one message."""
