"""Reading recorded clips: which of their frames are searched, and their pictures for the outputs."""
