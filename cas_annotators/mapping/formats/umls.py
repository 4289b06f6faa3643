"""Read the terms, source codes and semantic types of a UMLS release."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from string import ascii_lowercase

from cas_annotators.errors import InputError
from cas_annotators.files.tables import LineError, lines, unpacked
from cas_annotators.mapping.source import TermEntry, umls_id

_NAME = re.compile(r"(.+\.RRF)(?:\.([a-z]{2}))?", re.IGNORECASE)
_FIELDS = {"MRCONSO.RRF": 18, "MRSTY.RRF": 6}
_NO_CODE = ("", "NOCODE")


def is_release_file(path: Path) -> bool:
    return bool(_NAME.fullmatch(unpacked(path).name))


def release_files(path: Path) -> tuple[list[Path], list[Path]]:
    """The parts of the file of terms `path`, and those of the `MRSTY.RRF` beside it."""
    whole, part = _name(path)
    return _parts(path.parent, whole, split=True) if part else [path], _parts(path.parent, "MRSTY.RRF", split=False)


def _name(path: Path) -> tuple[str, str]:
    match = _NAME.fullmatch(unpacked(path).name)
    return (match[1].upper(), (match[2] or "").lower()) if match else ("", "")


def _parts(folder: Path, whole: str, *, split: bool) -> list[Path]:
    """A full release splits its large files: `MRCONSO.RRF.aa.gz`, `MRCONSO.RRF.ab.gz` and so on."""
    found = {_name(file)[1]: file for file in sorted(folder.iterdir(), reverse=True) if _name(file)[0] == whole}
    if (unsplit := found.pop("", None)) and not split:
        return [unsplit]
    expected = ["".join(letters) for letters in product(ascii_lowercase, repeat=2)][: len(found)]
    if missing := [part for part in expected if part not in found]:
        raise InputError(f"{folder}: lacks the part {whole}.{missing[0]}")
    return [found[part] for part in expected]


def read_release(terms: list[Path], types: list[Path]) -> Iterator[TermEntry]:
    """The English terms that are not suppressed, with their codes, and the semantic types."""
    for row in _rows(terms, "MRCONSO.RRF"):
        if row[1] == "ENG" and row[16] not in ("O", "E", "Y"):
            vocabulary, _, code, term = row[11:15]
            name = term if (row[2], row[4], row[6]) == ("P", "PF", "Y") else ""  # the status of term, string and atom
            yield TermEntry(row[0], term, name, (), (), () if code in _NO_CODE else ((vocabulary, code),))
    yield from (TermEntry(row[0], tuis=(row[1],)) for row in _rows(types, "MRSTY.RRF"))


def _rows(parts: list[Path], name: str) -> Iterator[list[str]]:
    width = _FIELDS[name]
    for number, line in lines(*parts) if parts else ():
        fields = line.split("|")
        try:
            if len(fields) - (len(fields) > width and not fields[-1].strip()) != width:
                raise LineError(f"not the {width} fields of {name}")
            fields[0] = umls_id("C", fields[0])
            if name == "MRSTY.RRF":
                fields[1] = umls_id("T", fields[1])
        except LineError as error:
            raise error.at(parts[0], number) from None
        yield fields
