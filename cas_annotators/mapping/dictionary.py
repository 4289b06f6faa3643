"""A user's dictionary of terms."""

from hashlib import sha256
from pathlib import Path

from cas_annotators.note import Concept


class Dictionary:
    """A table of id and term."""

    def __init__(self, path: Path) -> None:
        self.fingerprint = sha256(path.read_bytes()).hexdigest()
        rows = (line.split("\t") for line in path.read_text("utf-8-sig").splitlines())
        self.terms = {row[1].lower(): Concept(code=row[0], name=row[1]) for row in rows if len(row) > 1}

    def is_term(self, phrase: str) -> bool:
        """Whether the dictionary lists `phrase`."""
        return phrase.lower() in self.terms


def open_dictionary(path: Path) -> Dictionary:
    """The dictionary at `path`."""
    return Dictionary(path)
