"""The body as controller: movements are measured, counted, and bound to axes and buttons."""
