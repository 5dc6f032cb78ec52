"""The second character in the world: it looks, waves, meets a high five and leads exercises."""
