"""A face in 3D: how it turns the head, and what it expresses."""
