"""People in one view over time: search, optical flow, appearance and the camera's own motion."""
