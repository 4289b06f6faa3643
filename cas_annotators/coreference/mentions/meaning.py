"""What the words of a problem, test or treatment say, wherever they stand."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from cas_annotators.coreference.mentions.items import Type
from cas_annotators.coreference.mentions.lists import Cues, Words, classes, stems
from cas_annotators.coreference.mentions.parsing import Parser, SortedWords, is_label
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.text.words import singular

PLURAL_PRONOUNS = frozenset({"they", "them", "their", "these", "those", "themselves", "both"})
_OPERATION = re.compile(r".{2,}(?:ectomy|otomy|ostomy|plasty|scopy|pexy|rrhaphy|desis|centesis|tripsy)")
_STILL_GENERAL = frozenset({"surgical", "operative", "current", "present"})
_EARLIER = frozenset({"previous", "prior", "remote", "old", "past", "earlier"})
_CLASSES = ("vague", "measurement", "observation", "image", "event", "minor operation")
_STEM = 5  # letters
_ENDING = range(3, 10)  # letters
_NOTHING = frozenset[str]()


class Meaning(NamedTuple):
    """A parse, and what the default method draws from it."""

    parse: SortedWords
    words: Words  # as they are written, but for determiners and marks
    core: Words  # `said`, as single words
    initials: frozenset[str]  # what it could be shortened to: "hap", "doxy"
    said: frozenset[str]  # its remaining words, body parts and locations
    name: str  # its remaining words, as the lists spell a term
    names: frozenset[str]  # the name, the head and the last words, for looking it up
    broader: frozenset[str]  # the listed terms of which it is a kind
    alike: frozenset[int]  # the lines of paraphrases.txt that hold it
    stems: frozenset[str]  # how its remaining words start: "wheez"
    traits: frozenset[str]  # its words that have an opposite
    sites: frozenset[str]  # its body parts, but for tissues that are found all over
    labels: frozenset[str]  # "l4", "type 2"
    numbers: frozenset[str]
    general: str  # the class of a general mention, or ""
    classes: frozenset[str]  # plural, operation, drug, another, earlier, and those of _CLASSES


class Meanings:
    """Reads each distinct phrase once."""

    def __init__(self, knowledge: Knowledge, cues: Cues, parser: Parser) -> None:
        self._cues = cues
        self._parser = parser
        self._opposed = frozenset(parser.opposites)
        # Each general noun with its type and class.
        self.general: dict[Words, tuple[str, str]] = {
            stems(noun): (row[0], row[1]) for row in knowledge.rows("general_mentions") for noun in row[2:]
        }
        self._broader: dict[str, set[str]] = defaultdict(set)
        self._alike: dict[str, set[int]] = defaultdict(set)
        lines = [[self._name(term) for term in row] for row in knowledge.rows("paraphrases")]
        for number, line in enumerate(lines):
            for term in line:
                self._alike[term].add(number)
        for broad, terms in (e for name in ("broader_terms", "hyponyms") for e in classes(knowledge, name).items()):
            name = self._name(broad)
            names = {name, *(term for i in self._alike.get(name, ()) if lines[i][0] == name for term in lines[i])}
            for term in terms:
                self._broader[term if term[0] == "*" else self._name(term)] |= names
        self._cached = lru_cache(maxsize=20_000)(self._read)

    def _name(self, term: str) -> str:
        """A term as `Meaning.names` spells it."""
        words = stems(term)
        parse = self._parser.parse(words)
        whole = parse.rest and not (parse.parts or parse.locations or parse.modifiers) and len(parse.rest) >= len(words)
        return " ".join(parse.rest if whole else words)

    def read(self, words: Words, type_: Type, senses: Mapping[str, Words]) -> Meaning:
        """`senses` are those that the note gives its abbreviations."""
        if senses:
            words = tuple(part for word in words for part in senses.get(self._parser.stem(word), (word,)))
        return self._cached(words, type_)

    def _read(self, words: Words, type_: Type) -> Meaning:
        parse = self._parser.parse(words)
        name = " ".join(parse.rest)
        bare = tuple([w for w in words if w[0].isalnum() and w not in self._cues.determiners] or words)
        ending = [singular(word) for word in bare[-3:]]
        last = ending[-1] if self._cues.prepositions.isdisjoint(bare) else ""
        names = frozenset(
            (name, parse.head, " ".join(parse.rest[-2:]), last, " ".join(ending[-2:]), " ".join(ending))
        ) - {""}
        general_type, general = self.general.get(parse.rest, ("", ""))
        plain = not (parse.parts or parse.locations or parse.modifiers - _STILL_GENERAL)
        modifiers = parse.modifiers - {"acute", "chronic"} if parse.head in self._cues["flare"] else parse.modifiers
        said = parse.parts.union(parse.rest, parse.locations)
        return Meaning(
            parse=parse,
            words=bare,
            core=tuple(sorted(" ".join(said).split())) or bare,
            initials=_initials(bare),
            said=said,
            name=name,
            names=names,
            broader=self._broader_terms(names, parse.head),
            alike=frozenset([line for term in self._alike.keys() & names for line in self._alike[term]]),
            stems=frozenset([word[:_STEM] for word in parse.rest]),
            traits=self._opposed.intersection((*parse.locations, *modifiers, *parse.rest)),
            sites=parse.parts - self._cues["tissue"],
            labels=frozenset(filter(is_label, parse.rest)),
            numbers=frozenset([word for word in words if word[0].isdigit()]),
            general=general if plain and (general_type == type_ or general == "operation") else "",
            classes=self._classes_of(words, type_, parse, name),
        )

    def _broader_terms(self, names: frozenset[str], head: str) -> frozenset[str]:
        listed = [self._broader[term] for term in (*names, *_endings(head)) if term in self._broader]
        return _NOTHING.union(*listed) - names if listed else _NOTHING

    def _classes_of(self, words: Words, type_: Type, parse: SortedWords, name: str) -> frozenset[str]:
        operation = parse.head in self._cues["operation"] or words[-1] in ("surgery", "procedure")
        holds = {
            "plural": is_plural(words, type_),
            "operation": type_ is not Type.PROBLEM and (operation or _OPERATION.fullmatch(parse.head)),
            "drug": not self._parser.drugs.isdisjoint(parse.rest),
            "another": not parse.modifiers.isdisjoint(self._parser.modifiers["another"]),
            "earlier": not _EARLIER.isdisjoint(words),
        }
        holds["image"] = type_ is Type.TEST and parse.head.endswith(("gram", "graphy"))
        listed = [each for term in (parse.head, name) for each in self._cues.classes.get(term, ()) if each in _CLASSES]
        return frozenset([*listed, *(each for each, held in holds.items() if held)])


@lru_cache(maxsize=20_000)
def _endings(head: str) -> Words:
    return tuple([f"*{head[-size:]}" for size in _ENDING])


def _initials(words: Words) -> frozenset[str]:
    if len(words) == 1:
        return frozenset([words[0][:size] for size in range(3, min(7, len(words[0])))])
    letters = "".join([word[0] for word in words])
    return frozenset([letters[-size:] for size in range(2, 6)])


def is_plural(words: Words, type_: Type) -> bool:
    """Whether a mention's head is in the plural."""
    head = words[next((i for i, word in enumerate(words) if i and word in ("of", "in", "on")), len(words)) - 1]
    return head in PLURAL_PRONOUNS or (type_ is not Type.PRONOUN and singular(head) != head)
