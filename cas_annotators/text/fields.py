"""The fields of forms: labels with their answers."""

import re
from dataclasses import dataclass

from cas_annotators.note import Span
from cas_annotators.text.marks import GAP, OPTION, TICK
from cas_annotators.text.sentences import Piece
from cas_annotators.text.vocabulary import LayoutWords

_DIVIDE = re.compile(
    r"(?! ?\w)"  # only for speed
    rf"(?::(?!(?<=\d:)\d)|(?<=[\w)])\?(?= )|={{1,2}}|\.{{3,}}|{GAP.pattern}|  | [-\u2013\u2014]+ )"
)
_LONGEST_LABEL = 120
_LONGEST_ANSWER = 16  # on a line of its own
_TALLEST_TABLE = 3000  # characters


@dataclass(frozen=True, slots=True)
class Field:
    """A label and its answer: "Fever: no", "Fever? No", "Fever - no", or two columns."""

    label: Span
    answer: Span


def find_field(text: str, sentence: Piece, following: Piece | None, words: LayoutWords) -> Field | None:
    """The field that a sentence is, if it is one. A question that ends it is answered by the sentence `following`."""
    if text[sentence.end - 1] in ":?" and following and not following.marker and following.line <= sentence.line + 1:
        return Field((sentence.begin, sentence.end - 1), (following.begin, following.end))
    for divide in _DIVIDE.finditer(text, sentence.begin + 1, min(sentence.end, sentence.begin + _LONGEST_LABEL)):
        if text.count("(", sentence.begin, divide.start()) > text.count(")", sentence.begin, divide.start()):
            continue  # "Sepsis (present on admission: no)"
        answer = text[divide.end() : sentence.end].lstrip(" \t:|.\u00a0")
        answer = answer.lstrip("- ") or answer
        if TICK.fullmatch(answer) and answer != "Y" and (head := _column_head(text, sentence.end - 1)):
            return Field((sentence.begin, divide.start()), head)
        if answer and (divide[0] != "  " or answer.lower().rstrip(".") in words.answers):
            return Field((sentence.begin, divide.start()), (sentence.end - len(answer), sentence.end))
    if following and _is_answered_below(text, sentence, following, words):
        return Field((sentence.begin, sentence.end), (following.begin, following.end))
    return None


def _is_answered_below(text: str, sentence: Piece, following: Piece, words: LayoutWords) -> bool:
    """Whether the next line is nothing but an answer, as "Not identified" is under "Necrosis"."""
    if following.line != sentence.line + 1 or following.marker or following.end - following.begin > _LONGEST_ANSWER:
        return False
    first, *rest = text[following.begin : following.end].lower().rstrip(".").split() or [""]
    is_answer = (first == "not" and len(rest) == 1) or (first in words.answers and not rest)
    return is_answer and sentence.opens_line and text[sentence.end - 1] != "." and not sentence.label


def _column_head(text: str, tick: int) -> Span | None:
    """The "Yes" or "No" that stands over a tick, in the nearest line above that has both."""
    start = max(0, tick - _TALLEST_TABLE)
    if not OPTION.search(text, start, tick):
        return None
    *above, own = text[start:tick].split("\n")
    offset = tick - len(own)
    for line in reversed(above):
        offset -= len(line) + 1
        if len(heads := list(OPTION.finditer(line))) > 1:
            head = min(heads, key=lambda head: abs(len(line[: head.start()].expandtabs()) - len(own.expandtabs())))
            return offset + head.start(), offset + head.end()
    return None
