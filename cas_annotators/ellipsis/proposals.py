"""Every expression that a note might hold, with all the evidence for each of its readings."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from cas_annotators.ellipsis.evidence import Evidence
from cas_annotators.ellipsis.expander import Expander
from cas_annotators.ellipsis.names import WholeNames
from cas_annotators.ellipsis.parse import Expansion, Parse
from cas_annotators.ellipsis.partial import in_word_expressions
from cas_annotators.ellipsis.ranker.counts import forms
from cas_annotators.ellipsis.ranker.model import load_ranker
from cas_annotators.ellipsis.rebuild import rebuild
from cas_annotators.ellipsis.repair import Repairer, is_grammatical
from cas_annotators.ellipsis.tagger.finder import SentenceTagger, Tagged
from cas_annotators.ellipsis.tagger.model import Tagger
from cas_annotators.ellipsis.upstream import UpstreamEvidence
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Note, Span
from cas_annotators.text import analyse

_LONGEST_RANKED = 200  # characters; the ranker is slow, and has seen no longer phrase
_SURE = 2.2  # log odds of nine to one; past them the ranker would change under one decision in a thousand


@dataclass(frozen=True, slots=True)
class Proposal:
    """An expression, its readings, the evidence for each, and the name of what found it."""

    span: Span
    readings: tuple[Expansion, ...]
    evidence: tuple[Evidence, ...]
    rule: str


class Proposer:
    """Gathers the parses of the tagger, of the ranker on upstream's entities, and of spelling."""

    def __init__(
        self, tagger: Tagger, model: Path | None, knowledge: Knowledge, is_term: Callable[[str], bool] | None = None
    ) -> None:
        self._finder, self._repairer = SentenceTagger(tagger, knowledge), Repairer(knowledge)
        self._expander, self._names = Expander(model=model, knowledge=knowledge), WholeNames(knowledge)
        self._model, self._knowledge, self._is_term = model, knowledge, is_term

    def propose(self, note: Note) -> Iterator[Proposal]:
        """The proposals for a note, however unlikely. They may overlap. Lists, names and headings give none."""
        text, upstream = note.text, UpstreamEvidence(note)
        sentences, entities = self._finder.tag(text), upstream.coordinated()
        for sentence in sentences:
            for parse in self._finder.parses(text, sentence):
                place = bisect_right(entities, parse.begin, key=lambda span: span[0]) - 1
                if place < 0 or entities[place][1] < parse.end:  # what upstream marked whole is read as by `expand`
                    yield from self._with_second_opinion(text, parse, sentence, upstream)
        for begin, end in entities:
            place = bisect_right(sentences, begin, key=lambda sentence: sentence.begin) - 1
            if place >= 0 and end <= sentences[place].places[-1][1] and (ranked := self._rank(text, (begin, end))):
                yield from self._by_ranker(text, ranked, "entity", sentences[place], upstream)
        yield from self.in_words(text)

    def in_words(self, text: str) -> Iterator[Proposal]:
        """The proposals that spelling alone makes."""
        for parse in in_word_expressions(text, self._knowledge):
            readings = rebuild(text, parse, self._knowledge)
            yield Proposal((parse.begin, parse.end), readings, (Evidence(in_word=1),) * len(readings), "in-word")

    def _with_second_opinion(
        self, text: str, parse: Parse, sentence: Tagged, upstream: UpstreamEvidence
    ) -> Iterator[Proposal]:
        """The tagger's parse and, unless the tagger is sure of it, the ranker's of the same words."""
        if self._is_in_heading(text, max(parse.joins)):
            return
        own = self._weigh(text, parse, "tagger", sentence, upstream)
        if own and all(min(each.ellipsis, each.worst_fit) > _SURE for each in own.evidence):
            yield _judged(own, own.readings, is_list=False)
            return
        ranked = self._rank(text, (parse.begin, parse.end))
        if own:
            yield self._judged_by(text, own, ranked)
        if ranked and ranked != parse:
            yield from self._by_ranker(text, ranked, "ranker", sentence, upstream)

    def _by_ranker(
        self, text: str, ranked: Parse, rule: str, sentence: Tagged, upstream: UpstreamEvidence
    ) -> Iterator[Proposal]:
        if proposal := self._weigh(text, ranked, rule, sentence, upstream):
            yield self._judged_by(text, proposal, ranked)

    def _rank(self, text: str, span: Span) -> Parse | None:
        parse = self._expander.parse(text[slice(*span)]) if span[1] - span[0] <= _LONGEST_RANKED else None
        return parse and parse.shifted(span[0])

    def _judged_by(self, text: str, proposal: Proposal, ranked: Parse | None) -> Proposal:
        readings = rebuild(text, ranked, self._knowledge) if ranked else ()
        return _judged(proposal, readings, is_list=not (ranked and _shares_words(ranked, readings)))

    def _weigh(
        self, text: str, found: Parse, rule: str, sentence: Tagged, upstream: UpstreamEvidence
    ) -> Proposal | None:
        """`found` as a proposal with all evidence but the ranker's, if it is an ellipsis."""
        parse = self._repairer.repair(text, found)
        if not parse or self._names.splits(text, parse) or upstream.names_whole(parse):
            return None
        if any(self._is_in_heading(text, join) for join in parse.joins):
            return None
        readings = rebuild(text, parse, self._knowledge)
        if not _shares_words(parse, readings) or not all(map(is_grammatical, readings)):
            return None
        marked_whole = upstream.marks_whole(parse)
        evidence = (
            tagged._replace(
                seen_together=self._seen_together(text, reading),
                is_term=self._knows(reading.text),
                marked_whole=marked_whole,
                marked_apart=upstream.marks_apart(parse, reading),
                cuts_a_mention=upstream.is_cut_by(reading),
            )
            for reading, tagged in zip(readings, sentence.evidence(parse, readings), strict=True)
        )
        return Proposal((parse.begin, parse.end), readings, tuple(evidence), rule)

    def _is_in_heading(self, text: str, join: Span) -> bool:
        return join[0] < analyse(text, self._knowledge).section_at(join[0]).body

    def _seen_together(self, text: str, reading: Expansion) -> float:
        counts = load_ranker(self._model).profiler.counts
        pieces = [words for span in reading.fragments if (words := forms(text[slice(*span)]))]
        return min([1.0, *(counts.in_text(left[-1], right[0]) / 4 for left, right in pairwise(pieces))])

    def _knows(self, words: str) -> bool:
        counts = load_ranker(self._model).profiler.counts
        return bool(counts.kind(*forms(words)) or (self._is_term and self._is_term(words)))


def _judged(proposal: Proposal, rankers: tuple[Expansion, ...], *, is_list: bool) -> Proposal:
    """The proposal with the evidence of the ranker's readings."""
    agreed = {reading.text for reading in rankers}
    evidence = (
        each._replace(ranker_agrees=reading.text in agreed, ranker_sees_a_list=is_list)
        for reading, each in zip(proposal.readings, proposal.evidence, strict=True)
    )
    return Proposal(proposal.span, proposal.readings, tuple(evidence), proposal.rule)


def _shares_words(parse: Parse, readings: tuple[Expansion, ...]) -> bool:
    """Whether some reading leaps over a conjunction. Those of a plain list do not."""
    joins = parse.joins
    return any(r.fragments[0][0] <= begin and end <= r.fragments[-1][1] for r in readings for begin, end in joins)
