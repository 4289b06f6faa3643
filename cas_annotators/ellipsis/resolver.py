"""Find the ellipses of a whole note, and give each reading its kind, status and confidence."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from cas_annotators.ellipsis.expander import Expander
from cas_annotators.ellipsis.parse import Expansion
from cas_annotators.ellipsis.proposals import Proposal, Proposer
from cas_annotators.ellipsis.tagger.model import FILE, Tagger
from cas_annotators.ellipsis.upstream import UpstreamEvidence
from cas_annotators.lexicon.kinds import KindGuesser
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.status import StatusReader
from cas_annotators.models.store import locate
from cas_annotators.note import Note, Reading, Span
from cas_annotators.settings import EllipsisMethod, Settings

LEAST_CONFIDENCE = 0.6  # the mean of an expression's readings; they are kept or left together

_RECEEM_CONFIDENCE = 0.5


@dataclass(frozen=True, slots=True)
class _Weighed:
    span: Span
    readings: tuple[Expansion, ...]
    confidences: tuple[float, ...]
    rule: str


class EllipsisResolver:
    """By default one decision weighs all the evidence. With "receem", the paper's method settles each structure.

    `is_term` tells the terms of the user's dictionary.
    """

    def __init__(
        self,
        *,
        method: EllipsisMethod = "default",
        model: Path | None = None,
        vectors: Path | None = None,
        knowledge: Knowledge = Knowledge(),  # noqa: B008 (frozen)
        is_term: Callable[[str], bool] | None = None,
    ) -> None:
        given = Settings(ellipsis_method=method, model=model)
        method, model = given.ellipsis_method, given.model
        tagger = Tagger(locate(FILE, model))
        self._proposer, self._weights = Proposer(tagger, model, knowledge, is_term), tagger.calibration
        self._kinds, self._status = KindGuesser(knowledge), StatusReader(knowledge)
        self._receem = None
        if method == "receem":
            self._receem = Expander(method=method, model=model, vectors=vectors, knowledge=knowledge)

    def find(self, note: Note) -> tuple[Reading, ...]:
        """The readings of every expression in order, the members that were already complete included."""
        upstream = UpstreamEvidence(note)
        weighed = sorted(map(self._weigh, self._proposer.propose(note)), key=lambda found: -fmean(found.confidences))
        kept = _apart(found for found in weighed if fmean(found.confidences) >= LEAST_CONFIDENCE)
        if self._receem:
            kept = _apart(self._by_receem(note.text, [*upstream.coordinated(), *(found.span for found in kept)]))
        return tuple(reading for found in kept for reading in self._describe(note.text, found, upstream))

    def _weigh(self, proposal: Proposal) -> _Weighed:
        confidences = tuple(evidence.confidence(self._weights) for evidence in proposal.evidence)
        return _Weighed(proposal.span, proposal.readings, confidences, proposal.rule)

    def _by_receem(self, text: str, spans: Iterable[Span]) -> Iterator[_Weighed]:
        assert self._receem
        for begin, end in spans:
            readings = tuple(
                replace(reading, fragments=tuple((begin + b, begin + e) for b, e in reading.fragments))
                for reading in self._receem.expand(text[begin:end])
            )
            if len(readings) > 1 and any(len(reading.fragments) > 1 for reading in readings):
                yield _Weighed((begin, end), readings, (_RECEEM_CONFIDENCE,) * len(readings), "receem")

    def _describe(self, text: str, found: _Weighed, upstream: UpstreamEvidence) -> Iterator[Reading]:
        for expansion, probability in zip(found.readings, found.confidences, strict=True):
            fragments = expansion.fragments
            kind = self._kinds.guess(expansion.text, upstream.kind(fragments))
            yield Reading(
                begin=fragments[0][0],
                end=fragments[-1][1],
                kind=kind,
                status=self._status.read(text, fragments, upstream.status(fragments), found.span, kind=kind),
                text=expansion.text,
                fragments=fragments,
                expression=found.span,
                confidence=round(probability, 3),
                rule=found.rule,
            )


def _apart(expressions: Iterable[_Weighed]) -> list[_Weighed]:
    """The expressions in text order, without any that overlaps one that came before it."""
    kept: list[_Weighed] = []
    for found in expressions:
        begin, end = found.span
        place = bisect_right(kept, begin, key=lambda other: other.span[1])
        if place == bisect_left(kept, end, key=lambda other: other.span[0]):
            kept.insert(place, found)
    return kept
