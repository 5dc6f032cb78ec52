"""From goals to safe commands: limits, clearance, watchdogs and the dead-man switch."""
