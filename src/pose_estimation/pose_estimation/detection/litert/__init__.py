"""Editing, quantising and running TFLite graphs on LiteRT."""
