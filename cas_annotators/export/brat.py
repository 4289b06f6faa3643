"""A note and its rows as brat's standoff files."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from cas_annotators.errors import InputError
from cas_annotators.export.output import Folder, Writer, encode
from cas_annotators.export.reading import NoteRows
from cas_annotators.export.rows import Row
from cas_annotators.export.tables import spell_fragments, without_controls
from cas_annotators.files.brat import FLAGS, READ_AS, SUBJECTS, UNCLEAR
from cas_annotators.mapping.source import CUI
from cas_annotators.note import Kind

_CONFIGURATION = "annotation.conf"
_ON_ONE_LINE = re.compile(r"\S+(?: +\S+)*")


class Brat(Writer):
    """Never writes over a file that differs, since it may hold a reviewer's corrections."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def add(self, document: NoteRows) -> int:
        stem = self._folder.stem_for(document)
        content, entities = annotations(document)
        files = {f"{stem}.txt": document.text, f"{stem}.ann": content}
        with self._folder.name_faults():
            missing = [name for name, text in files.items() if _is_missing(self._folder.root / name, text)]
        if not (self._folder.root / _CONFIGURATION).exists():
            self._folder.write(_CONFIGURATION, _configuration(), document)
        for name in missing:
            self._folder.write(name, files[name], document)
        return entities

    def finish(self) -> None:
        """Each document is complete in itself."""


def annotations(document: NoteRows) -> tuple[str, int]:
    """The content of a note's `.ann` file, and the number of its entities."""
    shown = {row["id"]: pieces for row in document.rows if (pieces := _pieces(document.text, row))}
    rows = [row for row in document.rows if row["id"] in shown]
    return "".join([f"{line}\n" for line in _lines(document.text, rows, shown)]), len(rows)


def _is_missing(path: Path, text: str) -> bool:
    if not path.exists():
        return True
    if not path.is_file() or path.read_bytes() != encode(text):
        raise InputError(f"{path} exists and differs, so it may hold corrections; export to another folder")
    return False


def _pieces(text: str, row: Row) -> list[tuple[int, int]]:
    """Its fragments, cut where they cross a line or a tab."""
    return [match.span() for begin, end in row["fragments"] for match in _ON_ONE_LINE.finditer(text, begin, end)]


def _lines(text: str, rows: list[Row], pieces: dict[int, list[tuple[int, int]]]) -> Iterator[str]:
    attributes, references = count(1), count(1)
    chains: dict[int, list[str]] = {}
    for row in rows:
        entity, spans = f"T{row['id']}", pieces[row["id"]]
        words = " ".join(text[begin:end] for begin, end in spans)
        yield f"{entity}\t{row['type'].title()} {spell_fragments(spans)}\t{words}"
        yield from (f"A{next(attributes)}\t{flag.title()} {entity}" for flag in FLAGS if row.get(flag))
        if row["subject"] != "patient":
            subject = row["subject"] if row["subject"] in SUBJECTS else "other"
            yield f"A{next(attributes)}\tSubject {entity} {subject}"
        for concept, name in zip(row["concepts"], row["concept_names"], strict=True):
            yield f"N{next(references)}\tReference {entity} {_reference(concept)}\t{_one_line(name or concept)}"
        if remark := _remark(row):
            yield f"#{row['id']}\tAnnotatorNotes {entity}\t{_one_line(remark)}"
        if row["chain"]:
            chains.setdefault(row["chain"], []).append(entity)
    yield from (f"*\tEquiv {' '.join(members)}" for _, members in sorted(chains.items()) if len(members) > 1)


def _reference(concept: str) -> str:
    concept = "_".join(concept.split())
    if CUI.fullmatch(concept):
        return f"UMLS:{concept}"
    return concept if ":" in concept.strip(":") else f"Code:{concept}"


def _remark(row: Row) -> str:
    remarks = []
    if row["rule"] is not None:
        remarks.append(f'{READ_AS} "{row["resolved_text"]}" ({row["rule"]}, confidence {row["confidence"]}).')
    if row["chain_rule"]:
        confidence = "" if row["chain_confidence"] is None else f" (confidence {row['chain_confidence']})"
        remarks.append(f"Linked by the rule {row['chain_rule']}{confidence}.")
    for cue, (begin, end) in zip(row["cues"], row["cue_spans"], strict=True):
        attribute, _, words = cue.partition("=")
        remarks.append(f'Cue for {attribute}: "{words}" ({begin} {end}).')
    if row["relative"]:
        remarks.append(f"Relative: {row['relative']}.")
    return " ".join(remarks)


def _one_line(text: str) -> str:
    return without_controls(" ".join(text.split()))


def _configuration() -> str:
    sections = {
        "entities": [name.title() for name in (*Kind, UNCLEAR)],
        "relations": [
            "Equiv\tArg1:<ENTITY>, Arg2:<ENTITY>, <REL-TYPE>:symmetric-transitive",
            "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>",
        ],
        "events": [],
        "attributes": [
            *(f"{flag.title()}\tArg:<ENTITY>" for flag in FLAGS),
            f"Subject\tArg:<ENTITY>, Value:{'|'.join(SUBJECTS)}",
        ],
    }
    return "\n".join(f"[{name}]\n" + "".join(f"{line}\n" for line in lines) for name, lines in sections.items())
