"""AprilTags and boards: printing them, and finding them in images."""
