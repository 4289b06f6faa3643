"""Score a folder of XMI against a folder of corrected brat files."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cas_annotators.dialects.recognise import without_cycle_collection
from cas_annotators.errors import InputError
from cas_annotators.evaluation.bootstrap import Counts, paired
from cas_annotators.evaluation.comparison import MEASURES, Agreement, compare
from cas_annotators.evaluation.phrases import Estimate, estimate
from cas_annotators.export.brat import annotations
from cas_annotators.export.output import stem
from cas_annotators.export.reading import NoteRows, RowOptions, default_jobs, read_all
from cas_annotators.files.brat import find_brat, parse_brat, read_brat
from cas_annotators.files.walk import Found, walk


@dataclass
class ScoredRun:
    """For each measure, the counts of each note of the gold."""

    counts: dict[str, dict[str, Counts]] = field(default_factory=lambda: {measure: {} for measure in MEASURES})
    errors: dict[str, list[dict[str, str]]] = field(default_factory=lambda: {measure: [] for measure in MEASURES})
    ignored: list[str] = field(default_factory=list)  # lines of the gold, each with the reason
    unscored: int = 0  # files of the run that have no gold

    @property
    def notes(self) -> int:
        return len(self.counts[MEASURES[0]])

    def figures(self, measure: str, other: "ScoredRun | None" = None) -> dict[str, Any]:
        """Precision, recall and F1 with their intervals over notes; and how the F1 differs from that of `other`."""
        counts = self._in_order(measure)
        right, found, gold = map(sum, zip(*counts, strict=True))
        scores = estimate(counts) if found + gold else dict.fromkeys(("precision", "recall", "f1"), Estimate(1, 1, 1))
        figures: dict[str, Any] = {name: round(float(score.value), 4) for name, score in scores.items()}
        figures["intervals"] = {name: [round(score.low, 4), round(score.high, 4)] for name, score in scores.items()}
        figures |= {"right": right, "found": found, "gold": gold}
        if other:
            gain = paired(counts, other._in_order(measure))
            figures["against"] = {
                "f1": round(scores["f1"].value - gain.value, 4) + 0.0,  # never -0.0
                "difference": round(gain.value, 4),
                "interval": [round(gain.low, 4), round(gain.high, 4)],
                "p": round(gain.p, 4),
            }
        return figures

    def _in_order(self, measure: str) -> list[Counts]:
        return [counts for _, counts in sorted(self.counts[measure].items())]


def score_run(run: Path, gold: Path, options: RowOptions, *, jobs: int | None, errors: bool = False) -> ScoredRun:
    """Every note of `gold` must be in `run`, with the same text: a score of some other set of notes would mislead."""
    scored, labelled = ScoredRun(), find_brat(gold)
    files = [found for found in walk([run]) if not found.passed_over]
    names = _gold_names(files, labelled)
    scored.unscored = len(files) - len(names)
    if missing := sorted(labelled.keys() - names.values()):
        others = f", nor for {len(missing) - 1:,} more" * (len(missing) > 1)
        raise InputError(f"{run} has no XMI file for {labelled[missing[0]]}{others}")
    wanted = (found for found in files if found.path in names)
    with closing(read_all(wanted, options, jobs or default_jobs([run]))) as documents:
        for document in documents:
            if not isinstance(document, NoteRows):
                raise InputError(f"{document.path}: {document.problem or document.passed_over}")
            name = names[document.source]
            agreements, ignored = _score_note(document, labelled[name])
            scored.ignored += ignored
            for measure, agreement in agreements.items():
                scored.counts[measure][name] = agreement.tally
                scored.errors[measure] += _listed(name, agreement) if errors else ()
    return scored


@without_cycle_collection()
def _score_note(document: NoteRows, gold: Path) -> tuple[dict[str, Agreement], list[str]]:
    """The run is read as its export would be, so that the two sides cannot differ in form."""
    corrected = read_brat(gold)
    own = parse_brat(document.text, annotations(document)[0], str(document.source))
    if not _is_same(own.text, corrected.text):
        raise InputError(f"{gold.with_suffix('.txt')} is not the text of {document.source}")
    return compare(corrected, own), corrected.ignored


def _is_same(text: str, other: str) -> bool:
    """But for white space that leaves the offsets as they are."""
    return text == other or re.sub(r"\s", " ", text.rstrip()) == re.sub(r"\s", " ", other.rstrip())


def _gold_names(files: list[Found], labelled: dict[str, Path]) -> dict[Path, str]:
    """The gold of each file: under a name that export would give it or, if that leaves no doubt, in another folder."""
    names: dict[Path, str] = {}
    free = dict.fromkeys(labelled)
    for spell in (str, stem):
        for found in files:
            if found.path not in names and (name := spell(found.relative.as_posix())) in free:
                names[found.path] = name
                del free[name]
    rest = {found.path: stem(found.relative.name) for found in files if found.path not in names}
    moved = {name.rpartition("/")[2]: name for name in free}
    sharing = Counter(rest.values()) + Counter(name.rpartition("/")[2] for name in free)
    return names | {path: moved[name] for path, name in rest.items() if name in moved and sharing[name] == 2}


def _listed(note: str, agreement: Agreement) -> Iterator[dict[str, str]]:
    for verdict, entity, what in sorted(agreement.mistakes, key=lambda mistake: mistake.entity.fragments):
        place = {"id": entity.id, "offsets": entity.offsets}
        yield {"note": note, "error": verdict, **place, "text": entity.words, "what": what}
