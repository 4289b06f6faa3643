"""Choose the pairs of things that could be one, and find which passes hold for each. All pairs are tested at once."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from cas_annotators.coreference.mentions.context import Thing
from cas_annotators.coreference.mentions.items import Type
from cas_annotators.coreference.mentions.relations import DRUG, UNKNOWN, Floats, WordRelations, unit_rows
from cas_annotators.coreference.passes.table import Pass

Flags = NDArray[np.bool_]
Numbers = NDArray[np.intp]
T = TypeVar("T")

_ARTICLES = frozenset({"a", "an", "the", "his", "her", "this"})
_MOST_CANDIDATES = 10
_LEAST_PROMISE, _SURE = 0.6, 2.0
_TYPES = {type_: number for number, type_ in enumerate((Type.PRONOUN, Type.PROBLEM, Type.TEST, Type.TREATMENT))}


def numbered(values: Iterable[Hashable]) -> list[int]:
    """One number for equal values, and 0 for the empty ones."""
    seen: dict[Hashable, int] = {}
    return [seen.setdefault(value, len(seen) + 1) if value else 0 for value in values]


def members(sets: Sequence[Collection[Hashable]]) -> Floats:
    """A row for each set, with a 1 in the column of each of its members."""
    seen: dict[Hashable, int] = {}
    places = [(seen.setdefault(member, len(seen)), row) for row, each in enumerate(sets) if each for member in each]
    matrix = np.zeros((len(sets), len(seen)), np.float32)
    matrix.put([row * len(seen) + column for column, row in places], 1)
    return matrix


def shared(sets: Sequence[Collection[Hashable]], others: Sequence[Collection[Hashable]] = ()) -> Floats:
    """How many members each of `sets` shares with each of `others`, or with each other."""
    if not any(sets):
        return np.zeros((len(sets), len(others or sets)), np.float32)
    matrix = members([*sets, *others])
    return matrix[: len(sets)] @ matrix[len(sets) if others else 0 :].T


class Pairs:
    """For each thing from `start` on, the earlier ones that it could stand for.

    Pair `k` is `things[later[k]]` and `things[earlier[k]]`. In a square table, the row is the later thing.
    """

    def __init__(self, things: Sequence[Thing], start: int, relations: WordRelations) -> None:
        self.things = things
        meanings = [thing.meaning for thing in things]
        self.heads = np.array([relations.row(meaning.parse.head or meaning.words[-1]) for meaning in meanings])
        self.types = np.array([_TYPES[thing.item.type] for thing in things])
        self.sentences = np.array([thing.item.sentence for thing in things])
        self.definite = np.array([thing.definite for thing in things])
        self.alias = np.array([thing.alias for thing in things])
        self.general = np.array([bool(meaning.general) for meaning in meanings])
        self.said = shared([meaning.said for meaning in meanings])
        self.stems = shared([meaning.stems for meaning in meanings])
        self.concepts = shared([thing.concepts for thing in things])
        broader = [meaning.broader for meaning in meanings]
        terms = frozenset[str]().union(*broader)
        self.listed_broader = shared([meaning.names & terms for meaning in meanings], broader) > 0
        self.listed_alike = shared([meaning.alike for meaning in meanings]) > 0
        self.fits_general = self._fit_to_general(relations)
        self.synonym_head, self.broader_head = self._related_heads(relations)
        self._compare_vectors(relations)
        self.promise = self._promise()
        self.later, self.earlier = self._candidates(start)
        self.listed = [(things[j], things[i]) for j, i in zip(self.later.tolist(), self.earlier.tolist(), strict=True)]
        # Many things are in no pair. `involved` has the others, and `ends` each pair's two places in it.
        self.places, ends = np.unique([self.later, self.earlier], return_inverse=True)
        self.involved, self.ends = [things[place] for place in self.places.tolist()], ends.reshape(2, -1)

    def _fit_to_general(self, relations: WordRelations) -> Flags:
        """Whether the row is a general mention, such as "the drug", and the column is of the class that it wants."""
        if not self.general.any():
            return np.zeros((len(self.things),) * 2, bool)
        drugs = (relations.term_kinds[self.heads, DRUG] > 0.4).tolist()
        wanted = [((t.meaning.general, t.item.type),) if t.meaning.general else () for t in self.things]
        offered = [
            [("operation", Type.TEST), ("operation", Type.TREATMENT)]
            if "operation" in thing.meaning.classes
            else [(name, thing.item.type) for name in (*thing.meaning.classes, "any", "drug" if drug else "device")]
            for thing, drug in zip(self.things, drugs, strict=True)
        ]
        return shared(wanted, offered) > 0

    def _related_heads(self, relations: WordRelations) -> tuple[Floats, Floats]:
        """How often the terminologies have the row's head as a synonym of the column's, and as broader than it."""
        heads, places = np.unique(self.heads, return_inverse=True)
        synonyms, broader_ones = relations.related(heads).take(places, 1).take(places, 2)
        return np.maximum(synonyms, synonyms.T), broader_ones

    def _compare_vectors(self, relations: WordRelations) -> None:
        """Cosines of whole phrases and of heads, and how well each phrase's worst word is matched in the other."""
        meanings = [thing.meaning for thing in self.things]
        core = [meaning.core for meaning in meanings]
        bags = [{*words, *m.words} for m, words in zip(meanings, core, strict=True)]
        words = sorted({word for bag in bags for word in bag})
        column = {word: number for number, word in enumerate(words)}
        rows = np.array(relations.rows(words))
        meaning, usage = relations.meaning[rows], relations.usage[rows]
        sizes = np.array([len(each) for each in core])
        starts = np.cumsum(sizes) - sizes
        flat = np.array([column[word] for each in core for word in each])
        self.core_meaning = _cosines(np.add.reduceat(meaning[flat], starts))
        self.core_usage = _cosines(np.add.reduceat(usage[flat], starts))
        whole = np.zeros((len(bags), len(words)), np.float32)
        whole.put([row * len(words) + column[word] for row, bag in enumerate(bags) for word in bag], 1)
        self.whole_meaning = _cosines(whole @ meaning)
        self.head_meaning = _cosines(relations.meaning[self.heads])
        self.head_usage = _cosines(relations.usage[self.heads])
        alike = _cosines(meaning)
        np.fill_diagonal(alike, 1)
        best = np.maximum.reduceat(alike[flat], starts).T[flat]  # for each word of each phrase, in each phrase
        self.worst_match: Floats = np.minimum.reduceat(best, starts)
        self.mean_match: Floats = np.divide(np.add.reduceat(best, starts), sizes[:, None], dtype=np.float32)
        self.unknown = self.heads == UNKNOWN

    def _promise(self) -> Floats:
        """A rough guess at each pair, which only chooses the candidates."""
        places = np.arange(len(self.things), dtype=np.float32)
        nearness = 1 / (1 + np.abs(places[:, None] - places) / 4)
        pronoun = self.types == 0
        likeness = np.maximum(np.maximum(self.core_meaning, self.head_meaning), self.core_usage - 0.1)
        last = np.array(numbered(thing.meaning.words[-1][:5] for thing in self.things))
        related = (
            (self.stems + self.concepts > 0)
            | (last[:, None] == last)
            | self.listed_broader
            | self.listed_broader.T
            | self.listed_alike
        )
        leaning = np.float32(0.2) + np.float32(0.3) * (self.definite | self.general)
        promise = (likeness + self.mean_match) / 2 + np.float32(0.5) * related + leaning[:, None] * nearness
        promise += np.maximum(self.broader_head, self.broader_head.T) / 2 + np.float32(0.45) * self.fits_general
        operation = np.array(["operation" in thing.meaning.classes for thing in self.things])
        both_operations = operation[:, None] & operation
        promise[:, pronoun] = np.eye(len(pronoun), k=-1)[:, pronoun] * (
            self.sentences[:, None] == self.sentences[pronoun]
        )
        promise[pronoun] = nearness[pronoun] * (self.sentences[pronoun, None] - self.sentences <= 2) * 1.2
        fits = (self.types[:, None] == self.types) | pronoun[:, None] | both_operations | (self.worst_match > 0.99)
        promise *= fits
        aliases = np.flatnonzero(self.alias[1:]) + 1
        promise[aliases], promise[aliases, aliases - 1] = 0, _SURE
        return np.asarray(np.tril(promise, -1))

    def _candidates(self, start: int) -> tuple[Numbers, Numbers]:
        """The most promising come first."""
        best = np.argsort(-self.promise[start:], axis=1, kind="stable")[:, :_MOST_CANDIDATES]
        rows, ranks = np.nonzero(np.take_along_axis(self.promise[start:], best, axis=1) >= _LEAST_PROMISE)
        return rows + start, best[rows, ranks]

    def of(self, table: NDArray[np.generic]) -> Floats:
        """The entry of each pair in a square table."""
        entries: Floats = np.asarray(table[self.later, self.earlier], np.float32)
        return entries

    def equal(self, values: Iterable[Hashable]) -> Flags:
        """Whether the things of each pair have one value, and it is not empty. `values` are those of `involved`."""
        later, earlier = np.array(numbered(values))[self.ends]
        return np.asarray((later == earlier) & (later > 0))

    def test(self, values: Sequence[T], holds: Callable[[T, T], bool]) -> tuple[Flags, Flags]:
        """The pairs in which neither value is empty, and those of them for which `holds(later, earlier)`."""
        later, earlier = np.array(list(map(bool, values)))[self.ends]
        both: Flags = later & earlier
        held = both.copy()
        held[both] = [holds(values[j], values[i]) for j, i in self.ends.T[both].tolist()]
        return both, held


def _cosines(vectors: Floats) -> Floats:
    units = unit_rows(vectors)
    return units @ units.T


def passes(pairs: Pairs, adjacent: Mapping[Pass, Flags]) -> dict[Pass, Flags]:
    """The pairs for which each pass holds, the surest pass first. The first that holds explains a link."""
    things, later, earlier = pairs.involved, pairs.later, pairs.earlier
    meanings = [thing.meaning for thing in things]
    pronoun = pairs.types[later] == 0
    common, sizes = pairs.of(pairs.said), pairs.said.diagonal()
    same = pairs.equal(meaning.said for meaning in meanings)
    same_head = pairs.equal(meaning.parse.head for meaning in meanings)
    same_name = pairs.equal(meaning.name for meaning in meanings)
    flags = np.array([(thing.defined, thing.renamed, thing.item.words in (("which",), ("that",))) for thing in things])
    defined, renamed, relative = flags.T[:, pairs.ends]
    broader = pairs.listed_broader | (pairs.broader_head > 0.3)
    return {
        Pass.RELATIVE_PRONOUN: relative[0] & (pairs.sentences[later] == pairs.sentences[earlier]),
        Pass.PRONOUN: pronoun,
        Pass.SAME_WORDS: pairs.equal(thing.item.words[bool(thing.item.words[0] in _ARTICLES) :] for thing in things),
        Pass.DEFINED_ABBREVIATION: same & defined.any(axis=0),
        Pass.SAME_MEANING: same & (renamed[0] == renamed[1]),
        **adjacent,
        Pass.SHORTENED: same_head & ~same & ((common == sizes[later]) | (same_name & (common < sizes[earlier]))),
        Pass.ELABORATED: same_head & ~same & (common == sizes[earlier]),
        Pass.SAME_CONCEPT: pairs.of(pairs.concepts) > 0,
        Pass.GENERAL_MENTION: pairs.general[later],
        Pass.BROADER_TERM: broader[later, earlier],
        Pass.NARROWER_TERM: broader[earlier, later] | pairs.general[earlier],
        Pass.PARAPHRASE: ~pronoun,
    }
