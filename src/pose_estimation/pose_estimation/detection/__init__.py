"""The networks: a region of an image goes in, and keypoints come out."""
