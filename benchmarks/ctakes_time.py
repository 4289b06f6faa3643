"""CPU time a note of real cTAKES, of its coreference module, and of ours: python -m benchmarks.ctakes_time

The texts are those of every second reference cTAKES file. The dictionary holds the terms marked in them, so the
models get as many mentions as the stock dictionary would give them.
"""

import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.ctakes_notes import DATA
from cas_annotators import Pipeline, Settings, load_note
from cas_annotators.note import Note
from interop import ctakes

PIPERS = (ctakes.Piper.BASIC, ctakes.Piper.CLINICAL, ctakes.Piper.COREFERENCE)


def dictionary_lines(note: Note) -> Iterator[str]:
    for mention in note.mentions:
        term = " ".join(note.text[mention.begin : mention.end].split())
        yield from (f"{concept.cui}|{tui}|{term}\n" for concept in mention.concepts for tui in concept.tuis)


def ours(files: list[bytes], settings: Settings) -> int:
    """Milliseconds from XMI to XMI. The first file loads the models, and no file is seen twice."""
    pipeline = Pipeline(settings)
    pipeline.enrich(files[0])
    start = time.process_time()
    for data in files[1:]:
        pipeline.enrich(data)
    return round(1000 * (time.process_time() - start) / len(files[1:]))


def measure(folder: Path, scratch: Path) -> dict[str, int]:
    files = [path.read_bytes() for path in sorted(folder.glob("*.xmi"))[::2]]
    notes = list(map(load_note, files))
    texts, dictionary, seconds = scratch / "texts", scratch / "terms.bsv", scratch / "seconds"
    texts.mkdir()
    for number, note in enumerate(notes):
        (texts / f"{number}.txt").write_text(note.text, "utf-8")
    dictionary.write_text("".join(sorted({x for note in notes for x in dictionary_lines(note)})), "utf-8")
    result = {"notes": len(notes), "mean_characters": sum(len(note.text) for note in notes) // len(notes)}
    for piper in PIPERS:
        main = ctakes.HERE / "CpuTime.java"
        ctakes.run(piper, texts, "-o", seconds, dictionary=dictionary, release=piper.release, main=main)
        result[f"{piper}_ms"] = round(1000 * float(seconds.read_text("utf-8")))
    return result | {"our_coreference_ms": ours(files, Settings(only="coreference"))}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print(json.dumps(measure(DATA / "notes" / "ctakes", Path(temporary))))
