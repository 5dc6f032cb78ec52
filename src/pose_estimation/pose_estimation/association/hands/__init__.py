"""Which views show one hand, and which of the two hands that is."""
