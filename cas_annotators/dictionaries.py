"""Open the dictionaries of a run."""

from collections.abc import Iterable

from cas_annotators.mapping.dictionary import AnyPath, Dictionary, open_dictionary


def load_dictionary(paths: AnyPath | Iterable[AnyPath], *, jobs: int = 1) -> Dictionary:
    """Open one dictionary or several, of which the first that has a term wins."""
    return open_dictionary(paths)
