"""Rotations, vectors, easing curves and image crops."""
