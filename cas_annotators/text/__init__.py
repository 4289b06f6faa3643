"""The one analysis of a text, which every step reads."""
