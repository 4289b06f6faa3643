"""What we know about words, shared by the ellipsis, coreference and mapping work."""
