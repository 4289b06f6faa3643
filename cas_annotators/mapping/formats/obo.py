"""Read an ontology in the OBO format."""

import re
from collections.abc import Iterator
from pathlib import Path

from cas_annotators.files.tables import LineError, lines
from cas_annotators.mapping.source import TermEntry

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(\w*)')
_PLAIN = re.compile(r"(?:[^\\!{]|\\.|(?<=\S)[!{])*+")
_ESCAPE = re.compile(r"\\(.)")
_UMLS = re.compile(r"UMLS(?:_CUI)?:(C(?:\d{7}|L\d{6,7}))\b", re.ASCII | re.IGNORECASE)
_INEXACT = re.compile(r"related|broader|narrower|obsolete|superclass|subclass", re.IGNORECASE)


def read_obo(path: Path) -> Iterator[TermEntry]:
    """The names, exact synonyms and CUIs of the terms that are not obsolete."""
    start, tags = 0, list[tuple[str, str]]()  # `start` is 0 outside a [Term]
    for number, raw in lines(path):
        line = raw.strip()
        try:
            if line.startswith("[") and line.endswith("]"):
                yield from _term(path, start, tags)
                start, tags = number if line == "[Term]" else 0, []
            elif start and not line.startswith("!"):
                tags += _tag(line)
        except LineError as error:
            raise error.at(path, number) from None
    yield from _term(path, start, tags)


def _tag(line: str) -> Iterator[tuple[str, str]]:
    """The tag and value of a line, if it is one that we use. Synonyms and cross-references count only if exact."""
    tag, colon, value = (part.strip() for part in line.partition(":"))
    if not colon or " " in tag:
        raise LineError("expected `tag: value`")
    if tag in ("synonym", "exact_synonym"):
        if not (quoted := _QUOTED.match(value)):
            raise LineError("a synonym must be in quotation marks")
        if quoted[2] == "EXACT" or tag == "exact_synonym":
            yield "synonym", _unescape(quoted[1])
    elif tag == "xref":
        if (umls := _UMLS.match(value)) and not _INEXACT.search(value.partition("{")[2].partition("}")[0]):
            yield tag, umls[1].upper()
    elif tag in ("id", "name", "is_obsolete") and (plain := _PLAIN.match(value)):
        yield tag, _unescape(plain[0].strip())


def _unescape(value: str) -> str:
    return _ESCAPE.sub(lambda match: " " if match[1] in "nWt" else match[1], value)


def _term(path: Path, start: int, tags: list[tuple[str, str]]) -> Iterator[TermEntry]:
    single = dict(tags)
    if not start or single.get("is_obsolete") == "true":
        return
    if not (identifier := single.get("id")):
        raise LineError("a [Term] with no id").at(path, start)
    name = single.get("name", "")
    yield TermEntry(identifier, name, name, tuple(value for tag, value in tags if tag == "xref"))
    yield from (TermEntry(identifier, value) for tag, value in tags if tag == "synonym")
