"""Tell which columns of a user's table hold the ids, the terms and the rest."""

import re
from itertools import pairwise

from cas_annotators.files.tables import Columns, LineError, heading
from cas_annotators.mapping.source import CUI

# A heading has the first role that fits it. One with no role is passed over.
_ROLES = {
    role: re.compile(pattern)
    for role, pattern in {
        "is preferred": r"is ?pref(?:erred)?",
        "active": r"(?:is )?(?:active|valid|current)|(?:concept |term |code )?status",
        "retired": r"(?:is )?(?:obsolete|deprecated|retired|inactive|deleted|suppress(?:ed)?)|invalid reason",
        "scheme": r"sab|(?:source )?vocabulary(?: id| name)?|(?:coding )?scheme|(?:code|coding) ?system|terminology",
        "kind": r"kind|domain(?: id)?",
        "": r"(?:parent|child|category|group|chapter|block|section|class|concept class|type|semantic type|module|row"
        r"|record|line|user|author|patient|note|file|language|broad(?:er)?|narrow(?:er)?|related|old|previous) ?\w.*",
        "name": r"pref(?:erred)? ?(?:term|text|name|label)?",
        "cui": r"(?:umls ?)?cuis?|umls(?: id| code)?",
        "tui": r"tuis?",
        "id": r"(?:[a-z0-9]+ ?){0,3}(?:id|code|identifier)|concept",
        "synonym": r"(?:[a-z]+ )?(?:synonym|alias|abbreviation|acronym|variant) ?\d*"
        r"|(?:alt\w*|other) (?:name|term) ?\d*",
        "synonyms": r"(?:[a-z]+ )?(?:synonym ?s|aliases|abbreviations|acronyms|variants)|aka|also known as"
        r"|(?:alt\w*|other|entry) (?:names|terms|labels)",
        "term": r"(?:[a-z]+ ){0,2}(?:terms?|text|string|str|phrase)(?: ?\d+)?",
        "label": r"(?:[a-z]+ ?){0,3}(?:name|label)|display|title",
        "description": r"(?:[a-z]+ ?){0,3}(?:description|desc)",
    }.items()
}
_WORDS = ("name", "synonym", "synonyms", "term", "label", "description")
_PLAIN_ID = re.compile(r"(?:concept ?|class )?(?:id|code|identifier)|concept")
_PLAIN_WORDS = re.compile(
    r"(?:(?:concept|code|short|long|full|fully specified|display|common|official|standard|search) ?)*"
    r"(?:terms?|text|string|str|phrase|name|label|display|title|description|desc)(?: ?\d+)?"
)
_KEY = re.compile(r"\d{1,5}")  # what a database or a spreadsheet numbers its rows with


def columns_of(cells: list[str]) -> Columns:
    """The columns that may have each role, if `cells` is a header: it names an id and some words."""
    if any(CUI.fullmatch(cell) for cell in cells):
        return {}
    columns: Columns = {}
    for place, name in enumerate(map(heading, cells)):
        fitting = (role for role, pattern in _ROLES.items() if pattern.fullmatch(name))
        if len(name) <= 40 and (role := "id" if name == "class id" else next(fitting, "")):
            columns.setdefault(role, []).append(place)
    return columns if {"id", "cui"} & columns.keys() and not columns.keys().isdisjoint(_WORDS) else {}


def settle(columns: Columns, header: list[str], sample: list[list[str]]) -> Columns:
    """`columns` with one id at most, and the terms and names told apart. Raises `LineError` rather than guess."""
    settled = {role: places for role, places in columns.items() if role not in ("label", "description")}
    settled["id"] = _id(columns, header, sample)
    terms, labels, descriptions = (columns.get(role, []) for role in ("term", "label", "description"))
    plain = [place for place in terms + labels + descriptions if _PLAIN_WORDS.fullmatch(heading(header[place]))]
    if plain or "name" in columns:  # then "Gene name" is about something else
        terms, labels, descriptions = ([p for p in places if p in plain] for places in (terms, labels, descriptions))
    elif len(doubted := terms or labels or descriptions) > 1:
        raise _unclear(doubted, header, "term")
    elif terms:
        labels = []
    if not (terms or labels or "name" in columns):  # beside a term or a name, a description may be a definition
        labels = descriptions
    labels = sorted(labels, key=lambda place: "short" in heading(header[place]))
    return settled | {"term": terms, "name": columns.get("name", []) + labels}


def _id(columns: Columns, header: list[str], sample: list[list[str]]) -> list[int]:
    places = columns.get("id", [])
    names = {place: heading(header[place]) for place in places}
    values = {place: [cells[place] for cells in sample if place < len(cells) and cells[place]] for place in places}
    real = [place for place in places if not _numbers_rows(names[place], values[place])]
    if "cui" in columns and not real:
        return []
    places = real or places
    codes = [place for place in places if names[place].endswith("code") and "scheme" in columns]
    plain = [place for place in places if _PLAIN_ID.fullmatch(names[place])]
    for chosen in (places, codes, plain):
        if len(chosen) == 1:
            return chosen
    if "cui" in columns and not plain:
        return []
    raise _unclear(plain or places, header, "id")


def _numbers_rows(name: str, values: list[str]) -> bool:
    if "code" in name or not all(map(_KEY.fullmatch, values)):
        return False
    return name == "id" or (len(values) > 1 and all(int(b) - int(a) == 1 for a, b in pairwise(values)))


def _unclear(places: list[int], header: list[str], role: str) -> LineError:
    first, second = (header[place][:40] for place in places[:2])
    return LineError(f"both {first!r} and {second!r} may hold the {role}; head one `{role}`, and remove the other")
