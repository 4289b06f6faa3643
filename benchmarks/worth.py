"""What a cohort builder gains over cTAKES alone: python -m benchmarks.worth [--show FIRST LAST]

Real cTAKES, then `enrich` and `export`, run over 500 sample notes with one dictionary. A pair is a note and a concept,
other than a body part, that some mention affirms of the patient. Changes with a mention in a sentence that the tagger
was trained on are left out. The others are put in a fixed random order, and the first 200 are judged by the verdicts of
labels/worth.tsv. `--show` prints some of them in their context, to be judged; negative places count from the end.
"""

import argparse
import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, NamedTuple

from benchmarks import ctakes_notes
from cas_annotators import Pipeline, Settings, load_note, note_rows
from cas_annotators.files.tables import Table
from cas_annotators.note import Note, Span

VERDICTS = ctakes_notes.ROOT / "labels" / "worth.tsv"
JUDGED = 200
_BODY_PART = "T023"
_CONTEXT = 130  # characters before a mention


class Change(NamedTuple):
    note: str
    cui: str
    added: bool
    cause: str
    spans: list[Span]  # of the mentions that affirm it, before or after
    shown: str


def is_affirmed(status: Any) -> bool:
    return not (status["negated"] or status["uncertain"] or status["conditional"]) and status["subject"] == "patient"


def changes_in(name: str, note: Note, counts: Counter[str]) -> Iterator[Change]:
    concepts = {concept.id: concept for mention in (*note.mentions, *note.readings) for concept in mention.concepts}
    before, after = defaultdict[str, list[Span]](list), defaultdict[str, list[Span]](list)
    for mention in note.mentions:
        for concept in mention.concepts if is_affirmed(asdict(mention.status)) else ():
            before[concept.id].append((mention.begin, mention.end))
    rows, rebuilt = note_rows(note), {}
    for row in filter(is_affirmed, rows):
        for cui in (*row["concepts"], *row["superseded_concepts"]):
            after[cui].append((row["begin"], row["end"]))
            if row["origin"] == "ellipsis":
                rebuilt[cui] = row["resolved_text"]
    clinical = {cui for cui, concept in concepts.items() if _BODY_PART not in concept.tuis}
    counts["pairs_of_ctakes"] += len(clinical & before.keys())
    for cui in sorted(clinical & (before.keys() ^ after.keys())):
        spans = after.get(cui) or before[cui]
        cause = "reading" if cui in rebuilt else "status"
        places = (_in_context(note.text, span) for span in spans[:3])
        shown = " // ".join([f"{concepts[cui].name} {rebuilt.get(cui, '')}", *places])
        yield Change(name, cui, cui in after, cause, spans, shown)


def _in_context(text: str, span: Span) -> str:
    begin, end = span
    return " ".join(f"{text[max(0, begin - _CONTEXT) : begin]}[[{text[begin:end]}]]{text[end : end + 50]}".split())


def all_changes(counts: Counter[str]) -> list[Change]:
    """In an order that depends on the pair alone, so that a change to the product replaces few of the first."""
    pipeline, kept = Pipeline(Settings(dictionary=ctakes_notes.dictionary())), []
    for name, path in ctakes_notes.sample().items():
        note = load_note(pipeline.enrich(path.read_bytes()).data)
        counts.update(notes=1, readings=len(note.readings), mapped=sum(bool(each.concepts) for each in note.readings))
        seen = ctakes_notes.trained_on(name)
        for change in changes_in(name, note, counts):
            if any(begin < stop and start < end for begin, end in change.spans for start, stop in seen):
                counts["left_out_as_trained_on"] += 1
            else:
                kept.append(change)
    return sorted(kept, key=lambda change: hashlib.sha256(f"{change.note} {change.cui}".encode()).digest())


def score() -> dict[str, Any]:
    counts = Counter[str]()
    changes = all_changes(counts)
    table = Table(VERDICTS, lambda cells: {"note": [0]} if cells[0] == "note" else {})
    affirmed = {(note, cui): verdict == "yes" for _, (note, cui, _, _, verdict) in table.rows()}
    kinds = defaultdict[str, Counter[str]](Counter)
    for place, change in enumerate(changes):
        verdict = affirmed.get((change.note, change.cui))
        for kind in ("all", f"added_by_{change.cause}" if change.added else "removed"):
            kinds[kind]["changes"] += 1
            if place < JUDGED:
                kinds[kind]["not_judged" if verdict is None else "right" if verdict == change.added else "wrong"] += 1
    judged = kinds["all"]["right"] + kinds["all"]["wrong"]
    return {**counts, **kinds, "share_right": round(kinds["all"]["right"] / judged, 3)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", type=int, nargs=2, metavar=("FIRST", "LAST"))
    if places := parser.parse_args().show:
        for change in all_changes(Counter())[places[0] : places[1] or None]:
            print(change.note, change.cui, *change.spans[0], "+" if change.added else "-", change.shown, sep="\t")
    else:
        print(json.dumps(score(), indent=2))
