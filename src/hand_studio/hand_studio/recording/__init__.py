"""The recorder: images of a moving hand, each with its ground truth. It needs no Qt and no display."""
