"""The fitness game: courses of exercises, counted, judged and scored, and played with no keyboard."""
