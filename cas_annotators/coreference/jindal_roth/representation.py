"""The paper's mention processing: normalise a mention's surface form, then parse it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, product
from typing import TypeVar

from cas_annotators.coreference.mentions.lists import Phrases, Words, classes, exclusions, stems
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.text.words import singular

K = TypeVar("K")
V = TypeVar("V")
_MOST_CHOICES = 16  # of senses, and of equivalence classes, for one mention
_CLASS = "="  # opens the id of an equivalence class, which no word of a mention can then equal


@dataclass(frozen=True, slots=True)
class Representation:
    """The paper's semantic representation of a mention."""

    modifiers: frozenset[str]  # only those that have an antonym: no match depends on the others
    parts: frozenset[str]
    locations: frozenset[str]
    name: Words  # the paper's catRSEC: the remaining string, then the equivalence classes


class MentionProcessor:
    """Makes the representations of a mention, and tells whether two are compatible."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._stop_words = frozenset().union(*classes(knowledge, "function_words").values())
        self._senses = _grouped(
            (short, stems(sense)) for short, *senses in knowledge.rows("abbreviations") for sense in senses
        )
        self._hypernyms = Phrases((stems(term), stems(row[0])) for row in knowledge.rows("hyponyms") for term in row)
        rows = (*knowledge.rows("equivalences"), *knowledge.rows("drug_names"))
        members = _grouped((self._generalised(stems(term)), _CLASS + row[0]) for row in rows for term in row)
        self._classes = Phrases(members.items())
        self._antonyms = exclusions(knowledge, "antonyms", "antonyms_wordnet")
        self._incompatible = exclusions(knowledge, "incompatible_terms")
        self._components = _components(knowledge)
        self.representations = lru_cache(maxsize=20_000)(self._representations)

    def compatible(self, one: Representation, other: Representation) -> bool:
        """The first three conditions of a match: on modifiers, body parts and anatomical terms."""
        return (
            all(other.modifiers.isdisjoint(self._antonyms[term]) for term in one.modifiers)
            and (not one.parts or not other.parts or one.parts == other.parts)
            and all(other.locations.isdisjoint(self._incompatible.get(term, ())) for term in one.locations)
        )

    def with_concept(self, words: Words, marked: Words, concept: str) -> Iterator[Representation]:
        """The representations in which upstream's concept is the equivalence class of the words that it marked."""
        covered = {word for each in self.representations(marked) for word in each.name}
        for each in self.representations(words):
            name = (*(word for word in each.name if word not in covered), _CLASS + concept)
            yield Representation(each.modifiers, each.parts, each.locations, name)

    def _representations(self, words: Words) -> tuple[Representation, ...]:
        """One for each sense of the abbreviations and each choice of equivalence classes. Any of them may match."""
        senses = product(*(self._expansions(word, alone=len(words) == 1) for word in words if word != "'s"))
        normal = (self._generalised(sum(choice, ())) for choice in islice(senses, _MOST_CHOICES))
        return tuple(dict.fromkeys(self._parse(classed) for each in normal for classed in self._classed(each)))

    def _expansions(self, word: str, *, alone: bool) -> tuple[Words, ...]:
        """A stop word such as "as" is an abbreviation only where it stands alone."""
        if word in self._stop_words and not alone:
            return ((word,),)
        plural = len(word) > 3 and word[-1] == "s"
        return self._senses.get(word) or (plural and self._senses.get(word[:-1])) or ((singular(word),),)

    def _generalised(self, words: Words) -> Words:
        return tuple(word for piece, hypernym in self._hypernyms.pieces(words) for word in hypernym or piece)

    def _classed(self, words: Words) -> Iterator[Words]:
        """The words with each member of a class replaced by the id of a class that holds it, in every way.

        Members nest, so "chest pain" is both the class of that name and "chest" with the class of "pain".
        """
        longest = self._classes.pieces(words)
        single = [((word,), self._classes.values.get((word,))) for word in words]
        for pieces in (longest, single):
            yield from islice(product(*(ids or piece for piece, ids in pieces)), _MOST_CHOICES)

    def _parse(self, words: Words) -> Representation:
        found: dict[str, list[str]] = defaultdict(list)
        for piece, listed in self._components.pieces(words):
            component, term = listed or ("classes" if piece[0][0] == _CLASS and piece[0][1:] else "rest", piece[0])
            if component != "rest" or (term[0].isalnum() and term not in self._stop_words):
                found[component].append(term)
        name = (*sorted(found["rest"]), *found["classes"])  # the Norm tool sorts words
        # An empty string would stand in every other, so "the primary" and "a left lower lobe" keep a word.
        name = name or tuple(found["modifiers"][-1:] or found["parts"][-1:])
        modifiers = frozenset(term for term in found["modifiers"] if term in self._antonyms)
        return Representation(modifiers, frozenset(found["parts"]), frozenset(found["locations"]), name)


def _components(knowledge: Knowledge) -> Phrases[tuple[str, str]]:
    """Each listed phrase, with its component and its standard term."""
    modifiers = sorted(knowledge.words("antonyms") | classes(knowledge, "jindal_roth")["modifier"])
    adjectives = (row for row in knowledge.rows("anatomical_adjectives") if len(row) > 1)
    return Phrases(
        [
            *((stems(term), ("modifiers", term)) for term in modifiers),
            *((stems(row[0]), ("parts", row[1])) for row in adjectives),
            *((stems(term), ("parts", row[0])) for row in knowledge.rows("body_parts") for term in row),
            *((stems(term), ("locations", row[0])) for row in knowledge.rows("anatomical_terms") for term in row),
        ]
    )


def _grouped(pairs: Iterable[tuple[K, V]]) -> dict[K, tuple[V, ...]]:
    groups: dict[K, dict[V, None]] = defaultdict(dict)
    for key, value in pairs:
        groups[key][value] = None
    return {key: tuple(values) for key, values in groups.items()}
