"""Cas to Note, and results to Cas: the only home of type names."""

from cas_annotators.dialects.recognise import read_note

__all__ = ["read_note"]
