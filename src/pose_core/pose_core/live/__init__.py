"""What live stages share: the newest input, and the choice of one person for an output."""
