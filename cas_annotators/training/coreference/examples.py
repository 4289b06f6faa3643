"""Turn a labelled note into the candidate links that the scorer meets at run time, with the truth about each."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cas_annotators.coreference import linking
from cas_annotators.coreference.mentions.context import Thing
from cas_annotators.coreference.mentions.items import Item
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.phrase_tagger import PhraseTagger
from cas_annotators.coreference.mentions.relations import WordRelations
from cas_annotators.coreference.mentions.resources import resources
from cas_annotators.coreference.passes.clusters import Clusters
from cas_annotators.coreference.resolver import find_items, given_items
from cas_annotators.coreference.scorer.network import Candidates, LinkScorer, candidates
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Note
from cas_annotators.text import analyse
from cas_annotators.training.coreference.notes import ChainedNote

_AFTER_A_HEAD = frozenset(
    {"of", "in", "on", "with", "for", "to", "at", "from", "by", "over", "during", "after", ",", "("}
)


@dataclass(frozen=True)
class LinkExample:
    """One note with its mentions from one source."""

    note: ChainedNote
    entities: dict[Item, int]  # one number for the items of one thing or person
    people: Clusters
    things: list[Thing]
    blocks: list[Candidates]

    def right(self, block: Candidates) -> NDArray[np.bool_]:
        """Which of the candidate links are."""
        entities = np.array([self.entities[thing.item] for thing in block.things])
        return np.asarray(entities[block.later] == entities[block.earlier])

    def link(self, scorer: LinkScorer) -> tuple[Clusters, dict[Item, float]]:
        """The clusters of things that the scorer makes, and the chance of each link."""
        clusters = _clusters()
        linking.set_vetoes(self.things, clusters)
        made = (link for block in self.blocks for link in linking.link_things(block, scorer.chances(block), clusters))
        return clusters, dict(made)

    def judge(self, clusters: Clusters) -> Iterator[tuple[Item, bool]]:
        """Each item that joined a cluster, and whether an earlier member of that cluster is the same as it."""
        for first, *rest in clusters.groups():
            seen = {self.entities[first]}
            for item in rest:
                yield item, self.entities[item] in seen
                seen.add(self.entities[item])


def _clusters() -> Clusters:
    lists = resources(Knowledge())
    return Clusters(lists.parser.opposites, lists.neighbours)


def link_examples(note: ChainedNote, relations: WordRelations, tagger: PhraseTagger) -> Iterator[LinkExample]:
    """With the labelled mentions given, and with each tool's mentions or, if there is none, from the text alone."""
    lists = resources(Knowledge())
    document = NoteWords(analyse(note.text, Knowledge()))
    sources = note.upstream or [Note(text=note.text)]
    found = (find_items(document, each, lists, tagger) for each in sources)
    for items in (given_items(document, note.mentions), *found):
        people = _clusters()
        linking.link_people(document, items, lists, people)
        things, context = linking.read_things(document, items, lists, people)
        blocks = list(candidates(things, context, relations))
        yield LinkExample(note, _entities(note, document, items), people, things, blocks)


def _entities(note: ChainedNote, document: NoteWords, items: Sequence[Item]) -> dict[Item, int]:
    """An item is the labelled mention whose head it holds, or in whose brackets it stands. Any other is alone."""
    spans = [document.covering(mention.begin, mention.end) for mention in note.mentions]
    words = document.words
    heads = sorted(
        (next((word for word in range(first + 1, stop) if words[word] in _AFTER_A_HEAD), stop) - 1, number)
        for number, (first, stop) in enumerate(spans)
    )
    ends = {stop: number for number, (_, stop) in enumerate(spans) if words[stop - 1] == ")"}

    def overlap(item: Item, number: int) -> float:
        first, stop = spans[number]
        return (min(stop, item.stop) - max(first, item.first)) / (max(stop, item.stop) - min(first, item.first))

    entities = {}
    for alone, item in enumerate(items, len(spans)):
        held = heads[bisect_right(heads, (item.first, -1)) : bisect_right(heads, (item.stop, -1))]
        number = max((n for _, n in held), key=lambda n: overlap(item, n), default=ends.get(item.stop + 1))
        entities[item] = -1 - alone if number is None else note.chains[number] or -1 - number
    return entities
