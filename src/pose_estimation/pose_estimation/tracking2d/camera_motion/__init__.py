"""What the background shows of a lone camera: its cuts, its rotation and its focal length."""
