"""Find the ellipses of a whole note, and give each reading its kind, status and confidence."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from cas_annotators.ellipsis.parse import Expansion
from cas_annotators.ellipsis.partial import in_word_expressions
from cas_annotators.ellipsis.rebuild import rebuild
from cas_annotators.ellipsis.tagger import model as tagger
from cas_annotators.ellipsis.tagger.finder import Finder, confidence
from cas_annotators.ellipsis.tagger.tokens import CONJUNCTION
from cas_annotators.ellipsis.upstream import Upstream
from cas_annotators.lexicon.kinds import KindGuesser
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.status import StatusReader
from cas_annotators.models.store import locate
from cas_annotators.note import Note, Reading, Span
from cas_annotators.settings import EllipsisMethod

LEAST_CONFIDENCE = 0.7  # the mean of an expression's readings; they are kept or left together

_IN_WORD_CONFIDENCE = 0.9
_RECEEM_CONFIDENCE = 0.5


@dataclass(frozen=True, slots=True)
class _Found:
    span: Span
    readings: tuple[Expansion, ...]
    confidences: tuple[float, ...]
    rule: str


class EllipsisResolver:
    """By default the tagger decides each expression's structure. With "receem", the paper's method does."""

    def __init__(
        self,
        *,
        method: EllipsisMethod = "default",
        model: Path | None = None,
        vectors: Path | None = None,
        knowledge: Knowledge = Knowledge(),  # noqa: B008 (frozen)
    ) -> None:
        trained = tagger.Tagger(locate(tagger.FILE, model))
        self._finder, self._calibration = Finder(trained, knowledge), trained.calibration
        self._knowledge, self._kinds, self._status = knowledge, KindGuesser(knowledge), StatusReader(knowledge)
        self._expander = None
        if method == "receem":
            from cas_annotators.ellipsis.expander import Expander

            self._expander = Expander(method=method, model=model, vectors=vectors, knowledge=knowledge)

    def find(self, note: Note) -> tuple[Reading, ...]:
        """The readings of every expression in order, the members that were already complete included."""
        upstream = Upstream(note.mentions)
        found = list(self._tagged(note.text))
        if self._expander:
            entities = [(m.begin, m.end) for m in note.mentions if CONJUNCTION.search(note.text, m.begin, m.end)]
            entities.sort(key=lambda span: (span[0], -span[1]))
            found = _apart(self._by_receem(note.text, entities), self._by_receem(note.text, [f.span for f in found]))
        else:
            found = _apart(found, self._in_words(note.text))
        return tuple(reading for expression in found for reading in self._describe(note.text, expression, upstream))

    def _tagged(self, text: str) -> Iterator[_Found]:
        for proposal in self._finder.propose(text):
            parse = proposal.parse
            confidences = tuple(confidence(evidence, self._calibration) for evidence in proposal.evidence)
            if fmean(confidences) >= LEAST_CONFIDENCE:
                yield _Found((parse.begin, parse.end), proposal.readings, confidences, "tagger")

    def _in_words(self, text: str) -> Iterator[_Found]:
        for parse in in_word_expressions(text, self._knowledge):
            readings = rebuild(text, parse, self._knowledge)
            yield _Found((parse.begin, parse.end), readings, (_IN_WORD_CONFIDENCE,) * len(readings), "in-word")

    def _by_receem(self, text: str, spans: Iterable[Span]) -> Iterator[_Found]:
        assert self._expander
        for begin, end in spans:
            readings = tuple(
                replace(reading, fragments=tuple((begin + b, begin + e) for b, e in reading.fragments))
                for reading in self._expander.expand(text[begin:end])
            )
            if len(readings) > 1 and any(len(reading.fragments) > 1 for reading in readings):
                yield _Found((begin, end), readings, (_RECEEM_CONFIDENCE,) * len(readings), "receem")

    def _describe(self, text: str, found: _Found, upstream: Upstream) -> Iterator[Reading]:
        for expansion, probability in zip(found.readings, found.confidences, strict=True):
            fragments = expansion.fragments
            yield Reading(
                begin=fragments[0][0],
                end=fragments[-1][1],
                kind=self._kinds.guess(expansion.text, upstream.kind(text, fragments)),
                status=self._status.read(text, fragments, upstream.status(fragments), found.span),
                text=expansion.text,
                fragments=fragments,
                expression=found.span,
                confidence=round(probability, 3),
                rule=found.rule,
            )


def _apart(first: Iterable[_Found], second: Iterable[_Found]) -> list[_Found]:
    """Expressions in text order, without any that overlaps one before it in `first` and then `second`."""
    kept: list[_Found] = []
    for found in (*first, *second):
        begin, end = found.span
        place = bisect_right(kept, begin, key=lambda other: other.span[1])
        if place == bisect_left(kept, end, key=lambda other: other.span[0]):
            kept.insert(place, found)
    return kept
