"""What the readers of all dictionary formats share."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from cas_annotators.files.tables import LineError
from cas_annotators.note import Code, Kind

CUI = re.compile(r"C(?:\d{7,}|L\d{6,7})", re.ASCII)
_NUMBERED = {
    "C": (re.compile(r"[Cc]?(\d{1,7})", re.ASCII), 7, "CUI"),
    "T": (re.compile(r"[Tt]?(\d{1,3})", re.ASCII), 3, "TUI"),
}


class TermEntry(NamedTuple):
    """Something that a dictionary says of the concept `id`."""

    id: str
    term: str = ""
    name: str = ""  # the preferred term
    cuis: tuple[str, ...] = ()
    tuis: tuple[str, ...] = ()
    codes: tuple[Code, ...] = ()  # of a CUI, in the terminologies that it comes from
    kind: Kind | None = None  # from a source that has no TUIs


class TermSource(NamedTuple):
    """A dictionary before it is compiled."""

    path: Path
    files: Callable[[], Iterable[Path]]  # a change to any of these is a change to the dictionary
    entries: Callable[[], Iterable[TermEntry]]
    names_from_terms: bool = True  # whether its first term names a concept that has no name


def coded(scheme: str, code: str) -> str:
    """The `TermEntry.id` of a code that does not tell its own terminology, as "HP:0000045" does."""
    return f"{scheme}\t{code}" if scheme else code


def umls_id(letter: str, value: str) -> str:
    """A CUI (`letter` is C) or a TUI (T) in full; cTAKES lets the letter and leading zeros be left out."""
    if letter == "C" and CUI.fullmatch(value):
        return value
    pattern, digits, name = _NUMBERED[letter]
    if not (match := pattern.fullmatch(value)):
        raise LineError(f"{value[:40]!r} is not a {name}")
    return letter + match[1].zfill(digits)
