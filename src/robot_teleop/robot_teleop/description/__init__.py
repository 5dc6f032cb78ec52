"""What a robot is: its URDF, its collision shapes, and the map from a person to its links."""
