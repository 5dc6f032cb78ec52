"""Parts of the virtual cameras and of their performer."""
