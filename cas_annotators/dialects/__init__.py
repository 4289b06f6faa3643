"""Cas to Note, and results to Cas: the only home of type names."""
