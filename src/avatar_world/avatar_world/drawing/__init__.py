"""The picture of the world."""
