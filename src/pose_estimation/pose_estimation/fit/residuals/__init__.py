"""The terms of the fit. `frame` gathers those of one frame."""
