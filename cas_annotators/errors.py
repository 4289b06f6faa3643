"""Failures whose message is meant for the user."""


class InputError(ValueError):
    """A file or value that we cannot use. The message names the cause and never quotes a note."""
