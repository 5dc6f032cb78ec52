"""The image of the world."""
