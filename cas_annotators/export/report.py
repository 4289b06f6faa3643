"""Self-contained pages: an index with counts, and a page for each note."""

import base64
import hashlib
from collections import Counter
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from cas_annotators.export import marks, wording
from cas_annotators.export.output import OPEN, Folder, Writer, narrower
from cas_annotators.export.reading import NoteRows
from cas_annotators.export.rows import Row
from cas_annotators.facts.entries import Origin
from cas_annotators.note import Kind

NOTES_PER_PAGE = 500


class _Listed(NamedTuple):
    name: str
    link: str
    counts: dict[str, int]


class HtmlReport(Writer):
    """The index is written a page at a time. Only its first page, which has the totals, waits for the end."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._totals = Counter[str]()
        self._first: list[_Listed] = []
        self._listed = self._first
        self._page = 1
        self._access = OPEN
        self._last: NoteRows

    def add(self, document: NoteRows) -> int:
        if len(self._listed) == NOTES_PER_PAGE:
            if self._page > 1:
                self._write_index(self._page, self._listed, has_next=True)
            page, listed = self._page + 1, []
        else:
            page, listed = self._page, self._listed
        name, counts = f"notes/{self._folder.stem_for(document)}.html", _counts(document.rows)
        index = "../" * name.count("/") + _index_name(page)
        self._folder.write(name, _note_page(document, counts, index), document)
        listed.append(_Listed(document.name, quote(name, errors="surrogateescape"), counts))
        self._totals.update(counts, notes=1)
        self._page, self._listed, self._last = page, listed, document
        self._access = narrower(self._access, document.access)
        return len(document.rows)

    def finish(self) -> None:
        if self._page > 1:
            self._write_index(self._page, self._listed, has_next=False)
        self._write_index(1, self._first, has_next=self._page > 1)

    def _write_index(self, page: int, listed: list[_Listed], *, has_next: bool) -> None:
        text = _render(
            "index.html",
            listed=listed,
            totals=self._totals if page == 1 else None,
            page=page,
            pages=self._page,
            has_next=has_next,
        )
        self._folder.write(_index_name(page), text, self._last, self._access)


def _index_name(page: int) -> str:
    return "index.html" if page == 1 else f"index-{page}.html"


def _counts(rows: list[Row]) -> dict[str, int]:
    readings = [row for row in rows if row["origin"] == Origin.ELLIPSIS]
    return {
        "mentions": sum(row["type"] not in (Kind.PERSON, Kind.PRONOUN) for row in rows),
        "readings": len(readings),
        "unmapped": sum(not row["concepts"] for row in readings),
        "chains": len(_chains(rows)),
    }


def _chains(rows: list[Row]) -> list[list[Row]]:
    """The rows of each chain, those of people last."""
    chains: dict[int, list[Row]] = {}
    for row in rows:
        if row["chain"]:
            chains.setdefault(row["chain"], []).append(row)
    return sorted(chains.values(), key=lambda members: members[0]["type"] == Kind.PERSON)


def _note_page(document: NoteRows, counts: dict[str, int], index: str) -> str:
    return _render(
        "note.html",
        name=document.name,
        index=index,
        counts=counts,
        runs=marks.runs(document.text, document.rows),
        expressions=marks.expressions(document.rows),
        chains=_chains(document.rows),
        cards=[wording.card(row) for row in document.rows],
    )


def _render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    """Every value is escaped. The pages' policy also admits only our style and our script, by their hashes."""
    environment = Environment(
        loader=PackageLoader("cas_annotators", "export"),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for name, file in (("style", "report.css"), ("script", "report.js")):
        source = files("cas_annotators.export").joinpath(file).read_text("utf-8")
        digest = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
        environment.globals |= {name: Markup(source), f"{name}_hash": digest}
    environment.globals |= {"index_name": _index_name, "statuses": wording.statuses, "colour": wording.colour}
    environment.filters["number"] = "{:,}".format
    return environment
