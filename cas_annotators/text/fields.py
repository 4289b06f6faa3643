"""The fields of forms: labels with their answers."""

import re
from dataclasses import dataclass

from cas_annotators.note import Span
from cas_annotators.text.boundaries import Piece
from cas_annotators.text.items import ListItem
from cas_annotators.text.marks import GAP
from cas_annotators.text.vocabulary import LayoutWords

_DIVIDE = re.compile(rf":(?!(?<=\d:)\d)|(?<=[\w)])\?(?= )|={{1,2}}|\.{{3,}}|{GAP.pattern}|  | [-\u2013\u2014]+ ")
_LONGEST_LABEL = 120


@dataclass(frozen=True, slots=True)
class Field:
    """A label and its answer: "Fever: no", "Fever? No", "Fever - no", two columns, or "Fever [ ] yes [x] no"."""

    label: Span
    answer: Span  # empty if no box is ticked


def find_field(text: str, sentence: Piece, words: LayoutWords) -> Field | None:
    """The field that a sentence is, if it is one."""
    for divide in _DIVIDE.finditer(text, sentence.begin + 1, min(sentence.end, sentence.begin + _LONGEST_LABEL)):
        answer = text[divide.end() : sentence.end].lstrip(" \t:|-\u00a0")
        if answer and (divide[0] != "  " or answer.lower().rstrip(".") in words.answers):
            return Field((sentence.begin, divide.start()), (sentence.end - len(answer), sentence.end))
    return None


def ticked_fields(text: str, items: list[ListItem], words: LayoutWords) -> dict[int, Field]:
    """The fields whose answers are checkboxes, by where their labels start."""
    fields: dict[int, Field] = {}
    for item in items:
        if (
            item.checked is None
            or not item.lead_in
            or text[item.begin : item.end].lower().strip(".,/ ") not in words.answers
        ):
            continue
        if item.checked or item.lead_in[0] not in fields:
            fields[item.lead_in[0]] = Field(item.lead_in, (item.begin, item.end if item.checked else item.begin))
    return fields
