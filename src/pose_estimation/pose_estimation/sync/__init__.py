"""Time synchronisation: clock offsets, delays and the grouping of views."""
