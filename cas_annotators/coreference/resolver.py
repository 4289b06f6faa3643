"""Find the coreference chains of a note."""

from collections.abc import Iterable, Sequence

from cas_annotators.coreference.jindal_roth import method as paper
from cas_annotators.coreference.mentions.concept_finder import ConceptFinder
from cas_annotators.coreference.mentions.items import CONCEPTS, Item, Type
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.people_finder import PeopleFinder
from cas_annotators.coreference.mentions.resources import resources
from cas_annotators.coreference.passes import sieve
from cas_annotators.coreference.passes.clusters import Clusters, position
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Chain, Member, Mention, Note
from cas_annotators.settings import CoreferenceMethod
from cas_annotators.text import analyse


class CoreferenceResolver:
    """Links the mentions of a note that name one thing."""

    def __init__(self, *, method: CoreferenceMethod = "default", knowledge: Knowledge | None = None) -> None:
        self._method = method
        self._resources = resources(knowledge or Knowledge())

    def resolve(self, note: Note) -> tuple[Chain, ...]:
        """The chains that the note does not hold yet, from its mentions and readings and from those we find."""
        document = NoteWords(analyse(note.text, self._resources.knowledge))
        items = ConceptFinder(document, self._resources).find(note)
        named = {word for item in items for word in range(item.first, item.stop)}
        items += PeopleFinder(document, self._resources, named).find()
        return self._chains(document, items, _mark_stored(document, items, note.chains))

    def link(self, text: str, mentions: Iterable[Mention]) -> tuple[Chain, ...]:
        """The chains of given mentions, each a whole phrase, as in the i2b2 task. No other mention is looked for."""
        document = NoteWords(analyse(text, self._resources.knowledge))
        return self._chains(document, [document.item(m, m.begin, m.end) for m in mentions], set())

    def _chains(self, document: NoteWords, items: Iterable[Item], stored: set[Item]) -> tuple[Chain, ...]:
        clusters = Clusters(self._resources.parser.opposites, self._resources.neighbours)
        items = sorted((item for item in items if item.words), key=position)
        if self._method == "jindal-roth":
            paper.link(document, items, self._resources.knowledge, clusters)
        else:
            sieve.link(document, items, self._resources, clusters)
        groups = ([item for item in group if item not in stored] for group in clusters.groups())
        return tuple(
            Chain(
                tuple(Member(i.begin, i.end, i.mention, clusters.rules[i] if i is not group[0] else "") for i in group)
            )
            for group in groups
            if len(group) > 1 and any(item.type is not Type.PRONOUN for item in group)
        )


def _mark_stored(document: NoteWords, items: Sequence[Item], chains: Sequence[Chain]) -> set[Item]:
    """The items that a stored chain holds. Each gets its chain as a fact, so that no link joins two such chains."""
    ends: dict[int, int] = {}
    holders: dict[int, int] = {}
    for number, chain in enumerate(chains):
        for member in chain.members:
            first, stop = document.covering(member.begin, member.end)
            ends[stop] = number
            holders.update(dict.fromkeys(range(first + 1, stop + 1), number))
    stored = set()
    for item in items:
        # A stored "her pain in the knee" holds that "pain", but its "her" is a mention of its own.
        held = holders if item.type in CONCEPTS else ends
        stop = document.covering(item.mention.begin, item.mention.end)[1]
        if stop in held:
            item.facts["stored"] = held[stop]
            stored.add(item)
    return stored
