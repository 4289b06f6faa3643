"""Read cTAKES' HSQLDB dictionaries, and find those that its lookup descriptor names."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from cas_annotators.errors import InputError
from cas_annotators.files.tables import LineError, lines
from cas_annotators.mapping.source import TermEntry, umls_id

_INSERT = re.compile(r'\s*(?:/\*\w+\*/)?INSERT INTO (?:PUBLIC\.)?"?([\w.-]+)"?\s*(.*)', re.IGNORECASE)
_STRING = r"'((?:[^']|'')*+)'"
_OPTIONAL = rf"(?:{_STRING}|NULL)"
_CASED = rf"{_OPTIONAL}, ?{_STRING}, ?{_OPTIONAL}(?:, ?(?:-?\d+|NULL))*"  # the rarest word between the others; ranks
_VALUES = {
    table: re.compile(rf"VALUES ?\((\d+), ?{rest}\);?\s*", re.IGNORECASE)
    for table, rest in {
        "CUI_TERMS": rf"\d+, ?\d+, ?{_STRING}, ?'(?:[^']|'')*+'",
        **dict.fromkeys(("UPPER", "MIXED", "LOWER"), _CASED),
        **dict.fromkeys(("PREFTERM", "PREFERRED_TEXT"), _OPTIONAL),
        "TUI": r"(\d+)",
    }.items()
}
_CODE = re.compile(r"VALUES ?\((\d+), ?(?:(\d+)|'([^\s']+)')\);?\s*", re.IGNORECASE)
_JAVA_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")
# Once a term is in tokens, the minus of "IgD- B cell" looks like a hyphen.
_AFTER_A_MARKER = re.compile(r"\b(ig[adegm]|[ep]r|rh|[a-z]+\d+) -(?= [a-z])", re.IGNORECASE)
_HSQLDB_FILE = re.compile(r"jdbc:hsqldb:(?:file:|res:)?(?!(?:hsqls?|https?|mem):)([^;]+)")


def read_script(path: Path) -> Iterator[TermEntry]:
    """The terms, types, names and source codes in the script of a dictionary, cased or not."""
    for number, line in lines(path):
        if insert := _INSERT.match(line):
            try:
                yield from _entries(insert[1].upper(), insert[2])
            except LineError as error:
                raise error.at(path, number) from None


def _entries(table: str, values: str) -> Iterator[TermEntry]:
    if table not in _VALUES:  # each vocabulary has a table; HSQLDB's own have more columns
        if row := _CODE.fullmatch(values):
            yield TermEntry(umls_id("C", row[1]), codes=((table, row[2] or row[3]),))
        return
    if not (row := _VALUES[table].fullmatch(values)):
        raise LineError(f"not a row of cTAKES' {table} table")
    cui = umls_id("C", row[1])
    text = _JAVA_ESCAPES.sub(_decode_java, " ".join(filter(None, row.groups()[1:])).replace("''", "'"))
    if table == "TUI":
        yield TermEntry(cui, tuis=(umls_id("T", text),))
    elif table.startswith("PREF"):
        yield TermEntry(cui, name=text)
    else:
        yield TermEntry(cui, text)
        if " - " in text and (signed := _AFTER_A_MARKER.sub(r"\1-", text)) != text:
            yield TermEntry(cui, signed)


def _decode_java(escapes: re.Match[str]) -> str:
    return bytes.fromhex(escapes[0].replace("\\u", "")).decode("utf-16-be", "replace")


def files_named_by(descriptor: Path) -> list[Path]:
    """The scripts and BSV files of a lookup descriptor, in its order. None if the file is some other XML."""
    try:
        with descriptor.open("rb") as file:
            events = etree.iterparse(file, ("start",), resolve_entities=False)
            _, root = next(events)
            if etree.QName(root).localname != "lookupSpecification":
                return []
            settings = [
                (element.get("key"), element.get("value", ""))
                for _, element in events
                if element.tag.endswith("property") and next(element.iterancestors("{*}dictionary"), None) is not None
            ]
    except etree.XMLSyntaxError as error:
        if descriptor.suffix.lower() != ".xml":
            return []
        raise InputError(f"{descriptor}, line {error.lineno}: not well-formed XML") from None
    names = [_file_name(descriptor, key, value) for key, value in settings if key in ("jdbcUrl", "bsvPath")]
    if not names:
        raise InputError(f"{descriptor}: names no dictionary by jdbcUrl or bsvPath")
    return list(dict.fromkeys(_locate(descriptor, name) for name in names))


def _file_name(descriptor: Path, key: str, value: str) -> Path:
    if key == "jdbcUrl":
        if not (match := _HSQLDB_FILE.match(value)):
            raise InputError(f"{descriptor}: names a database that is not an HSQLDB file; export its terms as a table")
        value = f"{match[1]}.script"
    return Path(value.strip().replace("\\", "/"))


def _locate(descriptor: Path, name: Path) -> Path:
    """cTAKES counts a path from its home or its `resources`. A copy of the dictionary may lie beside the descriptor."""
    home = os.environ.get("CTAKES_HOME")
    roots = [*descriptor.absolute().parents, Path(), *([Path(home)] if home else [])]
    places = [root / folder / name for root in roots for folder in (".", "resources")]
    places += [descriptor.parent.joinpath(*name.parts[start:]) for start in range(1, len(name.parts))]
    for place in places:
        if os.path.isfile(place):  # noqa: PTH113 (it never raises)
            return place
    raise InputError(f"{descriptor}: cannot find its dictionary {name}; name that file instead, or set CTAKES_HOME")
