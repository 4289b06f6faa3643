"""Files on disk: walking, whole writes, permissions, tables, and the brat and i2b2 formats."""
