"""Score status, beside medspaCy's ConText and cTAKES' own: python -m benchmarks.status [--cues] [--errors]

--cues prints the precision of each cue, and --errors the errors, on the whole notes that are not kept aside.
"""

import json
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchmarks import ctakes_notes, status_medspacy
from cas_annotators.dialects import load_note
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.status import Explanation, StatusReader
from cas_annotators.note import Kind, Mention, Status
from labels import restore

DATA = ctakes_notes.DATA
ABSENT = ("negated", "uncertain", "conditional", "not_patient")
# Left out of the whole notes: their labels negate these words, while the public sets affirm them.
NORMAL = re.compile(r"(?:afebrile|anicteric|asymptomatic|nontender)\b", re.IGNORECASE)
Labels = dict[str, bool]


@dataclass(frozen=True)
class Text:
    """A text, its mentions with upstream's status, and what the labels say of each."""

    text: str
    mentions: list[Mention]
    labels: list[Labels]


def kit(name: str) -> Iterator[Text]:
    """A public set, with upstream's status unset."""
    for line in (DATA / "other_text" / f"{name}.jsonl").read_text("utf-8").splitlines():
        record = json.loads(line)
        mentions = [Mention(begin=s.pop("begin"), end=s.pop("end"), kind=Kind.DISORDER) for s in record["status"]]
        yield Text(record["text"], mentions, record["status"])


def whole_notes(*, aside: bool) -> Iterator[Text]:
    """The disorders and findings that cTAKES marks inside a labelled problem, which gives them their labels."""
    files = ctakes_notes.labelled()
    for record in restore.notes(DATA / "text"):
        if record["aside"] != aside:
            continue
        problems = [
            (b, e, record["status"].get(str(i), []))
            for i, (b, e, kind) in enumerate(record["mentions"])
            if kind == "problem"
        ]
        note, found = load_note(files[record["id"]].read_bytes()), {}
        for mention in note.mentions:
            states = next((s for begin, end, s in problems if begin <= mention.begin and mention.end <= end), None)
            is_problem = mention.kind in (Kind.DISORDER, Kind.FINDING) and not NORMAL.match(note.text, mention.begin)
            if is_problem and states is not None and "unscored" not in states:
                labels = {name: name in states for name in ABSENT} | {
                    "not_patient": "family" in states or "other" in states
                }
                found.setdefault((mention.begin, mention.end), (mention, labels))
        yield Text(note.text, [mention for mention, _ in found.values()], [labels for _, labels in found.values()])


def labels_of(status: Status) -> Labels:
    flags = {name: getattr(status, name) for name in ("negated", "uncertain", "conditional", "historical")}
    return flags | {"not_patient": status.subject != "patient"}


def is_present(labels: Labels) -> bool:
    return not any(labels[name] for name in ABSENT)


def explain(texts: Sequence[Text], *, with_upstream: bool = True) -> tuple[list[Explanation], float]:
    """Our answer for each mention, and the CPU seconds taken, the analysis of the text included."""
    reader = StatusReader(Knowledge())
    reader.read("The lists are loaded.", [(0, 3)])
    start = time.process_time()
    found = [
        reader.explain(text.text, [(m.begin, m.end)], m.status if with_upstream else Status(), kind=m.kind)
        for text in texts
        for m in text.mentions
    ]
    return found, time.process_time() - start


def f1_scores(gold: Sequence[Labels], answers: Sequence[Labels]) -> str:
    counts = defaultdict[str, Counter[str]](Counter)
    for labels, answer in zip(gold, answers, strict=True):
        for name, wanted in labels.items():
            counts[name].update(right=wanted and answer[name], given=answer[name], wanted=wanted)
    return "  ".join(f"{name} {2 * c['right'] / (c['given'] + c['wanted']):.3f}" for name, c in sorted(counts.items()))


def score(title: str, texts: Sequence[Text], *, has_upstream: bool = False) -> None:
    gold = [labels for text in texts for labels in text.labels]
    upstream = [labels_of(mention.status) for text in texts for mention in text.mentions]
    characters = sum(len(text.text) for text in texts)
    print(f"{title}: {len(texts)} texts, {len(gold)} mentions; F1, and CPU time for 3,000 characters")
    systems = {"cTAKES": (upstream, 0.0)} if has_upstream else {}
    for name, used in ({"ours after cTAKES": True, "ours alone": False} if has_upstream else {"ours": False}).items():
        found, seconds = explain(texts, with_upstream=used)
        systems[name] = [labels_of(each.status) for each in found], seconds
    systems["medspaCy ConText"] = status_medspacy.run([(t.text, [(m.begin, m.end) for m in t.mentions]) for t in texts])
    for name, (answers, seconds) in systems.items():
        line = f"  {name:18} {f1_scores(gold, answers)}"
        if has_upstream:
            right = [is_present(a) == is_present(g) for a, g in zip(answers, gold, strict=True)]
            spoiled = sum(
                not r and is_present(u) == is_present(g) for r, u, g in zip(right, upstream, gold, strict=True)
            )
            line += (
                f"  present or not {100 * sum(right) / len(gold):.1f}%  spoiled {1000 * spoiled / len(gold):.1f}/1000"
            )
        print(line + (f"  {3e6 * seconds / characters:.1f} ms" if seconds else ""))


def study(texts: Sequence[Text]) -> None:
    """How often each cue's claim is right, or the mentions that are wrongly present or absent."""
    cases = [(text.text, *pair) for text in texts for pair in zip(text.mentions, text.labels, strict=True)]
    counts = defaultdict[tuple[str, bool, str], Counter[bool]](Counter)
    for (text, mention, labels), found in zip(cases, explain(texts)[0], strict=True):
        answer = labels_of(found.status)
        cues = {cue.attribute.replace("subject", "not_patient"): text[cue.begin : cue.end] for cue in found.cues}
        for name in cues.keys() & labels.keys():
            counts[name, answer[name], " ".join(cues[name].lower().split())][answer[name] == labels[name]] += 1
        if "--errors" in sys.argv and is_present(answer) != is_present(labels):
            said = [[name for name in ABSENT if each[name]] for each in (labels, labels_of(mention.status), answer)]
            before, after = text[max(0, mention.begin - 90) : mention.begin], text[mention.end : mention.end + 40]
            print(*said, cues, repr(f"{before}<<{text[mention.begin : mention.end]}>>{after}"))
    for (name, value, cue), count in sorted(counts.items()) if "--cues" in sys.argv else ():
        print(f"{name:12}{value!s:6}{cue:32}{count[True]:4} of {count.total()}")


def main() -> None:
    if sys.argv[1:]:
        study(list(whole_notes(aside=False)))
        return
    score("NegEx kit", list(kit("negex")))
    score("Case reports", list(kit("case_reports")))
    score("Whole notes kept aside", list(whole_notes(aside=True)), has_upstream=True)
    score("Whole notes that the cues were written on", list(whole_notes(aside=False)), has_upstream=True)


if __name__ == "__main__":
    main()
