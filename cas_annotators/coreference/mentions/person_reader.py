"""Read what a mention of a person says of that person."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from cas_annotators.coreference.mentions.items import Item
from cas_annotators.coreference.mentions.lists import Cues, Phrases, Words, classes, stems
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.text.words import singular

PRONOUNS = {
    word: group
    for group, words in {
        "male": ("he", "him", "his", "himself"),
        "female": ("she", "her", "hers", "herself"),
        "i": ("i", "me", "my", "mine", "myself"),
        "we": ("we", "us", "our", "ours", "ourselves"),
        "you": ("you", "your", "yours", "yourself"),
        "they": ("they", "them", "their", "themselves"),
        "who": ("who", "whom", "whose"),
    }.items()
    for word in words
}
GENDERS = ("female", "male")
AGE_UNITS = frozenset({"year", "yr", "month", "week", "day"})
AGED = frozenset({"old", "yo", "y.o", "y/o"})
SHORT_AGE = re.compile(r"([1-9]\d?)(?:yo|(?:yo)?([mf]))")  # "68M", "34yo"


@dataclass(frozen=True, slots=True, kw_only=True)
class PersonTraits:
    """The fields are empty where the mention does not say."""

    pronoun: str = ""  # a value of PRONOUNS
    # patient, described ("a 60-year-old man"), relative, clinician, service, other, or named (a name and no more)
    category: str = ""
    role: str = ""  # the first word of its line in roles.txt or relatives.txt
    gender: str = ""
    plural: bool = False
    aged: bool = False  # it gives an age
    others: Words = ()  # the words that no list holds: a name, or what describes the role


class PersonReader:
    """Finds titles, roles and relatives among a mention's words."""

    def __init__(self, knowledge: Knowledge, cues: Cues) -> None:
        self._cues = cues
        self.titles = {word: label for label, words in classes(knowledge, "titles").items() for word in words}
        roles = ((stems(term), (row[0], row[1], "")) for row in knowledge.rows("roles") for term in row[1:])
        kin = ((stems(term), ("relative", row[1], row[0])) for row in knowledge.rows("relatives") for term in row[1:])
        self.roles = Phrases([*kin, *roles])
        self.read = lru_cache(maxsize=5000)(self._read)

    def _read(self, words: Words) -> PersonTraits:
        if len(words) == 1 and words[0] in PRONOUNS:
            group = PRONOUNS[words[0]]
            return PersonTraits(pronoun=group, gender=group if group in GENDERS else "")
        words = spell_ages(self._own_words(words))
        titles = {self.titles[word] for word in words if word in self.titles}
        if titles and words[0] in self.titles and not any(word[0].isalpha() for word in words[1:]):
            titles = set()  # "doctor" alone is a role
        names = tuple(w for w in words if w[0].isalpha() and w not in self.titles and (titles or self._tells(w)))
        if titles and not (titles == {"doctor"} and words[-1] == "doctor" and words[0] not in self.titles):
            gender = next((gender for gender in GENDERS if gender in titles), "")
            return PersonTraits(category="clinician" if titles - {gender} else "named", gender=gender, others=names)
        return replace(self._by_role(words, names), aged="old" in words)

    def _own_words(self, words: Words) -> Words:
        """The words after a possessor ("the patient's mother") and before a preposition."""
        if "'s" in words[:-1]:
            words = words[words.index("'s") + 1 :]
        cut = next((i for i, word in enumerate(words) if i > 1 and word in self._cues.prepositions), len(words))
        return words[:cut]

    def _tells(self, word: str) -> bool:
        return word not in self._cues.function_words

    def _by_role(self, words: Words, names: Words) -> PersonTraits:
        stemmed = [singular(word) for word in words]
        found = list(self.roles.find(stemmed))
        if len(found) > 1 and found[-1][2][0] == "team":
            found.pop()
        if not found:
            aged = "old" in words and not AGE_UNITS.isdisjoint(stemmed)
            return PersonTraits(
                category="described" if aged or words[:1] in (("a",), ("an",)) else "named", others=names
            )
        start, end, (category, role, gender) = found[-1]
        others = tuple(word for word in names if word not in words[start:end] and self._is_telling(word))
        plural = gender == "group" or words[end - 1] != stemmed[end - 1]
        if category in ("service", "team"):
            return PersonTraits(category="service", role=role, plural=True, others=others)
        gender = next((g for g in (gender, *(value[0] for _, _, value in found)) if g in GENDERS), "")
        if category in (*GENDERS, "young"):
            category = "described"
        elif category == "patient" and plural and len(words) == 2 and words[0] == "the":
            plural = False  # "the patients history"
        return PersonTraits(category=category, role=role, gender=gender, plural=plural, others=others)

    def _is_telling(self, word: str) -> bool:
        return self.roles.values.get((singular(word),), ("",))[0] != "team"


def spell_ages(words: Words) -> Words:
    """ "68M" as "68 year old male", and "yo" as "year old"."""
    spelled: list[str] = []
    for word in words:
        if age := SHORT_AGE.fullmatch(word):
            spelled += age[1], "year", "old", *({"m": ["male"], "f": ["female"]}.get(age[2], []))
        else:
            spelled += ("year", "old") if word in AGED and word != "old" else (word,)
    return tuple(spelled)


def in_context(document: NoteWords, item: Item, contexts: Iterable[str]) -> bool:
    """Whether an item stands in one of the contexts, such as "seen by _". Punctuation is ignored."""
    before, after = document.words[max(0, item.first - 6) : item.first], document.after(item, 6)
    around = " ".join(word for word in ("", *before, "_", *after, "") if word not in (",", ":", "."))
    return any(f" {context} " in around for context in contexts)
