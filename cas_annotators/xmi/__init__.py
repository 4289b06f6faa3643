"""XMI bytes to a Cas, and the additions back into the bytes."""
