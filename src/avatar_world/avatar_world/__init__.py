"""A world to play in with the body: physics, controls, a companion, a fitness game and a shared room."""
