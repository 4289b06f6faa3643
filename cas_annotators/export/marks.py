"""Cut a note into pieces that do not overlap, so that a page can mark mentions that do."""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import groupby, pairwise
from typing import NamedTuple

from cas_annotators.export.rows import Row
from cas_annotators.facts.entries import Origin


class Run(NamedTuple):
    """A stretch of text that shows one mention, or none."""

    row: Row | None
    pieces: list[tuple[int, str]]  # each with its offset; it is cut wherever any mention begins or ends
    readings: list[Row]  # those to show after it: their expression ends here


def runs(text: str, rows: Sequence[Row]) -> Iterator[Run]:
    """The whole text in order. Where mentions overlap, the one with the most text shows."""
    ends = _expression_ends(rows)
    pieces: list[tuple[int, str]] = []
    for row, group in groupby(_topmost(len(text), rows), key=lambda piece: piece[2]):
        for begin, end, _ in group:
            pieces.append((begin, text[begin:end]))
            if end in ends:
                yield Run(row, pieces, ends[end])
                pieces = []
        if pieces:
            yield Run(row, pieces, [])
            pieces = []


def _topmost(length: int, rows: Sequence[Row]) -> Iterator[tuple[int, int, Row | None]]:
    starting: dict[int, list[tuple[int, int, int]]] = {}
    edges = {0, length}
    for number, row in enumerate(rows):
        size = sum(end - begin for begin, end in row["fragments"])
        for begin, end in row["fragments"]:
            starting.setdefault(begin, []).append((-size, number, end))
            edges |= {begin, end}
    opened: list[tuple[int, int, int]] = []
    for begin, end in pairwise(sorted(edge for edge in edges if 0 <= edge <= length)):
        for fragment in starting.get(begin, ()):
            heappush(opened, fragment)
        while opened and opened[0][2] <= begin:
            heappop(opened)
        yield begin, end, rows[opened[0][1]] if opened else None


def expressions(rows: Sequence[Row]) -> list[list[Row]]:
    """The rows of each coordination that has a reading, in text order."""
    groups: dict[tuple[int, ...], list[Row]] = {}
    for row in rows:
        if row["expression_span"]:
            groups.setdefault(tuple(row["expression_span"]), []).append(row)
    return [group for _, group in sorted(groups.items()) if any(row["origin"] == Origin.ELLIPSIS for row in group)]


def _expression_ends(rows: Sequence[Row]) -> dict[int, list[Row]]:
    ends: dict[int, list[Row]] = {}
    for group in expressions(rows):
        readings = (row for row in group if row["origin"] == Origin.ELLIPSIS)
        ends.setdefault(max(row["end"] for row in group), []).extend(readings)
    return ends
