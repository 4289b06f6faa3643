"""Everything that coreference builds from the word lists, built once."""

from collections import defaultdict
from functools import cache, lru_cache

from cas_annotators.coreference.document import Sections
from cas_annotators.coreference.lists import Cues, Words, classes, stems
from cas_annotators.coreference.parsing import Parser
from cas_annotators.coreference.persons import PersonReader
from cas_annotators.lexicon.kinds import KindGuesser
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.status import StatusReader


class Resources:
    """The compiled lists, and the readers built on them."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.cues = Cues(knowledge)
        self.sections = Sections(knowledge)
        self.parser = Parser(knowledge, self.cues)
        self.persons = PersonReader(knowledge, self.cues)
        self.status = StatusReader(knowledge)
        self.kind = lru_cache(maxsize=20_000)(KindGuesser(knowledge).guess)
        antonyms, incompatible = self.parser.antonyms, self.parser.incompatible
        none: frozenset[str] = frozenset()
        self.opposites = {t: antonyms.get(t, none) | incompatible.get(t, none) for t in (*antonyms, *incompatible)}
        self.neighbours = _neighbours(classes(knowledge, "body_regions"))
        self.narrower = classes(knowledge, "broader_terms")
        self.hypernyms = frozenset(self.parser.hypernyms.values())
        # Each general noun with its type and class.
        self.general: dict[Words, tuple[str, str]] = {
            stems(noun): (row[0], row[1]) for row in knowledge.rows("general_mentions") for noun in row[2:]
        }


@cache
def resources(knowledge: Knowledge) -> Resources:
    """The resources for a set of lists."""
    return Resources(knowledge)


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
