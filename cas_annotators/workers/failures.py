"""Say why something failed, without quoting a note."""

from traceback import walk_tb

from cas_annotators.errors import InputError

_PACKAGE = "cas_annotators."


def explain(error: Exception) -> str:
    """The cause of a failure. Of an unforeseen one, only its type and place: its message could hold note text."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "ran out of memory"
    ours = [
        f" in {frame.f_globals['__name__']}, line {line}"
        for frame, line in walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").startswith(_PACKAGE)
    ]
    return f"met a fault in cas-annotators ({type(error).__name__}{''.join(ours[-1:])})"
