"""Shows a tracked face on an avatar: its expressions, and where its eyes look."""
