"""Load the word lists of `knowledge/`, and a user's additions to them.

A shipped list states its form in comments that start with `#:`, and a user's lines are held to it:

    #: roles            each entry starts with a role: one that the list uses, or one named here after a `|`
    #: fields | 3       an entry has at least so many fields
    #: commas           a comma may stand inside a field
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from cas_annotators.errors import InputError

Entry = tuple[str, ...]

_PACKAGE = "cas_annotators.knowledge"
_NOT_A_LIST = re.compile(r"[.~_]|readme|licen[cs]e|notice|changelog", re.IGNORECASE)
_BAR = re.compile(r"[|\t]")
_COMMA = re.compile(r"(?:(?<!\d)[,;]|[,;](?!\d))(?![^{}]*})")  # not that of "2,3-dpg" or of "{a,b}"
_LONE_MARK = re.compile(r"(?<!\S)[,;](?!\S)")  # a word of a cue: "not , however"
_AFTER_ROLE = re.compile(r"[:=]")
_QUOTED = re.compile(r'"([^"]+)"')
_BALANCED = re.compile(r"(?:[^{}]|\{[^{}]*})*+")


@dataclass(frozen=True, init=False)
class Knowledge:
    """The shipped lists, each extended by the file of the same name in `extra`.

    A list is UTF-8 text with an entry a line and `|` between an entry's fields. `#` starts a comment. Case and
    spacing do not matter. Instances are hashable, so that what is built from one can be cached. A line or a file in
    `extra` that would do nothing raises `InputError`.
    """

    extra: Path | None

    def __init__(self, extra: str | PathLike[str] | None = None) -> None:
        vars(self)["extra"] = None if extra is None else Path(extra)
        if self.extra:
            _additions(self.extra)

    def rows(self, name: str) -> tuple[Entry, ...]:
        """The fields of each entry of `NAME.txt`, in lower case."""
        return _shipped(name).entries + (_additions(self.extra).get(name, ()) if self.extra else ())

    def words(self, name: str) -> frozenset[str]:
        """Every field of every entry of `NAME.txt`."""
        return frozenset(field for row in self.rows(name) for field in row)


class _WordList(NamedTuple):
    entries: tuple[Entry, ...]
    roles: dict[str, str]  # by their loose spelling
    least_fields: int
    has_commas: bool


@cache
def _shipped(name: str) -> _WordList:
    lines = files(_PACKAGE).joinpath(f"{name}.txt").read_text("utf-8").lower().splitlines()
    entries = tuple(filter(None, (_fields(line.partition("#")[0].split("|")) for line in lines)))
    form = {rule[0]: rule[1:] for rule in (_fields(line[2:].split("|")) for line in lines if line.startswith("#:"))}
    roles = {*form["roles"], *(entry[0] for entry in entries)} if "roles" in form else ()
    least = int(form["fields"][0]) if "fields" in form else min(2, *map(len, entries))
    return _WordList(entries, {_loose(role): role for role in sorted(roles)}, least, "commas" in form)


@cache
def _additions(folder: Path) -> dict[str, tuple[Entry, ...]]:
    found: dict[str, tuple[Entry, ...]] = {}
    try:
        for name, path in _files(folder):
            found[name] = (*found.get(name, ()), *_read(path, _shipped(name)))
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror}") from None
    if not found:
        raise InputError(f"{folder}: holds no word list, such as fixed_terms.txt")
    return found


def _files(folder: Path) -> Iterator[tuple[str, Path]]:
    """The user's files, each with the name of the list that it extends."""
    shipped = (file.name[:-4] for file in files(_PACKAGE).iterdir() if file.name.endswith(".txt"))
    names = {_loose(name): name for name in shipped}
    for path in sorted(folder.iterdir()):
        name, suffix = names.get(_loose(path.name.partition(".")[0])), path.suffix.lower()
        if _NOT_A_LIST.match(path.name) or path.is_dir() or suffix.endswith(("~", ".bak", ".orig")):
            continue
        if name and suffix == ".txt":
            yield name, path
        elif name:
            raise InputError(f"{path}: a word list is plain text; save it as {name}.txt")
        elif suffix in (".txt", ".csv", ".tsv"):
            close = get_close_matches(path.stem.lower(), names.values(), 1)
            hint = f"is it {close[0]}.txt?" if close else f"the lists are {', '.join(sorted(names.values()))}"
            raise InputError(f"{path}: no word list has this name; {hint}")


def _read(path: Path, shipped: _WordList) -> Iterator[Entry]:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8")
    known = set(shipped.entries)
    for number, line in enumerate(text.lower().split("\n"), 1):
        line = _unquoted(line).partition("#")[0]
        try:
            if entry := _fields(line.split("|")):
                yield from filter(None, [entry if entry in known else _entry(line, shipped)])
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None


def _entry(line: str, shipped: _WordList) -> Entry:
    """A user's line. Tabs do for `|`, and so do commas or semicolons where an entry must have several fields."""
    if _BAR.search(line) or shipped.least_fields == 1:
        cells = _BAR.split(line if _BAR.search(line) else line.rstrip(",; "))
    else:
        cells = _COMMA.split(_AFTER_ROLE.sub(",", line, 1) if shipped.roles else line)
    if not (entry := _fields(list(map(_unquoted, cells)))):
        return ()
    if shipped.roles:
        if not (role := shipped.roles.get(_loose(entry[0]))):
            close = get_close_matches(entry[0], shipped.roles.values(), 1)
            hint = f'is it "{close[0]}"?' if close else f"the roles are {', '.join(shipped.roles.values())}"
            raise InputError(f'"{entry[0]}" is no role of this list; {hint}')
        entry = (role, *entry[1:])
    if len(entry) < shipped.least_fields:
        raise InputError(f"an entry of this list has at least {shipped.least_fields} fields, with | between them")
    for field in entry:
        if field.count('"') % 2 or not _BALANCED.fullmatch(field):
            raise InputError(f"{field!r} has a quotation mark or a brace with no partner")
        if not shipped.has_commas and _COMMA.search(_LONE_MARK.sub("", field)):
            raise InputError(f"{field!r} has a comma or semicolon; put | between fields, and each entry on a line")
    return entry


def _fields(cells: list[str]) -> Entry:
    return tuple([" ".join(words) for cell in cells if (words := cell.split())])


def _unquoted(cell: str) -> str:
    """Without the quotation marks that a spreadsheet puts around a cell."""
    return match[1] if (match := _QUOTED.fullmatch(cell.strip())) else cell


def _loose(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name.lower())
