"""Sort a mention's words into modifiers, body parts, locations and the rest, each in a standard form."""

import re
from functools import lru_cache
from typing import NamedTuple

from cas_annotators.coreference.mentions.lists import Cues, Phrases, Words, classes, exclusions, stems, synonyms
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.text.words import singular

_LEVEL = re.compile(r"[clts]\d\d?")
_NOUNS = {"emic": "emia", "penic": "penia", "pneic": "pnea", "uric": "uria", "plegic": "plegia", "pathic": "pathy"}
_ADJECTIVE = re.compile(rf"(?<=\w{{4}})(?:{'|'.join(_NOUNS)})$")
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_NUMBERED = frozenset({"type", "stage", "grade", "class", "factor"})
_LETTERED = frozenset({"hepatitis", "vitamin", "influenza", "group", "hemophilia"})


class SortedWords(NamedTuple):
    """What a mention says, in standard words."""

    modifiers: frozenset[str]
    parts: frozenset[str]
    locations: frozenset[str]
    rest: Words  # equivalence classes, each spelled as its first term, and the remaining words, in order
    head: str


class Parser:
    """Expands abbreviations, replaces synonyms, and sorts a mention's words into the fields of a `SortedWords`."""

    def __init__(self, knowledge: Knowledge, cues: Cues) -> None:
        self._cues = cues
        self._articles = (cues.determiners - {"a", "no", "both"}) | {"'s"}
        self.senses: dict[str, tuple[Words, ...]] = {}
        for short, *senses in knowledge.rows("abbreviations"):
            self.senses[short] = (*self.senses.get(short, ()), *map(stems, senses))
        drugs = [(words, (drug,)) for words, drug in synonyms(knowledge, "drug_names")]
        self.drugs = frozenset(drug for _, (drug,) in drugs)
        rows = knowledge.rows("equivalences")
        self._classes = Phrases([*((stems(term), stems(row[0])) for row in rows for term in row), *drugs])
        self.modifiers = classes(knowledge, "modifiers")
        self.opposites = exclusions(knowledge, "antonyms", "antonyms_wordnet", "incompatible_terms")
        self.describing = frozenset().union(*(self.modifiers[c] for c in ("degree", "course", "manner", "another")))
        self.fields = self._fields(knowledge)
        self.parse = lru_cache(maxsize=20_000)(self._parse)
        self._sense = lru_cache(maxsize=20_000)(self._find_sense)

    def _fields(self, knowledge: Knowledge) -> Phrases[tuple[str, str]]:
        adjectives = (row for row in knowledge.rows("anatomical_adjectives") if len(row) > 1)
        return Phrases(
            [
                *((stems(term), ("rest", term)) for term in self.opposites),
                *((stems(term), ("empty", term)) for term in self.modifiers["empty"]),
                *((stems(row[0]), ("parts", row[1])) for row in adjectives),
                *((stems(term), ("modifiers", term)) for term in self.describing),
                *((words, ("parts", part)) for words, part in synonyms(knowledge, "body_parts")),
                *((words, ("locations", term)) for words, term in synonyms(knowledge, "anatomical_terms")),
            ]
        )

    def stem(self, word: str) -> str:
        """The singular of a word or of an abbreviation."""
        if word in self.senses:
            return word
        return word[:-1] if len(word) > 3 and word[-1] == "s" and word[:-1] in self.senses else singular(word)

    def _parse(self, words: Words) -> SortedWords:
        """The mention's parse, with each abbreviation in its commonest sense."""
        return self._sort(tuple([part for word in words for part in self._sense(word, len(words) == 1)]))

    def _find_sense(self, word: str, alone: bool) -> Words:
        """The first sense of a word, in the singular. A function word is an abbreviation only where it stands alone."""
        word = self.stem(word)
        if word in self.senses and (alone or word not in self._cues.boundaries):
            return self.senses[word][0]
        return (word,)

    def _standard(self, spelled: Words) -> Words:
        """The words with each member of an equivalence class replaced by the first of its class."""
        bare = _numbers([word for word in spelled if word not in self._articles])
        return _labels([word for piece, term in self._classes.pieces(bare) for word in term or piece])

    def _sort(self, spelled: Words) -> SortedWords:
        found: dict[str, list[str]] = {"modifiers": [], "parts": [], "locations": [], "rest": [], "empty": []}
        rest, head = found["rest"], ""
        for piece, listed in self.fields.pieces(self._standard(spelled)):
            field, term = listed or ("rest", piece[0])
            if term in self._cues.prepositions or term in ",(":
                head = head or self._head(rest)
            elif field != "rest":
                found[field].append(term)
            elif self._is_content(term):
                rest.append(_ADJECTIVE.sub(lambda ending: _NOUNS[ending[0]], term) if term.endswith("ic") else term)
        head = head or self._head(rest)
        if len(rest) > 1:
            rest = [word for word in rest if word == head or word not in self.modifiers["tail"]]
        if not rest:  # "the primary", "a left lower lobe": what describes is all that names it
            rest = found["modifiers"][-1:] or found["parts"][-1:] or found["empty"][-1:]
        modifiers, parts, locations = map(frozenset, (found["modifiers"], found["parts"], found["locations"]))
        return SortedWords(modifiers, parts, locations, tuple(rest), head or "".join(rest[-1:]))

    def _head(self, rest: list[str]) -> str:
        """The last word that says more than "level" or "scan" do, and is no mere letter or number."""
        for word in reversed(rest):
            if word not in self.modifiers["tail"] and len(word) > 1 and not is_label(word):
                return word
        return "".join(rest[-1:])

    def _is_content(self, word: str) -> bool:
        if word[0].isdigit():  # a size, a dose or a count
            return word.isalnum() and not word.isdigit()
        return word[0].isalpha() and (word not in self._cues.function_words or word in self.modifiers["distinct"])


def is_label(word: str) -> bool:
    """Whether a word is a spinal level, or such as "type 2" and "hepatitis b" are."""
    name, space, _ = word.partition(" ")
    return name in _NUMBERED or name in _LETTERED if space else bool(_LEVEL.fullmatch(word))


def _numbers(words: list[str]) -> Words:
    """Spell "type II" as "type 2", and "L4-5" as "L4-L5"."""
    result: list[str] = []
    for word in words:
        previous = result[-1] if result else ""
        if previous in _NUMBERED:
            word = _ROMAN.get(word, word)
        elif word.isdigit() and len(word) == 1 and _LEVEL.fullmatch(previous):
            word = previous[0] + word
        result.append(word)
    return tuple(result)


def _labels(words: list[str]) -> Words:
    """Make one word of "type 2", and follow "hepatitis" with the one word "hepatitis a"."""
    result: list[str] = []
    for word in words:
        if result and result[-1] in _NUMBERED and word[0].isdigit():
            result[-1] += f" {word}"
        elif result and result[-1] in _LETTERED and len(word) == 1 and word.isalpha():
            result.append(f"{result[-1]} {word}")
        else:
            result.append(word)
    return tuple(result)
