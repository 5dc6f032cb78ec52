"""Kinematic trees: their joints, forward kinematics and Jacobians."""
