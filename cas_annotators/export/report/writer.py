"""Write the report's pages. Each is one file, whose script lays out the data that it holds."""

import base64
import hashlib
import posixpath
from collections import Counter
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from cas_annotators.coreference.passes.table import WORDINGS
from cas_annotators.export.output import OPEN, Folder, Writer, narrower
from cas_annotators.export.reading import NoteRows
from cas_annotators.export.report import wording
from cas_annotators.export.report.listing import COUNTS, Listing
from cas_annotators.export.tables import as_json

NOTES_PER_PAGE = 20_000  # of the index; it bounds our memory and the browser's


class _Waiting(NamedTuple):
    """A note whose page waits for the name of the next."""

    document: NoteRows
    name: str
    previous: str
    home: str  # its page of the index
    counts: dict[str, int]


class HtmlReport(Writer):
    """The index is written a page at a time. Only its first page, which has the totals, waits for the end."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._totals = Counter[str]()
        self._first = self._listing = Listing(1)
        self._access = OPEN
        self._waiting: _Waiting | None = None

    def add(self, document: NoteRows) -> int:
        name = f"notes/{self._folder.stem_for(document)}.html"
        self._folder.prepare(name, document)
        if self._waiting:
            self._write_note(self._waiting, name)
        if len(self._listing.notes) == NOTES_PER_PAGE:
            if self._listing is not self._first:
                self._write_index(self._listing, has_next=True)
            self._listing = Listing(self._listing.page + 1)
        counts = self._listing.add(document.name, _link(name, ""), document.rows)
        self._totals.update(counts, notes=1)
        self._access = narrower(self._access, document.access)
        previous = self._waiting.name if self._waiting else ""
        self._waiting = _Waiting(document, name, previous, _index_name(self._listing.page), counts)
        return len(document.rows)

    def finish(self) -> None:
        assert self._waiting
        self._write_note(self._waiting, "")
        if self._listing is not self._first:
            self._write_index(self._listing, has_next=False)
        self._write_index(self._first, has_next=self._listing is not self._first)

    def _write_note(self, note: _Waiting, following: str) -> None:
        document = note.document
        links = {"index": note.home, "previous": note.previous, "next": following}
        rules = {rule: WORDINGS.get(rule, "") for row in document.rows if (rule := row["chain_rule"])}
        cards = list(map(wording.card, document.rows))
        page = _render(
            "note",
            name=document.name,
            text=document.text,
            links={key: _link(target, note.name) for key, target in links.items()},
            counts=note.counts,
            data={"text": document.text, "cards": cards, "rules": rules, "looks": wording.LOOKS},
        )
        self._folder.write(note.name, page, document)

    def _write_index(self, listing: Listing, *, has_next: bool) -> None:
        assert self._waiting
        page = _render("index", listing=listing, totals=self._totals, pages=self._listing.page, has_next=has_next)
        self._folder.write(_index_name(listing.page), page, self._waiting.document, self._access)


def _index_name(page: int) -> str:
    return "index.html" if page == 1 else f"index-{page}.html"


def _link(target: str, page: str) -> str:
    """The address of `target` as seen from `page`; both are paths in the report."""
    return target and quote(posixpath.relpath(f"/{target}", posixpath.dirname(f"/{page}")), errors="surrogateescape")


def _render(kind: str, **values: Any) -> str:
    template = _environment().get_template(f"{kind}.html")
    return template.render(values, style=_inline("report.css"), script=_inline("shared.js", f"{kind}.js"))


@cache
def _inline(*names: str) -> tuple[Markup, str]:
    """Our own source, and the hash by which the page's policy admits it and nothing else."""
    source = "".join(files(__package__).joinpath(name).read_text("utf-8") for name in names)
    return Markup(source), base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


@cache
def _environment() -> Environment:
    """Every value is escaped."""
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies |= {"json.dumps_function": as_json, "json.dumps_kwargs": {}}
    environment.globals |= {"index_name": _index_name, "looks": wording.LOOKS, "columns": COUNTS}
    environment.filters["number"] = "{:,}".format
    return environment
