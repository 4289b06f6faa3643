"""Coreference on the labelled notes that were kept aside: python -m benchmarks.coreference

The headline is MUC F1 among problems, tests and treatments. The reference scorer aligns each chain with the labels.
"""

import gc
import json
import runpy
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks import ctakes_notes
from benchmarks.ellipsis import tool as run_tool
from cas_annotators import Chain, Note, Pipeline, Settings
from cas_annotators.coreference.mentions.items import KINDS, Type
from cas_annotators.coreference.resolver import CoreferenceResolver
from cas_annotators.dialects import load_note
from cas_annotators.note import Mention
from cas_annotators.text import analyse
from labels import chains, restore

DATA = ctakes_notes.DATA
TOOL = runpy.run_path(str(DATA.parent / "tools" / "score.py"))
CONCEPTS = ("problem", "test", "treatment")
BANDS = (0.0, 0.6, 0.7, 0.8, 0.9)  # of confidence

Labelled = dict[str, Any]
Run = list[tuple[Labelled, Sequence[Chain]]]


def given(notes: Iterable[Labelled], resolver: CoreferenceResolver) -> Run:
    """The chains of the labelled mentions."""

    def mentions(note: Labelled) -> list[Mention]:
        return [Mention(begin=begin, end=end, kind=KINDS[Type(name)]) for begin, end, name in note["mentions"]]

    return [(note, resolver.link(note["text"], mentions(note))) for note in notes]


def with_readings(notes: Iterable[Labelled], files: Mapping[str, Path]) -> list[tuple[Labelled, Note]]:
    """Each note that has an XMI file, as the coreference step gets it."""
    pipeline = Pipeline(Settings(only="ellipsis"))
    return [
        (note, pipeline.annotate(load_note(files[note["id"]].read_bytes()))) for note in notes if note["id"] in files
    ]


def aligned(note: Labelled, chain: Chain) -> list[int | None]:
    """For each member, the labelled mention that it is."""
    exact = {(begin, end): number for number, (begin, end, _) in enumerate(note["mentions"])}
    spans = [(member.begin, member.end) for member in chain.members]
    return [exact[span] if span in exact else TOOL["align"](note, [[span]], set())[0][0] for span in spans]


def scores(run: Run) -> str:
    """MUC among concepts and among people, and the share of chain members that are no labelled mention."""
    groups = [[aligned(note, chain) for chain in found] for note, found in run]
    result = TOOL["score_chains"]([note for note, _ in run], groups)
    members = [member for note in groups for chain in note for member in chain]
    concepts = result["concepts"]
    figures = (concepts["muc"], concepts["link_p"], concepts["link_r"], result["person"]["muc"], result["all"]["mean"])
    return "".join(f"{figure:<11.3f}" for figure in (*figures, members.count(None) / len(members)))


def judged(run: Run) -> Iterator[tuple[bool, float, bool]]:
    """For each link: whether it is between people, its confidence, and whether it is right."""
    for note, found in run:
        entity = {member: -1 - number for number, chain in enumerate(note["chains"]) for member in chain}
        for chain in found:
            numbers = [entity.get(number, number) for number in aligned(note, chain)]
            people = any(member.mention.kind == "person" for member in chain.members)
            for place, member in enumerate(chain.members[1:], 1):
                yield people, member.confidence or 0, numbers[place] is not None and numbers[place] in numbers[:place]


def report_calibration(name: str, run: Run) -> None:
    links, promised, right = Counter[str](), Counter[str](), Counter[str]()
    for people, confidence, is_right in judged(run):
        band = "people" if people else f"from {max(low for low in BANDS if low <= confidence)}"
        links[band] += 1
        promised.update({band: confidence})
        right[band] += is_right
    for band, count in sorted(links.items()):
        print(f"{name:13}{band:10}{count:<7}{promised[band] / count:<12.2f}{right[band] / count:.2f}")


def milliseconds(resolver: CoreferenceResolver, notes: Sequence[Note]) -> float:
    """CPU time for 3,000 characters, without the analysis of the text, which all steps share."""
    seconds = 0.0
    for note in notes:
        analysis = analyse(note.text, resolver.knowledge)
        _ = analysis.tokens, analysis.sections, analysis.labels, analysis.unwrapped
        start = time.process_time()
        resolver.resolve(note)
        seconds += time.process_time() - start
    return 3e6 * seconds / sum(len(note.text) for note in notes)


def joined(notes: Iterable[Note]) -> Note:
    """One note that holds them all."""
    text, mentions = "", list[Mention]()
    for note in notes:
        mentions += [replace(m, begin=m.begin + len(text), end=m.end + len(text)) for m in note.mentions]
        text += note.text + "\n\n"
    return Note(text=text, mentions=tuple(mentions))


def report_speed(resolver: CoreferenceResolver) -> None:
    notes = [load_note(path.read_bytes()) for path in sorted((DATA / "notes" / "ctakes").glob("*.xmi"))]
    gc.freeze()  # a real run holds one note, so the collector should not walk all of these
    runs = {
        "new notes": notes,
        "the same again": notes,
        "all as one": [joined(notes)],
        "five times that": [joined(notes * 5)],
    }
    print(
        "\nms of CPU for 3,000 characters:",
        *(f"{name} {milliseconds(resolver, each):.1f};" for name, each in runs.items()),
    )


def main() -> None:
    aside = [note for note in restore.notes(DATA / "text") if note["aside"]]
    longer = [note for note in chains.with_real_output(DATA) if note["aside"]]
    human = list(map(json.loads, (DATA / "human_chains" / "labels.jsonl").read_text("utf-8").splitlines()))
    files = {tool: {path.stem: path for path in (DATA / "notes" / tool).glob("*.xmi")} for tool in ("ctakes", "clamp")}
    from_xmi = {
        "varied, from cTAKES": with_readings(aside, ctakes_notes.labelled()),
        "longer, from cTAKES": with_readings(longer, files["ctakes"]),
        "longer, from CLAMP": with_readings(longer, files["clamp"]),
    }
    print(
        f"{'method':13}{'notes':31}",
        *(f"{name:10}" for name in ("F1", "precision", "recall", "people", "all", "stray")),
    )
    for method in ("jindal-roth", "default"):
        resolver = CoreferenceResolver(method=method)
        sets = {"varied": aside, "longer": longer, "human chains": human}
        runs = {f"{name}, given": given(notes, resolver) for name, notes in sets.items()}
        runs |= {name: [(labels, resolver.resolve(note)) for labels, note in each] for name, each in from_xmi.items()}
        for name, run in runs.items():
            print(f"{method:13}{f'{name} ({len(run)})':32}{scores(run)}")
    print(f"\n{'mentions':13}{'band':10}{'links':7}{'confidence':12}right")
    report_calibration("given", runs["varied, given"])
    report_calibration("from cTAKES", runs["varied, from cTAKES"])
    print("\ncase reports:", run_tool("probe.py", "links", DATA / "other_text" / "case_reports.jsonl"))
    report_speed(resolver)


if __name__ == "__main__":
    main()
