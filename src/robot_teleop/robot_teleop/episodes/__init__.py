"""Recorded demonstrations: their folders, the recorder's stage, and their tables for learning."""
