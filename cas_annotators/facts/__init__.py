"""Which mentions count as one fact, and which member stands for a chain."""
