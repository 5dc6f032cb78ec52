"""Hands in one view over time: where they are looked for, and whose they are."""
