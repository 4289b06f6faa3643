"""Everything that coreference builds from the word lists, built once."""

from collections import defaultdict
from functools import cache, lru_cache

from cas_annotators.coreference.mentions.items import CONCEPTS
from cas_annotators.coreference.mentions.lists import Cues, classes
from cas_annotators.coreference.mentions.meaning import Meanings
from cas_annotators.coreference.mentions.parsing import Parser
from cas_annotators.coreference.mentions.person_reader import PersonReader
from cas_annotators.lexicon.kinds import KindGuesser
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.status import StatusReader


class Resources:
    """The compiled lists, and the readers built on them."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.cues = Cues(knowledge)
        self.parser = Parser(knowledge, self.cues)
        self.meanings = Meanings(knowledge, self.cues, self.parser)
        self.persons = PersonReader(knowledge, self.cues)
        self.status = StatusReader(knowledge)
        self.kind = lru_cache(maxsize=20_000)(KindGuesser(knowledge).guess)
        self.heads = {noun: type_ for type_ in CONCEPTS for noun in self.cues[f"{type_} head"]}
        self.neighbours = _neighbours(classes(knowledge, "body_regions"))
        self.anatomy = _anatomy(self.parser, self.cues)


@cache
def resources(knowledge: Knowledge) -> Resources:
    """The resources for a set of lists."""
    return Resources(knowledge)


def _anatomy(parser: Parser, cues: Cues) -> dict[str, tuple[str, str]]:
    """Each single word for a body part or a location, with its field and its standard term."""
    found = {
        words[0] + ending: (field, term)
        for words, (field, term) in parser.fields.values.items()
        if len(words) == 1 and field in ("parts", "locations") and term not in cues["tissue"]
        for ending in ("", "s")
    }
    return {word: value for word, value in found.items() if word not in cues.boundaries and word != "low"}


def _neighbours(regions: dict[str, frozenset[str]]) -> dict[str, set[str]]:
    """For each body part, the regions that hold it and the parts that it holds, at any depth."""
    found: dict[str, set[str]] = defaultdict(set)
    for region, parts in regions.items():
        seen, waiting = {region}, list(parts)
        while waiting:
            if (part := waiting.pop()) not in seen:
                seen.add(part)
                found[region].add(part)
                found[part].add(region)
                waiting += regions.get(part, ())
    return dict(found)
