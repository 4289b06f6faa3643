"""MUC, B-cubed and CEAF for coreference chains, with counts pooled over documents."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from cas_annotators.coreference.mentions.items import CONCEPTS, TYPES, Type
from cas_annotators.files.i2b2 import TypedChain, chain_kind
from cas_annotators.note import Kind, Mention, Span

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
    """Scores over documents whose mentions are given, overall and by type. Singletons count as entities.

    For one type, `tallies` keep that type's mentions of every chain. `whole` picks whole chains by the chain's type,
    pronouns included, as the challenge's script does.
    """

    def __init__(self) -> None:
        self.tallies = {group: Tally() for group in GROUPS}
        self.whole = {group: Tally() for group in GROUPS}

    def add(self, mentions: Iterable[Mention], gold: Iterable[Sequence[Span]], found: Iterable[Sequence[Span]]) -> None:
        """Count one document. A chain has the type of its first member that is no pronoun."""
        kinds = {(mention.begin, mention.end): mention.kind for mention in mentions}
        sides = (
            [TypedChain(chain_kind(kinds[span] for span in sorted(chain) if span in kinds), chain) for chain in side]
            for side in (gold, found)
        )
        self._count(kinds, *sides)

    def add_typed(self, mentions: Iterable[Mention], gold: Sequence[TypedChain], found: Sequence[TypedChain]) -> None:
        """Count one document whose chains state their types."""
        self._count({(mention.begin, mention.end): mention.kind for mention in mentions}, gold, found)

    def _count(self, kinds: Mapping[Span, Kind], *sides: Sequence[TypedChain]) -> None:
        """A chain's member that is no mention is left out."""
        types = {span: TYPES[kind] for span, kind in kinds.items()}
        entities = [_typed_entities(types, side) for side in sides]
        for group, kept in GROUPS.items():
            within = [(frozenset(s for s in entity if types[s] in kept) for entity in side) for side in entities]
            self.tallies[group].add(*([entity for entity in side if entity] for side in within))
            self.whole[group].add(*([entity for entity, type_ in side.items() if type_ in kept] for side in entities))

    def report(self) -> dict[str, dict[str, dict[str, object]]]:
        """For each scale and each type that occurs: each metric's precision, recall and F1, and the mean F1."""
        occurring = [group for group, tally in self.tallies.items() if tally.score("bcub").recall]
        return {
            scale: {group: _figures(tallies[group], scale) for group in occurring}
            for scale, tallies in (("conll", self.tallies), ("i2b2", self.whole))
        }


def _typed_entities(types: Mapping[Span, Type], chains: Sequence[TypedChain]) -> dict[frozenset[Span], Type]:
    """Each entity with the type of its chain or, if it is in none, of its one mention."""
    stated = {span: TYPES[chain.kind] for chain in chains for span in chain.spans}
    entities = partition(types, (chain.spans for chain in chains))
    return {entity: stated.get(min(entity), types[min(entity)]) for entity in entities}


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
    # Each key may also stay unmatched, by a column of its own. Every weight is raised by 1, as 0 means no edge.
    edges = [(i, len(responses) + i, 1.0) for i in range(len(keys))]
    for i, shared in enumerate(_overlaps(keys, responses)):
        edges += ((i, j, 1 + 2 * n / (len(keys[i]) + len(responses[j]))) for j, n in shared.items())
    rows, columns, weights = zip(*edges, strict=True)
    graph = csr_matrix((weights, (rows, columns)))
    return len(equal) + float(graph[min_weight_full_bipartite_matching(graph, maximize=True)].sum()) - len(keys)
