"""Sentences of a note, found from its text alone so that every upstream tool gives the same ones."""

import re
from functools import lru_cache

from cas_annotators.note import Span

_BOUNDARY = re.compile(
    r"""
    [.?!\n\r\f\v\x85\u2028\u2029]  # first, so that the search can skip ahead
    (?: (?<![.?!])
      | (?<!\bDr.)(?<!\bMr.)(?<!\bMs.)(?<!\bMrs.)(?<!\bSt.)(?<!\bvs.)(?<!\be\.g.)(?<!\bi\.e.)
        ["')]?(?=\s+["(]?[A-Z0-9]|\s*\Z)
    )
    """,
    re.VERBOSE,
)
_INITIAL = re.compile(r"(?<=\s[A-Z])\.(?!\s+(?:A|Denies|He|Her|His|It|No|Patient|She|The|There|They|This|We)\b(?!\.))")
_LETTERED = re.compile(
    r"\b(?:[a-z] and|[a-z] or|class|factor|grade|group|hep|hepatitis|influenza|stage|type|vitamin)\s[a-z]\Z",
    re.IGNORECASE,
)
_SHORTEST_WRAPPED_LINE = 50
_RUNS_ON = re.compile(r"(?:,|\b(?:and|or|nor|of|the|no|with|without))[ \t]*\Z")
_NEXT_LINE = re.compile(r"(?:\r\n|\n|\r)[ \t]*(\w)(?![.)])")


@lru_cache(maxsize=2)
def sentences(text: str) -> tuple[Span, ...]:
    """The sentences of `text`. A line break ends one, unless the line was only wrapped to fit a page."""
    spans: list[Span] = []
    start = line = 0
    for match in _BOUNDARY.finditer(text):
        if match[0].isspace():
            if match[0] == "\n" and text[match.start() - 1 : match.start()] == "\r":
                line = match.end()
                continue
            wrapped = _is_wrapped(text, line, match.start())
            line = match.end()
            if wrapped:
                continue
        elif _is_initial(text, match.start()):
            continue
        spans.append(_trim(text, start, match.end()))
        start = match.end()
    spans.append(_trim(text, start, len(text)))
    return tuple(span for span in spans if span[0] < span[1])


def _is_initial(text: str, stop: int) -> bool:
    """The stop of "H. Pylori" or of a middle initial, but not that of "hepatitis B"."""
    return bool(_INITIAL.match(text, stop)) and not _LETTERED.search(text, max(0, stop - 12), stop)


def _is_wrapped(text: str, line: int, end: int) -> bool:
    following = _NEXT_LINE.match(text, end)
    if not following:
        return False
    if _RUNS_ON.search(text, max(line, end - 20), end) and not text.endswith((": no", ":  no"), line, end):
        return True
    return following[1].islower() and end - line >= _SHORTEST_WRAPPED_LINE and not text.endswith(".", line, end)


def _trim(text: str, begin: int, end: int) -> Span:
    piece = text[begin:end]
    return begin + len(piece) - len(piece.lstrip()), begin + len(piece.rstrip())
