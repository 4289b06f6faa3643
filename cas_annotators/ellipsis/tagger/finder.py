"""Run the tagger over a text: the parses that it proposes, and what it makes of any other."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from math import log

import numpy as np
from numpy.typing import NDArray

from cas_annotators.ellipsis.evidence import Evidence
from cas_annotators.ellipsis.inword import slash_coordinates
from cas_annotators.ellipsis.parse import Expansion, Parse
from cas_annotators.ellipsis.tagger.decoding import Allowed, Decoded, decode, fit_of
from cas_annotators.ellipsis.tagger.model import Tagger
from cas_annotators.ellipsis.tagger.tokens import TOKEN, Tag, spans
from cas_annotators.ellipsis.vocabulary import vocabulary
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Span
from cas_annotators.text import analyse
from cas_annotators.text.conjunctions import CONJUNCTION, CONJUNCTIONS

_WINDOW = 2_000  # tokens; a longer "sentence" is tagged in pieces
_JOINING_MARKS = frozenset(",;/&+")
_JOINING_WORDS = frozenset({*" ".join(CONJUNCTIONS).split(), "plus", "then", "also"})
_BINDING_MARKS = frozenset("-'\u2019")
_SUREST, _LEAST_SURE = 0.999, 0.001


@dataclass(frozen=True)
class Tagged:
    """A sentence, with the probability of each tag for each of its tokens."""

    begin: int
    tokens: list[str]
    probabilities: NDArray[np.float32]

    @cached_property
    def places(self) -> list[Span]:
        """Where the tokens lie in the text."""
        return spans(self.tokens, self.begin)

    def evidence(self, parse: Parse, readings: Sequence[Expansion]) -> list[Evidence]:
        """The tagger's evidence for each reading of a parse in this sentence, whoever made the parse."""
        tags, rows = self._tags(parse), self.probabilities
        exists = max((float(rows[i, Tag.JOIN]) for i, tag in tags.items() if tag is Tag.JOIN), default=0.0)
        found = []
        for reading in readings:
            near = {i for span in reading.fragments for i in self._within(span, 1)}
            fits = [fit_of(rows[i].tolist(), exists, tags.get(i, Tag.OUTSIDE)) for i in sorted(near)]
            found.append(Evidence(1.0, _logit(exists), _logit(min(fits)), sum(map(log, fits))))
        return found

    def _tags(self, parse: Parse) -> dict[int, Tag]:
        tags = dict.fromkeys(self._within((parse.begin, parse.end)), Tag.SHARED)
        for conjuncts in sorted(parse.coordinations, key=lambda conjuncts: conjuncts[0][0] - conjuncts[-1][1]):
            for left, right in pairwise(conjuncts):
                tags |= dict.fromkeys(self._within((left[1], right[0])), Tag.JOIN)
            for conjunct in conjuncts:
                tags |= {i: Tag.INSIDE if place else Tag.FIRST for place, i in enumerate(self._within(conjunct))}
        return tags

    def _within(self, span: Span, margin: int = 0) -> range:
        first, last = (bisect_left(self.places, (edge,)) for edge in span)
        return range(max(first - margin, 0), min(last + margin, len(self.tokens)))


class SentenceTagger:
    """Runs `tagger` on the sentences that hold a conjunction."""

    def __init__(self, tagger: Tagger, knowledge: Knowledge) -> None:
        self._tagger, self._knowledge = tagger, knowledge
        self._classes = vocabulary(knowledge).function_class

    def tag(self, text: str) -> list[Tagged]:
        """Those sentences of `text`, in order."""
        windows = list(_windows(text, analyse(text, self._knowledge).sentences))
        answers = self._tagger.tag([tokens for _, tokens in windows])
        return [Tagged(*window, answer) for window, answer in zip(windows, answers, strict=True)]

    def parses(self, text: str, sentence: Tagged) -> Iterator[Parse]:
        """The likeliest expressions of a sentence in order, however unlikely they are."""
        for candidate in decode(sentence.probabilities, partial(self._allowed, text, sentence)):
            yield _parse(candidate, sentence.places)

    def _allowed(self, text: str, sentence: Tagged, index: int) -> Allowed:
        begin, end = sentence.places[index]
        word = text[begin:end].lower()
        before, after = text[max(0, begin - 2) : begin], text[end : end + 2]
        if not word[0].isalnum():
            joins = word in _JOINING_MARKS or (word == "." and before.lower() == "vs")
            if word == "/" and not (before.lower() in ("nd", "or") and after.lower() in ("or", "an")):
                joins = slash_coordinates(text, begin, self._knowledge)
            return Allowed(open=word == "#", close=word in "%+)", join=joins)
        kind = self._classes.get(word)
        content = not kind or after[:1] == "-" or before[-1:] == "-"
        return Allowed(
            open=content and not _binds(before[::-1], word[0]),
            close=(content or word == "a") and not _binds(after, word[-1]),  # "vitamin D and A"
            join=word in _JOINING_WORDS or kind == "determiner",
        )


def _binds(beyond: str, edge: str) -> bool:
    """Whether the two characters past a token's `edge` make it part of a longer word or number."""
    if len(beyond) < 2:
        return False
    return (beyond[0] in _BINDING_MARKS and beyond[1].isalnum()) or (beyond[0] == "." and (edge + beyond[1]).isdigit())


def _windows(text: str, sentences: Sequence[Span]) -> Iterator[tuple[int, list[str]]]:
    for begin, end in sentences:
        if CONJUNCTION.search(text, begin, end):
            tokens = TOKEN.findall(text, begin, end)
            for start in range(0, len(tokens), _WINDOW):
                window = tokens[start : start + _WINDOW]
                yield begin, window
                begin += sum(map(len, window))


def _parse(candidate: Decoded, places: list[Span]) -> Parse:
    coordinations = tuple(
        tuple((places[begin][0], places[end - 1][1]) for begin, end in conjuncts)
        for conjuncts in candidate.coordinations
    )
    return Parse(places[candidate.begin][0], places[candidate.end - 1][1], coordinations)


def _logit(probability: float) -> float:
    bounded = min(max(probability, _LEAST_SURE), _SUREST)
    return log(bounded / (1 - bounded))
