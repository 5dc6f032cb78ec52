"""Bags, read and written with no ROS (docs/avatars-and-files.md)."""
