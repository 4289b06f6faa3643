"""Turn labelled texts into sentences with a tag and a weight for each token."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from cas_annotators.ellipsis.tagger.tokens import TOKEN, Tag, spans
from cas_annotators.evaluation.labels import LabelledText
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Span
from cas_annotators.text import analyse
from cas_annotators.text.conjunctions import CONJUNCTION
from cas_annotators.training.tagger.structure import tag_expression

_UNCLEAR = 0.2  # where a careful reader could go either way, lean towards rebuilding nothing
_RARE_JOINS = (" as well as", " but not", " nor", " versus", " vs", " and/or", " &", "/", " +", " /")
_REJOINED = 0.15


@dataclass(frozen=True)
class Target:
    """A sentence to train on. A label whose structure the tags cannot express has weight 0."""

    text: str
    tags: list[Tag]
    weights: list[float]


def targets(texts: Iterable[LabelledText]) -> Iterator[Target]:
    """The sentences of `texts` that hold a conjunction."""
    for labelled in texts:
        for begin, end in analyse(labelled.text, Knowledge()).sentences:
            if CONJUNCTION.search(labelled.text, begin, end):
                yield _target(labelled, begin, end)


def with_rare_joins(originals: Sequence[Target]) -> list[Target]:
    """`originals`, and copies of some in which an "and" or "or" gives way to a conjunction that labels seldom show."""
    random, copies = Random(0), []
    for target in originals:
        tokens = TOKEN.findall(target.text)
        places = [i for i in range(1, len(tokens) - 1) if tokens[i] in (" and", " or") and tokens[i - 1][-1].isalpha()]
        if places and random.random() < _REJOINED:
            i = random.choice([i for i in places if target.tags[i] is Tag.JOIN] or places)
            join, rest = random.choice(_RARE_JOINS), "".join(tokens[i + 1 :])
            size = len(TOKEN.findall(join))
            copies.append(
                Target(
                    "".join(tokens[:i]) + join + (rest.lstrip() if join == "/" else rest),
                    target.tags[:i] + [target.tags[i]] * size + target.tags[i + 1 :],
                    target.weights[:i] + [target.weights[i]] * size + target.weights[i + 1 :],
                )
            )
    return [*originals, *copies]


def _target(labelled: LabelledText, begin: int, end: int) -> Target:
    tokens = TOKEN.findall(labelled.text, begin, end)
    places = spans(tokens, begin)
    tags, weights = [Tag.OUTSIDE] * len(tokens), [1.0] * len(tokens)
    for span in labelled.unclear:
        for i in _within(places, span):
            weights[i] = _UNCLEAR
    for expression in labelled.expressions:
        inside = _within(places, expression.span)
        found = tag_expression([tokens[i] for i in inside], expression.readings)
        for offset, i in enumerate(inside):
            tags[i], weights[i] = (found[offset], 1.0) if found else (Tag.OUTSIDE, 0.0)
    return Target(labelled.text[begin:end], tags, weights)


def _within(places: list[Span], span: Span) -> list[int]:
    return [i for i, (begin, end) in enumerate(places) if begin < span[1] and span[0] < end]
