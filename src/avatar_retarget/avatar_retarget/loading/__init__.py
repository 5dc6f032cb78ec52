"""Reads glTF and VRM files, and finds the humanoid in them."""
