"""Read cTAKES' HSQLDB script, the UMLS release files and OBO, and choose the reader for a path."""

import re
from collections.abc import Iterator
from pathlib import Path

from cas_annotators.errors import InputError
from cas_annotators.mapping.source import Entry, MalformedError, lines, umls_id
from cas_annotators.mapping.tables import read_table

_INSERT = re.compile(r'\s*(?:/\*\w+\*/)?INSERT INTO (?:PUBLIC\.)?"?(CUI_TERMS|TUI|PREFTERM)\b"?\s*(.*)', re.IGNORECASE)
_STRING = r"'((?:[^']|'')*+)'"
_VALUES = {
    table: re.compile(rf"VALUES ?\((\d+), ?{rest}\);?\s*", re.IGNORECASE)
    for table, rest in (("CUI_TERMS", rf"\d+, ?\d+, ?{_STRING}, ?{_STRING}"), ("TUI", r"(\d+)"), ("PREFTERM", _STRING))
}
_JAVA_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")

_MRCONSO_FIELDS = 18
_MRSTY_FIELDS = 6

_OBO_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(\w*)')
_OBO_PLAIN = re.compile(r"(?:[^\\!{]|\\.|(?<=\S)[!{])*+")
_OBO_ESCAPE = re.compile(r"\\(.)")
_OBO_UMLS = re.compile(r"UMLS(?:_CUI)?:(C(?:\d{7}|L\d{6,7}))\b", re.ASCII | re.IGNORECASE)
_OBO_INEXACT = re.compile(r"related|broader|narrower|obsolete|superclass|subclass", re.IGNORECASE)


def source_files(path: Path) -> list[Path]:
    """The files that make up the dictionary at `path`, the main one first. `path` may be the folder that holds it."""
    if path.is_dir():
        found = [
            file for file in sorted(path.iterdir()) if file.name.upper() == "MRCONSO.RRF" or file.suffix == ".script"
        ]
        if len(found) != 1:
            raise InputError(f"{path}: a folder must hold one MRCONSO.RRF or one .script file; name the file instead")
        path = found[0]
    if not path.is_file():
        raise InputError(f"{path}: {'not a regular file' if path.exists() else 'no such dictionary'}")
    if path.suffix.lower() != ".rrf":
        return [path]
    return [path, *(file for file in sorted(path.parent.iterdir()) if file.name.upper() == "MRSTY.RRF")][:2]


def read_entries(files: list[Path]) -> Iterator[Entry]:
    """What the dictionary made of `files` says, in the format that its suffix names."""
    readers = {".script": _read_script, ".rrf": _read_mrconso, ".obo": _read_obo}
    yield from readers.get(files[0].suffix.lower(), read_table)(files[0])
    for types in files[1:]:
        yield from _read_mrsty(types)


def _read_script(path: Path) -> Iterator[Entry]:
    for number, line in lines(path):
        if insert := _INSERT.match(line):
            try:
                yield _script_entry(insert[1].upper(), insert[2])
            except MalformedError as error:
                raise error.at(path, number) from None


def _script_entry(table: str, values: str) -> Entry:
    if not (row := _VALUES[table].fullmatch(values)):
        raise MalformedError(f"not a row of cTAKES' {table} table")
    cui = umls_id("C", row[1])
    if table == "TUI":
        return Entry(cui, tuis=(umls_id("T", row[2]),))
    text = _JAVA_ESCAPES.sub(_decode_java, row[2].replace("''", "'"))
    return Entry(cui, name=text) if table == "PREFTERM" else Entry(cui, text)


def _decode_java(escapes: re.Match[str]) -> str:
    return bytes.fromhex(escapes[0].replace("\\u", "")).decode("utf-16-be", "replace")


def _rrf_rows(path: Path, name: str, width: int) -> Iterator[list[str]]:
    for number, line in lines(path):
        fields = line.split("|")
        try:
            if len(fields) - (len(fields) > width and not fields[-1].strip()) != width:
                raise MalformedError(f"not the {width} fields of {name}")
            fields[0] = umls_id("C", fields[0])
            if width == _MRSTY_FIELDS:
                fields[1] = umls_id("T", fields[1])
        except MalformedError as error:
            raise error.at(path, number) from None
        yield fields


def _read_mrconso(path: Path) -> Iterator[Entry]:
    for row in _rrf_rows(path, "MRCONSO.RRF", _MRCONSO_FIELDS):
        cui, language, term_status, _, string_type, _, preferred_atom = row[:7]
        term, suppressed = row[14], row[16] in ("O", "E", "Y")
        if language == "ENG" and not suppressed:
            yield Entry(cui, term, term if (term_status, string_type, preferred_atom) == ("P", "PF", "Y") else "")


def _read_mrsty(path: Path) -> Iterator[Entry]:
    return (Entry(row[0], tuis=(row[1],)) for row in _rrf_rows(path, "MRSTY.RRF", _MRSTY_FIELDS))


def _read_obo(path: Path) -> Iterator[Entry]:
    start, tags = 0, list[tuple[str, str]]()  # `start` is 0 outside a [Term]
    for number, raw in lines(path):
        line = raw.strip()
        try:
            if line.startswith("[") and line.endswith("]"):
                yield from _obo_term(path, start, tags)
                start, tags = number if line == "[Term]" else 0, []
            elif start and not line.startswith("!"):
                tags += _obo_tag(line)
        except MalformedError as error:
            raise error.at(path, number) from None
    yield from _obo_term(path, start, tags)


def _obo_tag(line: str) -> Iterator[tuple[str, str]]:
    """The tag and value of a line, if it is one that we use. Synonyms and cross-references count only if exact."""
    tag, colon, value = (part.strip() for part in line.partition(":"))
    if not colon or " " in tag:
        raise MalformedError("expected `tag: value`")
    if tag in ("synonym", "exact_synonym"):
        if not (quoted := _OBO_QUOTED.match(value)):
            raise MalformedError("a synonym must be in quotation marks")
        if quoted[2] == "EXACT" or tag == "exact_synonym":
            yield "synonym", _unescape(quoted[1])
    elif tag == "xref":
        if (umls := _OBO_UMLS.match(value)) and not _OBO_INEXACT.search(value.partition("{")[2].partition("}")[0]):
            yield tag, umls[1].upper()
    elif tag in ("id", "name", "is_obsolete") and (plain := _OBO_PLAIN.match(value)):
        yield tag, _unescape(plain[0].strip())


def _unescape(value: str) -> str:
    return _OBO_ESCAPE.sub(lambda match: " " if match[1] in "nWt" else match[1], value)


def _obo_term(path: Path, start: int, tags: list[tuple[str, str]]) -> Iterator[Entry]:
    single = dict(tags)
    if not start or single.get("is_obsolete") == "true":
        return
    if not (identifier := single.get("id")):
        raise MalformedError("a [Term] with no id").at(path, start)
    name = single.get("name", "")
    yield Entry(identifier, name, name, tuple(value for tag, value in tags if tag == "xref"))
    yield from (Entry(identifier, value) for tag, value in tags if tag == "synonym")
