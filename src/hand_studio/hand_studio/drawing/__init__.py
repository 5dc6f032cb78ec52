"""Images of the hand, drawn off screen."""
