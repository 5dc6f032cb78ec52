"""The robot node's outputs: one class for each kind of controller."""
