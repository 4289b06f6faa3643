"""Read notes whose mentions and chains are labelled, and pair each with what cTAKES or CLAMP made of it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cas_annotators.coreference.mentions.items import KINDS, Type
from cas_annotators.dialects import load_note
from cas_annotators.errors import InputError
from cas_annotators.files import tables
from cas_annotators.files.walk import list_files
from cas_annotators.note import Mention, Note
from cas_annotators.pipeline import Pipeline
from cas_annotators.settings import Settings


@dataclass(frozen=True, eq=False)
class ChainedNote:
    """A text with all its mentions, each a whole phrase."""

    text: str
    mentions: tuple[Mention, ...]
    chains: tuple[int, ...]  # for each mention the number of its chain, or 0
    invented: bool  # written to teach, so that it is unfit to calibrate on
    upstream: list[Note] = field(default_factory=list)  # the same text from each tool, with our readings


def read_chained(paths: Iterable[Path]) -> list[ChainedNote]:
    """The records of JSON Lines files that have `chains` and are not marked `aside`."""
    notes = []
    for path in paths:
        for number, line in tables.lines(path):
            try:
                record = json.loads(line)
                if "chains" in record and not record.get("aside"):
                    notes.append(parse_chained(record))
            except (ValueError, KeyError, IndexError, TypeError, AttributeError):
                raise InputError(
                    f'{path}, line {number}: not a JSON object of "text", "mentions" ([begin, end, type] within the '
                    f'text, the type one of {", ".join(Type)}) and "chains" (lists of indexes into the mentions)'
                ) from None
    return notes


def parse_chained(record: dict[str, Any]) -> ChainedNote:
    """One record. Raises one of Python's own errors if it is malformed."""
    text = record["text"]
    mentions = tuple(
        Mention(begin=b, end=e, kind=KINDS[Type(name.strip().lower())]) for b, e, name in record["mentions"]
    )
    if not all(0 <= m.begin < m.end <= len(text) and text[m.begin : m.end].strip() for m in mentions):
        raise ValueError
    chains = [0] * len(mentions)
    for number, chain in enumerate(record["chains"], 1):
        for index in chain:
            chains[index] = number
    return ChainedNote(text, mentions, tuple(chains), bool(record.get("invented")))


def add_upstream(notes: Iterable[ChainedNote], folders: Iterable[Path]) -> None:
    """Give each note the XMI files that hold its text. Other files are passed over."""
    by_text = {note.text.rstrip(): note for note in notes}
    pipeline = Pipeline(Settings(only="ellipsis"))
    for folder in folders:
        found = 0
        for path in (path for path in list_files([folder]) if path.suffix.lower() == ".xmi"):
            try:
                loaded = load_note(path.read_bytes())
                if note := by_text.get(loaded.text.rstrip()):
                    note.upstream.append(pipeline.annotate(loaded))
                    found += 1
            except InputError as error:
                raise InputError(f"{path}: {error}") from None
        if not found:
            raise InputError(f"{folder}: no .xmi file there has the text of a labelled note")
