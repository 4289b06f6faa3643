"""Build the models."""
