"""MediaPipe's networks: their files, and the meaning of their outputs."""
