"""Rebuild the entities that a coordination elides."""
