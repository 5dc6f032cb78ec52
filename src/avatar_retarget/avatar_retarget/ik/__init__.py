"""Inverse kinematics that puts a person's pose on an avatar, with its contacts."""
