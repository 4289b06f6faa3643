"""Give readings their concepts."""
