"""What the words of a problem, test or treatment say, wherever they stand."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from cas_annotators.coreference.mentions.items import Type
from cas_annotators.coreference.mentions.lists import Cues, Words, stems
from cas_annotators.coreference.mentions.parsing import Parse, Parser, is_label
from cas_annotators.lexicon.knowledge import Knowledge

_OPERATION = re.compile(r".{2,}(?:ectomy|otomy|ostomy|plasty|scopy|pexy|rrhaphy|desis|centesis|tripsy)")
_STILL_GENERAL = frozenset({"surgical", "operative", "current", "present"})


@dataclass(frozen=True, slots=True, kw_only=True)
class Meaning:
    """A parse, and what the default method draws from it."""

    parse: Parse
    said: frozenset[str]  # its remaining words, body parts and locations
    name: str  # its remaining words, as the lists spell a term
    traits: frozenset[str]  # its words that have an opposite
    sites: frozenset[str]  # its body parts, but for tissues that are found all over
    labels: frozenset[str]  # "l4", "type 2"
    general: str  # the class of a general mention, or ""
    another: bool  # "a repeat CT", "other tumors"
    vague: bool  # one word, of which a note can well have several: "pain", "biopsy"
    operation: bool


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
        self._cached = lru_cache(maxsize=20_000)(self._read)

    def read(self, words: Words, type_: Type, senses: Mapping[str, Words]) -> Meaning:
        """`senses` are those that the note gives its abbreviations."""
        if senses:
            words = tuple(part for word in words for part in senses.get(self._parser.stem(word), (word,)))
        return self._cached(words, type_)

    def _read(self, words: Words, type_: Type) -> Meaning:
        parser = self._parser
        parse = parser.parse(words)
        said = parse.parts.union(parse.rest, parse.locations)
        general_type, general = self.general.get(parse.rest, ("", ""))
        bare = not (parse.parts or parse.locations or parse.modifiers - _STILL_GENERAL)
        # An exacerbation is acute, whatever the chronic disease.
        modifiers = parse.modifiers - {"acute", "chronic"} if parse.head == "exacerbation" else parse.modifiers
        return Meaning(
            parse=parse,
            said=said,
            name=" ".join(parse.rest),
            traits=self._opposed.intersection((*parse.locations, *modifiers, *parse.rest)),
            sites=parse.parts - self._cues["tissue"],
            labels=frozenset(filter(is_label, parse.rest)),
            general=general if bare and (general_type == type_ or general == "operation") else "",
            another=not parse.modifiers.isdisjoint(parser.modifiers["another"]),
            vague=len(said) == 1 and parse.head in self._cues["vague"],
            operation=type_ is not Type.PROBLEM and self._is_operation(words, parse),
        )

    def _is_operation(self, words: Words, parse: Parse) -> bool:
        listed = parse.head in self._cues["operation"] or words[-1] in ("surgery", "procedure")
        return listed or bool(_OPERATION.fullmatch(parse.head))
