"""People in one view over time: search, optical flow and appearance."""
