"""Settle the structure of a phrase that is already cut out."""
