"""Read the markup of written/*.txt, which README.md explains."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

from cas_annotators.ellipsis.borrow import borrowed_ending
from cas_annotators.ellipsis.vocabulary import vocabulary
from cas_annotators.lexicon.knowledge import Knowledge

Pieces = list[str | list[int]]  # spans of the text, and the braces around optional words

_LABEL = re.compile(r"\[\[(.*?)\]\]|\[\?(.*?)\?\]")
_JOIN = re.compile(r"(?:[\s,;/&+.-]|\b(?:and|n?or|versus|vs|v|as well as|but not|plus|an?|the|his|her)\b)+", re.I)


@dataclass
class _Conjunct:
    begin: int
    end: int = 0
    parts: list["str | list[int] | _Conjunct"] = field(default_factory=list)


def parse(line: str, offset: int = 0) -> dict:
    """The `text`, `ellipses` and `unclear` spans of a marked line. Raises ValueError if the marks are ill-formed."""
    text, ellipses, unclear, done = "", [], [], 0
    for label in _LABEL.finditer(line):
        text += line[done : label.start()]
        begin, done = len(text), label.end()
        text += re.sub("[<>{}]", "", label[1] or label[2])
        span = [offset + begin, offset + len(text)]
        if label[1]:
            readings = list(_paths(_tree(label[1], span[0]).parts, " " * offset + text))
            if len(readings) < 2:
                raise ValueError("an expression has no coordination")
            ellipses.append({"begin": span[0], "end": span[1], "readings": readings})
        else:
            unclear.append(span)
    text += line[done:]
    if re.search(r"\[\[|\]\]|\[\?|[{}]|<[a-z ]+>", text):
        raise ValueError("a mark lies outside an expression")
    return {"text": text, "ellipses": ellipses, "unclear": unclear}


def _tree(expression: str, offset: int) -> _Conjunct:
    open_ = [_Conjunct(offset)]
    for part in filter(None, re.split("([<>{}])", expression)):
        if part == "<":
            open_.append(_Conjunct(offset))
            open_[-2].parts.append(open_[-1])
        elif part == ">":
            open_.pop().end = offset
            if not open_:
                raise ValueError("a conjunct is not opened")
        elif part in "{}":
            open_[-1].parts.append(part)
        else:
            open_[-1].parts.append([offset, offset := offset + len(part)])
    if len(open_) > 1:
        raise ValueError("a conjunct is not closed")
    return open_[0]


def _paths(parts: list, text: str) -> Iterator[Pieces]:
    stages: list[list] = []
    for place, part in enumerate(parts):
        before = parts[max(place - 2, 0) : place]
        joined = [type(each) for each in (*before, part)] == [_Conjunct, list, _Conjunct]
        if joined and _JOIN.fullmatch(text, *before[1]) and text[slice(*before[1])].strip():
            stages.pop()
            stages[-1].append(part)
        else:
            stages.append([part])
    if any(len(stage) == 1 and isinstance(stage[0], _Conjunct) for stage in stages):
        raise ValueError("a conjunct stands alone")
    choices = [list(_branches(stage, text)) if len(stage) > 1 else [stage] for stage in stages]
    return ([piece for pieces in path for piece in pieces] for path in product(*choices))


def _branches(conjuncts: list[_Conjunct], text: str) -> Iterator[Pieces]:
    last = conjuncts[-1].begin, conjuncts[-1].end
    for conjunct in conjuncts:
        span = conjunct.begin, conjunct.end
        if text[span[1] - 1] == "-" and (ending := borrowed_ending(text, span, last, vocabulary(Knowledge()))):
            yield [[span[0], span[1] - 1], list(ending)]
        else:
            yield from _paths(conjunct.parts, text)
