"""CPU time of real cTAKES per note: python -m benchmarks.ctakes_time ../shared/data/notes/ctakes

The texts are those of the XMI files given. The dictionary holds the terms that are marked in them, so the assertion
models get as many mentions as the stock dictionary would give them.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from cas_annotators.note import Note
from cas_annotators.pipeline import load_note
from interop import ctakes


def dictionary_lines(note: Note) -> Iterator[str]:
    for mention in note.mentions:
        term = " ".join(note.text[mention.begin : mention.end].split())
        yield from (f"{concept.cui}|{tui}|{term}\n" for concept in mention.concepts for tui in concept.tuis)


def measure(folder: Path, scratch: Path) -> dict[str, int]:
    notes = {path.stem: load_note(path.read_bytes()) for path in sorted(folder.glob("*.xmi"))}
    texts, dictionary, seconds = scratch / "texts", scratch / "terms.bsv", scratch / "seconds"
    texts.mkdir()
    for name, note in notes.items():
        (texts / f"{name}.txt").write_text(note.text, "utf-8")
    dictionary.write_text("".join(sorted({x for note in notes.values() for x in dictionary_lines(note)})), "utf-8")
    result = {"notes": len(notes), "mean_characters": sum(len(note.text) for note in notes.values()) // len(notes)}
    for piper in (ctakes.Piper.BASIC, ctakes.Piper.CLINICAL):
        ctakes.run(piper, texts, "-o", seconds, dictionary=dictionary, main=ctakes.HERE / "CpuTime.java")
        result[f"{piper}_ms"] = round(1000 * float(seconds.read_text("utf-8")))
    return result


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print(json.dumps(measure(Path(sys.argv[1]), Path(temporary))))
