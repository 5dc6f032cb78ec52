"""The camera model, and cameras as rig files describe them."""
