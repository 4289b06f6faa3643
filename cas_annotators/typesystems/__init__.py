"""Descriptors of the stock types that we read and write."""
