"""Phrases with their readings, for the ranker: labelled ones, and ones made from labelled text and terminologies."""

import json
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from cas_annotators.ellipsis.ranker.counts import Counts, forms
from cas_annotators.ellipsis.vocabulary import vocabulary
from cas_annotators.errors import InputError
from cas_annotators.evaluation.gold_phrases import read_gold_files
from cas_annotators.evaluation.labels import LabelledText, read_labelled
from cas_annotators.files.tables import lines
from cas_annotators.files.walk import list_files
from cas_annotators.lexicon.knowledge import Knowledge

_SEPARATOR = re.compile(r",? (?:and/or|and|or) |, ")
_MEMBER = r"[A-Za-z][\w'-]*(?: (?!and\b|or\b)[A-Za-z][\w'-]*){0,3}"
_LIST = re.compile(rf"{_MEMBER}(?:, (?!and\b|or\b){_MEMBER})*(?:,? (?:and/or|and|or) {_MEMBER})?")
_TOKEN = re.compile(r"[\w'/-]+|\S")
_ONE_COMMA = re.compile(r"[\w' -]+, [\w' -]+")
_COMMON_WORD = 8  # log2 of its count
_MOST_INVERTED = 400
_MOST_NESTED = 500
_LONGEST_NESTED = 5  # words


class ExampleSource(Enum):
    """Where an example comes from."""

    GOLD = "gold"
    CRITERIA = "criteria"
    TEXT = "text"
    MADE = "made"


@dataclass(frozen=True)
class Example:
    """A phrase and its right readings."""

    phrase: str
    readings: tuple[str, ...]
    source: ExampleSource


def read_examples(
    paths: Iterable[Path], terms: Iterable[str], counts: Counts, without: Iterable[Path] = ()
) -> list[Example]:
    """The examples of all label files, each phrase once, and those that can be made from them and from `terms`.

    Nothing is taken from the notes that are labelled in the files `without`.
    """
    examples: list[Example] = []
    texts: list[LabelledText] = []
    for given in paths:
        for path in list_files([given]):
            if ".jsonl" in path.suffixes:
                is_criteria = '"resolved"' in next((line for _, line in lines(path) if line.strip()), "")
                examples += _criteria(path) if is_criteria else ()
                texts += () if is_criteria else read_labelled(path)
            elif path == given or ".tsv" in path.suffixes:
                examples += (
                    Example(row.phrase, row.readings, ExampleSource.GOLD) for row in read_gold_files([path])[path]
                )
    left_out = {text.note for path in without for text in read_labelled(path)}
    texts = list({text.text: text for text in texts if text.note not in left_out}.values())
    ellipses, lists = list(_ellipses(texts)), list(_plain_lists(texts, counts))
    examples.sort(key=lambda example: example.source is not ExampleSource.GOLD)
    distinct: dict[str, Example] = {}
    for example in (*examples, *ellipses, *lists, *_nested(ellipses, lists), *_inverted(terms, counts)):
        distinct.setdefault(example.phrase.lower(), example)
    return list(distinct.values())


def _criteria(path: Path) -> Iterator[Example]:
    """JSON Lines of an `expression` and its `resolved` readings."""
    for number, line in lines(path):
        if line.strip():
            try:
                record = json.loads(line)
                yield Example(
                    record["expression"].strip(), tuple(map(str.strip, record["resolved"])), ExampleSource.CRITERIA
                )
            except (ValueError, KeyError, TypeError, AttributeError):
                raise InputError(f'{path}, line {number}: not a JSON object of "expression" and "resolved"') from None


def _ellipses(texts: Iterable[LabelledText]) -> Iterator[Example]:
    """The labelled expressions, with their optional words."""
    for text in texts:
        for expression in text.expressions:
            readings = tuple(re.sub("[{}]", "", reading) for reading in expression.readings)
            yield Example(text.text[slice(*expression.span)], readings, ExampleSource.TEXT)


def _plain_lists(texts: Iterable[LabelledText], counts: Counts) -> Iterator[Example]:
    """Lists of terms in which the labels mark no ellipsis: each member is a reading."""
    stops = vocabulary(Knowledge()).function_class.keys() - {"and", "or"}
    for text in texts:
        labelled = [*text.unclear, *(expression.span for expression in text.expressions)]
        content = _TOKEN.sub(lambda token: "|" * len(token[0]) if token[0].lower() in stops else token[0], text.text)
        for match in _LIST.finditer(content):
            if any(begin < match.end() and match.start() < end for begin, end in labelled):
                continue
            members = _SEPARATOR.split(match[0])
            opening = members[0].split()  # may start with a verb: "denies chest pain"
            start = next((i for i in range(len(opening)) if counts.kind(*forms(" ".join(opening[i:])))), 0)
            members[0] = " ".join(opening[start:])
            known = [counts.kind(*forms(member)) > 0 for member in members]
            if len(members) > 1 and known[0] and (known[-1] or sum(known) > 1):
                yield Example(match[0][len(" ".join(opening)) - len(members[0]) :], tuple(members), ExampleSource.MADE)


def _nested(ellipses: Sequence[Example], lists: Sequence[Example]) -> Iterator[Example]:
    """Plain lists with an ellipsis for one member: "fever, arm or leg pain, and chills"."""
    chooser = random.Random(0)
    short = [example for example in ellipses if len(example.phrase.split()) <= _LONGEST_NESTED]
    short = [example for example in short if "," not in example.phrase]
    for outer in chooser.sample(lists, min(len(lists), _MOST_NESTED)) if short else ():
        inner, members = chooser.choice(short), list(outer.readings[:3])
        readings = (*members, *inner.readings)
        members.insert(chooser.randint(0, len(members)), inner.phrase)
        last = chooser.choice((", and ", ", or ", " and "))
        yield Example(", ".join(members[:-1]) + last + members[-1], readings, ExampleSource.MADE)


def _inverted(terms: Iterable[str], counts: Counts) -> Iterator[Example]:
    """Terms whose comma joins nothing: "diabetes mellitus, type 2"."""
    common = sorted(
        term.lower()
        for term in terms
        if _ONE_COMMA.fullmatch(term)
        and not re.search(r"\b(?:and|or)\b", term, re.IGNORECASE)
        and all(counts.in_text(form) > _COMMON_WORD for form in forms(term))
    )
    for term in random.Random(0).sample(common, min(len(common), _MOST_INVERTED)):
        yield Example(term, (term,), ExampleSource.MADE)
