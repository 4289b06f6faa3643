"""What the readers of all dictionary formats share."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cas_annotators.errors import InputError

LONGEST_LINE = 1_000_000  # in characters

CUI = re.compile(r"C(?:\d{7}|L\d{6,7})", re.ASCII)
_UNDECODED = re.compile("[\x00\udc80-\udcff]")
_NUMBERED = {
    "C": (re.compile(r"[Cc]?(\d{1,7})", re.ASCII), 7, "CUI"),
    "T": (re.compile(r"[Tt]?(\d{1,3})", re.ASCII), 3, "TUI"),
}


class Entry(NamedTuple):
    """Something that a dictionary says of the concept `id`."""

    id: str
    term: str = ""
    name: str = ""  # the preferred term
    cuis: tuple[str, ...] = ()
    tuis: tuple[str, ...] = ()


class MalformedError(Exception):
    """A line that its format does not allow. The reader adds the file and the line number."""

    def at(self, path: Path, number: int) -> InputError:
        return InputError(f"{path}, line {number}: {self}")


def lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number and without its line end."""
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE + 1), ""), 1):
            if (not line.isascii() or "\x00" in line) and _UNDECODED.search(line):
                raise MalformedError("not UTF-8 text; save the file as UTF-8").at(path, number)
            if len(line) > LONGEST_LINE:
                raise MalformedError(f"longer than {LONGEST_LINE:,} characters").at(path, number)
            if not line.isspace():
                yield number, line.rstrip("\n")


def umls_id(letter: str, value: str) -> str:
    """A CUI (`letter` is C) or a TUI (T) in full; cTAKES lets the letter and leading zeros be left out."""
    if letter == "C" and CUI.fullmatch(value):
        return value
    pattern, digits, name = _NUMBERED[letter]
    if not (match := pattern.fullmatch(value)):
        raise MalformedError(f"{value[:40]!r} is not a {name}")
    return letter + match[1].zfill(digits)
