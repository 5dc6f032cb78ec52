"""What a robot may do: limits, the watchdog, the dead-man switch and the check of its feedback."""
