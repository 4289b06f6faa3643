"""Join the labels to their text, and print them as JSON Lines, as `cas-annotators train` and `evaluate` read them.

Usage: python -m labels.restore {notes,calibration,sentences,corrections} TEXT_FOLDER
"""

import json
import lzma
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from labels.markup import Pieces, parse

HERE = Path(__file__).parent


def notes(folder: Path) -> Iterator[dict]:
    """The whole notes, with their ellipses, mentions, chains and statuses."""
    return map(spelled, with_text("notes", folder))


def with_text(name: str, folder: Path) -> Iterator[dict]:
    """The records of a file of whole notes' labels."""
    for label in _records(HERE / f"{name}.jsonl"):
        yield label | {"text": label.get("text") or _source(folder, label["id"])}


def calibration(folder: Path) -> Iterator[dict]:
    """Each whole note three times: with no upstream mentions, with cTAKES', and with its labelled ones."""
    marked = {record["id"]: record["mentions"] for record in _records(HERE / "ctakes_mentions.jsonl")}
    for note in notes(folder):
        concepts = [mention for mention in note["mentions"] if mention[2] not in ("person", "pronoun")]
        for upstream in ([], marked[note["id"]], concepts):
            yield {key: note[key] for key in ("id", "text", "ellipses", "unclear")} | {"upstream": upstream}


def sentences(folder: Path) -> Iterator[dict]:
    """The sentences of public text, and the written ones."""
    for name in ("sample_notes", "literature"):
        yield from _cut_out(HERE / f"{name}.jsonl", folder)
    yield from written_in(HERE.glob("written/*.txt"))


def corrections(folder: Path) -> Iterator[dict]:
    """The second round: sentences on which a model of the first was unsure, or disagreed with their label."""
    yield from _cut_out(HERE / "corrections.jsonl", folder)
    yield from written_in(HERE.glob("corrections/*.txt"))


def _cut_out(path: Path, folder: Path) -> Iterator[dict]:
    for label in _records(path):
        text = _source(folder, label["note"])[slice(*label.pop("sentence"))]
        yield spelled({"text": text, "ellipses": []} | label)


def written_in(files: Iterable[Path]) -> Iterator[dict]:
    """The labels of files of marked lines."""
    for path in sorted(files):
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            yield spelled({"note": f"{path.stem}:{number}", **parse(line)})


def _records(path: Path) -> Iterator[dict]:
    return map(json.loads, path.read_text("utf-8").splitlines())


def _source(folder: Path, name: str) -> str:
    """A sample note by its id, or a line of a text file as `FILE:NUMBER`."""
    file, _, line = name.partition(":")
    return _lines(folder / f"{file}.txt.xz")[int(line) - 1] if line else _notes(folder)[name]


@cache
def _lines(path: Path) -> list[str]:
    return lzma.decompress(path.read_bytes()).decode().split("\n")


@cache
def _notes(folder: Path) -> dict[str, str]:
    records = map(json.loads, filter(None, _lines(folder / "clinical_notes.jsonl.xz")))
    return {note["id"]: note["text"] for note in records}


def spelled(label: dict) -> dict:
    """`label` with each reading spelled out from its pieces."""

    def spell(pieces: Pieces) -> str:
        return "".join(piece if isinstance(piece, str) else label["text"][slice(*piece)] for piece in pieces)

    return label | {"ellipses": [e | {"readings": list(map(spell, e["readings"]))} for e in label["ellipses"]]}


if __name__ == "__main__":
    parts = {part.__name__: part for part in (notes, calibration, sentences, corrections)}
    if len(sys.argv) != 3 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    for record in parts[sys.argv[1]](Path(sys.argv[2])):
        print(json.dumps(record))
