"""Read texts whose ellipses are labelled: JSON Lines, as docs/running-text.md describes them, or brat files."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cas_annotators.errors import InputError
from cas_annotators.evaluation.brat_ellipses import ellipses
from cas_annotators.files.brat import BratNote, find_brat, read_brat
from cas_annotators.files.tables import lines
from cas_annotators.note import Kind, Mention, Note, Span

_KINDS = {"problem": Kind.DISORDER, **{kind.value: kind for kind in Kind}}


@dataclass(frozen=True)
class Expression:
    """An elliptical expression. In a reading, words in `{braces}` are optional."""

    span: Span
    readings: tuple[str, ...]


@dataclass(frozen=True)
class LabelledText:
    """A sentence or a whole note, with all of its ellipses and the spans that are not scored."""

    note: str
    text: str
    expressions: tuple[Expression, ...]
    unclear: tuple[Span, ...]
    mentions: tuple[Mention, ...] = ()  # the upstream tool's

    def as_note(self) -> Note:
        """What the resolver is given."""
        return Note(text=self.text, mentions=self.mentions)


def read_labelled(path: Path) -> list[LabelledText]:
    """The records of a labels file, or the notes of a folder of brat files."""
    if path.is_dir():
        return [_from_brat(name, read_brat(file)) for name, file in find_brat(path).items()]
    texts: list[LabelledText] = []
    for number, line in lines(path):
        if not line.strip():
            continue
        try:
            texts.append(_parse(json.loads(line), len(texts) + 1))
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        except KeyError as error:
            raise InputError(f"{path}, line {number}: {error} is missing") from None
        except (ValueError, TypeError, AttributeError):
            raise InputError(f'{path}, line {number}: not a JSON object of "text" and "ellipses"') from None
    if not texts:
        raise InputError(f"{path}: holds no labelled text")
    return texts


def _from_brat(name: str, note: BratNote) -> LabelledText:
    """Its entities are left out of `mentions`: they are the answers, and no longer what upstream marked."""
    found = list(ellipses(note))
    expressions = tuple(Expression(span, readings) for span, readings in found if readings)
    return LabelledText(name, note.text, expressions, (*note.unclear, *(span for span, known in found if not known)))


def _parse(record: dict[str, Any], number: int) -> LabelledText:
    text = record["text"]
    if not isinstance(text, str):
        raise InputError('"text" is not a string')
    expressions = []
    for ellipsis in record["ellipses"]:
        readings = ellipsis["readings"]
        if not (isinstance(readings, list) and readings and all(isinstance(reading, str) for reading in readings)):
            raise InputError('"readings" is not a list of strings')
        expressions.append(Expression(_span(ellipsis["begin"], ellipsis["end"], text), tuple(readings)))
    unclear = tuple(_span(begin, end, text) for begin, end in record.get("unclear", ()))
    marked = sorted((_span(begin, end, text), kind) for begin, end, kind in record.get("upstream", ()))
    mentions = tuple(Mention(begin=begin, end=end, kind=_KINDS.get(kind, Kind.OTHER)) for (begin, end), kind in marked)
    return LabelledText(str(record.get("note", record.get("id", number))), text, tuple(expressions), unclear, mentions)


def _span(begin: int, end: int, text: str) -> Span:
    if not (isinstance(begin, int) and isinstance(end, int)):
        raise InputError("an offset is not an integer; write it without quotes or a decimal point")
    if not 0 <= begin < end <= len(text):
        raise InputError("a span does not lie in its text")
    return begin, end
