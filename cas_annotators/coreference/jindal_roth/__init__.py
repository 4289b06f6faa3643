"""Jindal and Roth's method, as published."""
