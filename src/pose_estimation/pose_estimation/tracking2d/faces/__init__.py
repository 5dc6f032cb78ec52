"""Faces in one view over time: where they are looked for, and whether something hides them."""
