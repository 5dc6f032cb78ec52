"""Self-calibration: the cameras' places and focal lengths, up and the floor, from the people in view."""
