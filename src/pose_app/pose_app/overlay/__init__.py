"""The overlay: a video of the cameras' own pictures, with the fitted skeletons projected onto them."""
