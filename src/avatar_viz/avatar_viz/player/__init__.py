"""The player of recorded takes: its transport, the bar that shows it, and its window."""
