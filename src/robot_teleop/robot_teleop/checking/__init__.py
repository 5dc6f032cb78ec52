"""Tries a map on its URDF with a made-up operator, and finds what would keep the robot from moving."""
