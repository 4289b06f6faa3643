"""Structures to `Note`, and `Note` to structures: the only home of type names."""

from cas_annotators.dialects.recognise import load_note, read_note

__all__ = ["load_note", "read_note"]
