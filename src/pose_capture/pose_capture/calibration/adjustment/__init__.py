"""Bundle adjustment: its first guess, its priors, and the quality of its result."""
