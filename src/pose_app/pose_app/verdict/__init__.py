"""How far a take can be trusted, judged from its poses alone, so that a bag gives the same verdict."""
