"""Phrases with their readings, for the ranker: labelled ones, and ones made from labelled text and terminologies."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from cas_annotators.ellipsis.counts import Counts, forms
from cas_annotators.ellipsis.vocabulary import vocabulary
from cas_annotators.evaluation.labels import LabelledText
from cas_annotators.lexicon.knowledge import Knowledge

_SEPARATOR = re.compile(r",? (?:and/or|and|or) |, ")
_MEMBER = r"[A-Za-z][\w'-]*(?: (?!and\b|or\b)[A-Za-z][\w'-]*){0,3}"
_LIST = re.compile(rf"{_MEMBER}(?:, (?!and\b|or\b){_MEMBER})*(?:,? (?:and/or|and|or) {_MEMBER})?")
_TOKEN = re.compile(r"[\w'/-]+|\S")
_ONE_COMMA = re.compile(r"[\w' -]+, [\w' -]+")


@dataclass(frozen=True)
class Example:
    """A phrase and its gold readings."""

    phrase: str
    readings: tuple[str, ...]
    weight: float = 1.0


def ellipses(texts: Iterable[LabelledText]) -> Iterator[Example]:
    """The labelled expressions, with their optional words."""
    for text in texts:
        for expression in text.expressions:
            readings = tuple(re.sub("[{}]", "", reading) for reading in expression.readings)
            yield Example(text.text[slice(*expression.span)], readings)


def plain_lists(texts: Iterable[LabelledText], counts: Counts) -> Iterator[Example]:
    """Lists in which the labels mark no ellipsis, and whose members are all terms: each member is a reading."""
    classes = vocabulary(Knowledge()).function_class
    for text in texts:
        labelled = [*text.unclear, *(expression.span for expression in text.expressions)]
        content = _TOKEN.sub(
            lambda token: (
                "|" * len(token[0]) if token[0].lower() in classes and token[0] not in ("and", "or") else token[0]
            ),
            text.text,
        )
        for match in _LIST.finditer(content):
            if any(begin < match.end() and match.start() < end for begin, end in labelled):
                continue
            members = _SEPARATOR.split(match[0])
            opening = members[0].split()
            start = next((i for i in range(len(opening)) if counts.kind(*forms(" ".join(opening[i:])))), 0)
            members[0] = " ".join(opening[start:])
            known = [counts.kind(*forms(member)) > 0 for member in members]
            if len(members) > 1 and known[0] and (known[-1] or sum(known) > 1):
                yield Example(match[0][len(" ".join(opening)) - len(members[0]) :], tuple(members))


def inverted_terms(terms: Iterable[str], counts: Counts, most: int) -> list[Example]:
    """Terms whose comma joins nothing: "diabetes mellitus, type 2"."""
    common = sorted(
        term
        for term in terms
        if _ONE_COMMA.fullmatch(term)
        and not re.search(r"\b(?:and|or)\b", term, re.IGNORECASE)
        and min(counts.in_text(form) for form in forms(term)) > 8
    )
    return [Example(term.lower(), (term.lower(),)) for term in random.Random(0).sample(common, min(most, len(common)))]
