"""The hand as a part of the fit: its model, its rays, its Kalman filter and its place on an arm."""
