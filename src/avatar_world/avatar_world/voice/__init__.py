"""Speech in a room: from the microphone to Opus frames, and from those to the speakers and the mouths."""
