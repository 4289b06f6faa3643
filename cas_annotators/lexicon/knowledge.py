"""Load the word lists of `knowledge/`, and a user's additions to them."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from cas_annotators.errors import InputError


@dataclass(frozen=True)
class Knowledge:
    """The shipped lists, each extended by the file of the same name in `extra`.

    A list is UTF-8 text with an entry a line and `|` between an entry's fields. `#` starts a comment. Case and
    spacing do not matter. Instances are hashable, so that what is built from one can be cached.
    """

    extra: Path | None = None

    def rows(self, name: str) -> tuple[tuple[str, ...], ...]:
        """The fields of each entry of `NAME.txt`, in lower case."""
        return _rows(name, self.extra)

    def words(self, name: str) -> frozenset[str]:
        """Every field of every entry of `NAME.txt`."""
        return frozenset(field for row in self.rows(name) for field in row)


@cache
def _rows(name: str, extra: Path | None) -> tuple[tuple[str, ...], ...]:
    lines = files("cas_annotators.knowledge").joinpath(f"{name}.txt").read_text("utf-8").splitlines()
    if extra and (path := extra / f"{name}.txt").exists():
        try:
            lines += path.read_text("utf-8-sig").splitlines()
        except UnicodeDecodeError:
            raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    entries = (line.partition("#")[0].lower().split("|") for line in lines)
    rows = (tuple(" ".join(field.split()) for field in entry if field.strip()) for entry in entries)
    return tuple(row for row in rows if row)
