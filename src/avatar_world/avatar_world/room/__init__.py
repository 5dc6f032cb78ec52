"""A room that several machines share: its protocol, as a stage with no ROS and no clock (docs/room.md)."""
