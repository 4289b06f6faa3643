"""The passes and vetoes of the default method. `table.py` names them all, and `sieve.py` runs them."""
