"""Reading the files that users write, and writing files that appear whole."""
