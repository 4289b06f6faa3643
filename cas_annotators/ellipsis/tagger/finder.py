"""Propose the elliptical expressions of a text, each reading with the tagger's evidence for it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from math import exp, log

from cas_annotators.ellipsis.inword import slash_coordinates
from cas_annotators.ellipsis.parse import Expansion, Parse
from cas_annotators.ellipsis.rebuild import rebuild
from cas_annotators.ellipsis.tagger.decoding import Allowed, Candidate, decode
from cas_annotators.ellipsis.tagger.model import Tagger
from cas_annotators.ellipsis.tagger.repair import Repairer
from cas_annotators.ellipsis.tagger.tokens import CONJUNCTION, TOKEN, spans
from cas_annotators.ellipsis.vocabulary import vocabulary
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Span
from cas_annotators.text.sentences import sentences

_WINDOW = 2_000  # tokens; a longer "sentence" is tagged in pieces
_JOINING_MARKS = frozenset(",;/&")
_JOINING_WORDS = frozenset({"and", "or", "nor", "versus", "vs", "as", "well", "but", "not", "plus", "then", "also"})
_BINDING_MARKS = frozenset("-'\u2019")
_SUREST = 0.999

Evidence = tuple[float, ...]


@dataclass(frozen=True, slots=True)
class Proposal:
    """An expression and its readings."""

    parse: Parse
    readings: tuple[Expansion, ...]
    evidence: tuple[Evidence, ...]  # for each reading; see `confidence`


def confidence(evidence: Evidence, calibration: Sequence[float]) -> float:
    """The probability that a reading is right: a logistic function of its evidence."""
    score = sum(value * weight for value, weight in zip(evidence, calibration, strict=True))
    return 1 / (1 + exp(min(-score, 50)))


class Finder:
    """Runs `tagger` on the sentences that hold a conjunction."""

    def __init__(self, tagger: Tagger, knowledge: Knowledge) -> None:
        self._tagger, self._knowledge = tagger, knowledge
        self._classes = vocabulary(knowledge).function_class
        self._repairer = Repairer(knowledge)

    def propose(self, text: str) -> Iterator[Proposal]:
        """The expressions of `text` in order, however unlikely. Plain lists and fixed terms give none."""
        windows = list(_windows(text))
        for (begin, tokens), probabilities in zip(windows, self._tagger.tag([w for _, w in windows]), strict=True):
            places = spans(tokens, begin)
            for candidate in decode(probabilities, partial(self._allowed, text, places)):
                if not (parse := self._repairer.repair(text, _parse(candidate, places))):
                    continue
                readings = rebuild(text, parse, self._knowledge)
                if len(readings) > 1 and _shares_words(parse, readings) and not any(map(_stutters, readings)):
                    yield Proposal(parse, readings, _evidence(candidate, places, readings))

    def _allowed(self, text: str, places: list[Span], index: int) -> Allowed:
        begin, end = places[index]
        token = text[begin:end]
        word = token.lower()
        before, after = text[max(0, begin - 2) : begin], text[end : end + 2]
        if not token[0].isalnum():
            joins = token in _JOINING_MARKS or (token == "." and before.lower() == "vs")
            if token == "/" and not (before.lower() in ("nd", "or") and after.lower() in ("or", "an")):
                joins = slash_coordinates(text, begin, self._knowledge)
            return Allowed(open=token == "#", close=token in "%+)", join=joins)
        kind = self._classes.get(word)
        content = not kind or token == "A" or after[:1] == "-" or before[-1:] == "-"
        return Allowed(
            open=content and not _binds(before[::-1], token[0]),
            close=content and not _binds(after, token[-1]),
            join=word in _JOINING_WORDS or kind == "determiner",
        )


def _binds(beyond: str, edge: str) -> bool:
    """Whether the two characters past a token's `edge` make it part of a longer word or number."""
    if len(beyond) < 2:
        return False
    return (beyond[0] in _BINDING_MARKS and beyond[1].isalnum()) or (beyond[0] == "." and (edge + beyond[1]).isdigit())


def _windows(text: str) -> Iterator[tuple[int, list[str]]]:
    for begin, end in sentences(text):
        if CONJUNCTION.search(text, begin, end):
            tokens = TOKEN.findall(text, begin, end)
            for start in range(0, len(tokens), _WINDOW):
                window = tokens[start : start + _WINDOW]
                yield begin, window
                begin += sum(map(len, window))


def _parse(candidate: Candidate, places: list[Span]) -> Parse:
    coordinations = tuple(
        tuple((places[begin][0], places[end - 1][1]) for begin, end in conjuncts)
        for conjuncts in candidate.coordinations
    )
    return Parse(places[candidate.begin][0], places[candidate.end - 1][1], coordinations)


def _shares_words(parse: Parse, readings: tuple[Expansion, ...]) -> bool:
    conjuncts = parse.coordinations[0]
    if (conjuncts[0][0], conjuncts[-1][1]) != (parse.begin, parse.end):
        return True
    paired = zip(readings, conjuncts, strict=False)  # "hypo- or hyperglycemia" shares part of a word
    return any(r.fragments[0][0] < begin or r.fragments[-1][1] > end for r, (begin, end) in paired)


def _stutters(reading: Expansion) -> bool:
    """A word twice in a row shows a wrong edge: "left ulnar" was complete, and was given "ulnar nerves"."""
    return any(one == other for one, other in pairwise(reading.text.lower().split()) if one.isalpha())


def _evidence(candidate: Candidate, places: list[Span], readings: tuple[Expansion, ...]) -> tuple[Evidence, ...]:
    """A constant, the odds of an ellipsis, and the worst and the total fit of the reading's tokens and neighbours."""
    exists = min(candidate.exists, _SUREST)
    found = []
    for reading in readings:
        near = {
            i
            for begin, end in reading.fragments
            for i in range(bisect_left(places, (begin,)) - 1, bisect_left(places, (end,)) + 1)
        }
        fits = [candidate.fits.get(i, 1.0) for i in sorted(near)]
        worst = min(*fits, _SUREST)
        found.append((1.0, _logit(exists), _logit(worst), sum(map(log, fits))))
    return tuple(found)


def _logit(probability: float) -> float:
    return log(probability / (1 - probability))
