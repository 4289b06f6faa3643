"""MUC, B-cubed and CEAF for coreference chains, with counts pooled over documents."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from scipy.optimize import linear_sum_assignment

from cas_annotators.coreference.mentions.items import CONCEPTS, TYPES, Type
from cas_annotators.note import Mention, Span

M = TypeVar("M", bound=Hashable)

# The challenge's scorer gives each entity the same weight in B-cubed; the CoNLL scorer gives it to each mention.
SCALES = {"conll": ("muc", "bcub", "ceafe"), "i2b2": ("muc", "bcub_by_entity", "ceafe")}
GROUPS: dict[str, Collection[Type]] = {
    "all": tuple(Type),
    "concepts": CONCEPTS,
    **{type_.value: (type_,) for type_ in (*CONCEPTS, Type.PERSON)},
}


@dataclass(frozen=True)
class Score:
    """A precision and a recall."""

    precision: float
    recall: float

    @property
    def f1(self) -> float:
        """Their harmonic mean."""
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


@dataclass
class Tally:
    """Each metric's numerator and denominator, for recall and for precision."""

    _sums: dict[tuple[str, str], tuple[float, float]] = field(default_factory=dict)

    def add(self, keys: Sequence[frozenset[M]], responses: Sequence[frozenset[M]]) -> None:
        """Count one document. Each side is a list of disjoint entities; a mention may be on one side only."""
        aligned = _aligned_similarity(keys, responses)
        for side, (gold, other) in (("recall", (keys, responses)), ("precision", (responses, keys))):
            for metric, (right, total) in (_one_way(gold, other) | {"ceafe": (aligned, len(gold))}).items():
                before = self._sums.get((metric, side), (0.0, 0.0))
                self._sums[metric, side] = (before[0] + right, before[1] + total)

    def score(self, metric: str) -> Score:
        """A metric of SCALES. MUC's precision is the precision of links."""
        sums = (self._sums.get((metric, side), (0.0, 0.0)) for side in ("precision", "recall"))
        return Score(*(right / (total or 1) for right, total in sums))

    def mean(self, scale: str) -> float:
        """The mean of the three F1s on one of SCALES."""
        return sum(self.score(metric).f1 for metric in SCALES[scale]) / len(SCALES[scale])


class Evaluation:
    """Scores over documents whose mentions are given, overall and by type. Singletons count as entities."""

    def __init__(self) -> None:
        self.tallies = {group: Tally() for group in GROUPS}

    def add(self, mentions: Iterable[Mention], gold: Iterable[Sequence[Span]], found: Iterable[Sequence[Span]]) -> None:
        """Count one document. A chain's member that is none of `mentions` is left out."""
        types = {(mention.begin, mention.end): TYPES[mention.kind] for mention in mentions}
        sides = partition(types, gold), partition(types, found)
        for group, kept in GROUPS.items():
            within = [(frozenset(span for span in entity if types[span] in kept) for entity in side) for side in sides]
            self.tallies[group].add(*([entity for entity in side if entity] for side in within))

    def report(self) -> dict[str, dict[str, dict[str, object]]]:
        """For each scale and each type that occurs: each metric's precision, recall and F1, and the mean F1."""
        occurring = {group: tally for group, tally in self.tallies.items() if tally.score("bcub").recall}
        return {scale: {group: _figures(tally, scale) for group, tally in occurring.items()} for scale in SCALES}


def _figures(tally: Tally, scale: str) -> dict[str, object]:
    scores = {name: tally.score(metric) for name, metric in zip(SCALES["conll"], SCALES[scale], strict=True)}
    rounded = {
        n: {"p": round(s.precision, 3), "r": round(s.recall, 3), "f1": round(s.f1, 3)} for n, s in scores.items()
    }
    return {**rounded, "mean": round(tally.mean(scale), 3)}


def partition(mentions: Iterable[M], chains: Iterable[Iterable[M]]) -> list[frozenset[M]]:
    """The entities that the chains make of the mentions: chains that share one are joined, and the rest stand alone."""
    entity = {mention: frozenset([mention]) for mention in mentions}
    for chain in chains:
        joined = frozenset[M]().union(*{entity[mention] for mention in chain if mention in entity})
        entity.update(dict.fromkeys(joined, joined))
    return list(dict.fromkeys(entity.values()))


def _overlaps(gold: Sequence[frozenset[M]], other: Sequence[frozenset[M]]) -> list[Counter[int]]:
    """For each entity of `gold`, how many mentions it shares with each of `other`."""
    holder = {mention: number for number, entity in enumerate(other) for mention in entity}
    return [Counter(holder[mention] for mention in entity if mention in holder) for entity in gold]


def _one_way(gold: Sequence[frozenset[M]], other: Sequence[frozenset[M]]) -> dict[str, tuple[float, float]]:
    """The terms of recall; with the sides swapped, those of precision."""
    rows = [(len(entity), shared.values()) for entity, shared in zip(gold, _overlaps(gold, other), strict=True)]
    return {
        "muc": (sum(n - 1 for _, shared in rows for n in shared), sum(size - 1 for size, _ in rows)),
        "bcub": (sum(n * n / size for size, shared in rows for n in shared), sum(size for size, _ in rows)),
        "bcub_by_entity": (sum(n * n / size**2 for size, shared in rows for n in shared), len(rows)),
    }


def _aligned_similarity(keys: Sequence[frozenset[M]], responses: Sequence[frozenset[M]]) -> float:
    """CEAF's total similarity under the best one-to-one alignment. Equal entities, which are most, need no search."""
    equal = set(keys) & set(responses)
    keys, responses = ([entity for entity in side if entity not in equal] for side in (keys, responses))
    if not keys or not responses:
        return len(equal)
    similarity = [[2 * len(key & other) / (len(key) + len(other)) for other in responses] for key in keys]
    pairs = zip(*linear_sum_assignment(similarity, maximize=True), strict=True)
    return len(equal) + float(sum(similarity[i][j] for i, j in pairs))
