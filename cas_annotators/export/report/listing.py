"""The data of an index page: its notes, and a record for each reading, chain and mention in them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cas_annotators.export.report import wording
from cas_annotators.export.rows import Row
from cas_annotators.export.tables import as_json
from cas_annotators.facts.entries import Origin
from cas_annotators.note import Kind

COUNTS = {
    "mentions": "Clinical mentions",
    "readings": "Rebuilt terms",
    "unmapped": "Rebuilt, no concept",
    "chains": "Chains",
    "overruled": "Overruled",
}

_UNKNOWN = -1  # in place of a confidence


class _Finding(NamedTuple):
    """What a record says. Notes repeat each other, so each is stored once."""

    sort: str  # "reading", "chain" or "mention"
    term: str
    detail: str
    concept: str
    looks: str
    relative: str


class Listing:
    """A record is three numbers: the `id` of the row that it leads to, its finding, and its confidence in percent."""

    def __init__(self, page: int) -> None:
        self.page = page
        self.notes: list[tuple[str, str, list[int], str]] = []
        self._findings: dict[_Finding, int] = {}

    def add(self, name: str, link: str, rows: list[Row]) -> dict[str, int]:
        """List a note, and give its COUNTS."""
        counts, records = dict.fromkeys(COUNTS, 0), []
        for row, finding, confidence in _records(rows):
            number = self._findings.setdefault(finding, len(self._findings))
            records += [row["id"], number, _UNKNOWN if confidence is None else round(100 * confidence)]
            counts["chains" if finding.sort == "chain" else "mentions"] += 1
            if finding.sort == "reading":
                counts["readings"] += 1
                counts["unmapped"] += not finding.concept
            counts["overruled"] += "overruled" in finding.looks
        self.notes.append((name, link, list(counts.values()), as_json(records)))
        return counts

    @property
    def data(self) -> dict[str, Any]:
        return {"notes": self.notes, "findings": list(map(tuple, self._findings)), "looks": wording.LOOKS}


def _records(rows: list[Row]) -> Iterator[tuple[Row, _Finding, float | None]]:
    chains: dict[int, list[Row]] = {}
    for row in rows:
        if row["chain"]:
            chains.setdefault(row["chain"], []).append(row)
        if row["type"] not in wording.PEOPLE:
            yield row, _mention(row), row["confidence"]
    for members in chains.values():
        yield _chain(members)


def _mention(row: Row) -> _Finding:
    looks, is_reading = wording.looks(row), row["origin"] == Origin.ELLIPSIS
    detail = f"from “{' '.join((row['expression'] or '').split())}”" if is_reading else row["type"]
    if "overruled" in looks:
        cues = dict.fromkeys(f"“{cue.partition('=')[2]}”" for cue in row["cues"])
        overruling = f"upstream: {wording.upstream_said(row)}; cue: {', '.join(cues)}"
        detail = f"{detail}; {overruling}" if is_reading else overruling
    sort = "reading" if is_reading else "mention"
    return _Finding(sort, row["resolved_text"], detail, _concept(row), " ".join(looks), row["relative"] or "")


def _chain(members: list[Row]) -> tuple[Row, _Finding, float | None]:
    """A chain is as sure as its least sure link, and leads to that."""
    best = next((row for row in members if row["id"] == row["chain_mention"]), members[0])
    linked = (row for row in members if row["chain_confidence"] is not None)
    weakest = min(linked, key=lambda row: row["chain_confidence"] or 0, default=members[0])
    name = best["chain_text"] or ""
    others = {row["resolved_text"].lower(): row["resolved_text"] for row in members}
    others.pop(name.lower(), None)
    detail = f"{len(members)} mentions{' of a person' * (best['type'] == Kind.PERSON)}"
    coded = next((row for row in members if row["concepts"] == row["chain_concepts"]), best)
    looks = " ".join(look for look in wording.looks(best) if look != "overruled")
    detail += f", also as {'; '.join(others.values())}" if others else ""
    return (
        weakest,
        _Finding("chain", name, detail, _concept(coded), looks, best["relative"] or ""),
        weakest["chain_confidence"],
    )


def _concept(row: Row) -> str:
    if not row["concepts"]:
        return ""
    chosen = row["cui"] or row["concepts"][0]
    name = row["concept_names"][row["concepts"].index(chosen)]
    return f"{f'{name} ({chosen})' if name else chosen}{', broader' * row['broader']}"
