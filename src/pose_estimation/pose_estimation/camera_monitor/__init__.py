"""Finds late, mirrored and moved cameras from how well their rays meet."""
