"""Measure coreference on the reference data: accuracy with given mentions, and CPU time on real XMI.

    python benchmarks/coreference.py [../shared]

Accuracy from XMI is measured from the outside, by `../shared/tools/score.py notes ../shared/data/notes`.
"""

import gc
import json
import sys
import time
from dataclasses import replace
from pathlib import Path

from cas_annotators.coreference.mentions.items import KINDS, Type
from cas_annotators.coreference.resolver import CoreferenceResolver
from cas_annotators.dialects import load_note
from cas_annotators.evaluation.chains import Evaluation
from cas_annotators.note import Mention, Note

METHODS = ("default", "jindal-roth")


def labelled_sets(data):
    """The labelled notes. Every third, in the order of their ids, was kept aside while the rules were written."""

    def read(folder):
        lines = (data / folder / "labels.jsonl").read_text("utf-8").splitlines()
        return sorted((note for note in map(json.loads, lines) if "chains" in note), key=lambda note: note["id"])

    notes = read("notes")
    return {"notes": notes, "kept aside": notes[2::3], "human chains": read("human_chains")}


def evaluate(notes, method):
    resolver, evaluation = CoreferenceResolver(method=method), Evaluation()
    for note in notes:
        mentions = [Mention(begin=begin, end=end, kind=KINDS[Type(name)]) for begin, end, name in note["mentions"]]
        gold = [[(mentions[i].begin, mentions[i].end) for i in chain] for chain in note["chains"]]
        found = [[(m.begin, m.end) for m in chain.members] for chain in resolver.link(note["text"], mentions)]
        evaluation.add(mentions, gold, found)
    return evaluation.tallies


def joined(notes):
    """One note that holds them all."""
    text, mentions = "", []
    for note in notes:
        mentions += [replace(m, begin=m.begin + len(text), end=m.end + len(text)) for m in note.mentions]
        text += note.text + "\n\n"
    return Note(text=text, mentions=tuple(mentions))


def milliseconds(resolver, notes):
    """The CPU time of one run over the notes."""
    start = time.process_time()
    for note in notes:
        resolver.resolve(note)
    return 1000 * (time.process_time() - start)


def report_accuracy(data):
    print("set           method       all    i2b2 scale  concepts  people  link precision")
    for name, notes in labelled_sets(data).items():
        for method in METHODS:
            tallies = evaluate(notes, method)
            everything = tallies["all"]
            print(
                f"{name:14}{method:13}{everything.mean('conll'):<7.3f}{everything.mean('i2b2'):<12.3f}"
                f"{tallies['concepts'].mean('conll'):<10.3f}{tallies['person'].mean('conll'):<8.3f}"
                f"{everything.score('muc').precision:.3f}"
            )


def growth(resolver, tens):
    """How many times as long ten notes take as one text than one of them does, at the best of three runs."""
    long, short = [joined(ten) for ten in tens], [note for ten in tens for note in dict.fromkeys(ten)]
    whole, apart = (min(milliseconds(resolver, each) / len(each) for _ in range(3)) for each in (long, short))
    return whole / apart


def report_speed(data):
    """The time of a note is that of the first run, which meets each note's phrases for the first time."""
    print("tool    method       ms a note  ten different notes as one  one note ten times over")
    for tool in ("ctakes", "clamp"):
        first, *notes = (load_note(path.read_bytes()) for path in sorted((data / "notes" / tool).glob("*.xmi")))
        gc.freeze()  # a real run holds one note, so the collector should not walk all of these
        different = [notes[start : start + 10] for start in range(0, len(notes) - 9, 10)]
        for method in METHODS:
            resolver = CoreferenceResolver(method=method)
            resolver.resolve(first)  # loads the lists
            each = milliseconds(resolver, notes) / len(notes)
            ratios = (growth(resolver, tens) for tens in (different, [[note] * 10 for note in notes[:10]]))
            print(f"{tool:8}{method:13}{each:<11.1f}" + "".join(f"x{ratio:<27.1f}" for ratio in ratios).rstrip())
    print()


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "../shared") / "data"
    report_speed(folder)
    report_accuracy(folder)
