"""Jindal and Roth's method, as published. It has its own parser and cues, so tuning the default leaves it as it is."""
