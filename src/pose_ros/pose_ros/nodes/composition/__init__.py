"""Several nodes in one process, as composed:=true runs them."""
