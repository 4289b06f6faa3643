"""The paper's rules for problems, tests and treatments: proper mentions, and general ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cas_annotators.coreference.jindal_roth.representation import MentionProcessor, Representation
from cas_annotators.coreference.mentions.items import Item, Type
from cas_annotators.coreference.mentions.lists import Words, classes, stems
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.passes.clusters import Clusters
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.text.words import singular

_PROPER = "proper-mention"
_Group = list[tuple[Representation, Item]]


class ConceptRules:
    """Links every pair of a type that matches. Nothing vetoes a link, and links are transitive."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._processor = MentionProcessor(knowledge)
        self._general = set(map(stems, classes(knowledge, "jindal_roth")["general"]))
        self._determiners = classes(knowledge, "function_words")["determiner"] | {"this", "that", "these", "those"}

    def link(self, document: NoteWords, items: Sequence[Item], clusters: Clusters) -> None:
        """`items` are the note's problems, tests and treatments, in text order."""
        general = {item for item in items if self._is_general(item)}
        self._link_proper(document, [item for item in items if item not in general], clusters)
        _link_general(items, general, clusters)

    def _is_general(self, item: Item) -> bool:
        return tuple(singular(word) for word in item.words if word not in self._determiners) in self._general

    def _representations(self, document: NoteWords, item: Item) -> Iterator[Representation]:
        yield from self._processor.representations(item.words)
        for concept in filter(None, dict.fromkeys(concept.id for concept in item.mention.concepts)):
            yield from self._processor.with_concept(item.words, document.marked(item), concept)

    def _link_proper(self, document: NoteWords, items: Sequence[Item], clusters: Clusters) -> None:
        """Tests only the pairs that meet the fourth condition: one name is the other, or stands in it."""
        index: dict[tuple[Type, Words], dict[Representation, Item]] = defaultdict(dict)
        for item in items:
            for each in self._representations(document, item):
                if each.name:
                    clusters.link(index[item.type, each.name].setdefault(each, item), item, _PROPER)
        groups = {key: self._link_namesakes(namesakes, clusters) for key, namesakes in index.items()}
        for (type_, name), namesakes in index.items():
            parts = dict.fromkeys(name[i:j] for i in range(len(name)) for j in range(i + 1, len(name) + 1))
            for group in (group for part in parts if part != name for group in groups.get((type_, part), ())):
                for each, item in namesakes.items():
                    self._join(each, item, group, clusters)

    def _link_namesakes(self, namesakes: dict[Representation, Item], clusters: Clusters) -> list[_Group]:
        """Link mentions of one name, and return them by cluster."""
        groups: list[_Group] = []
        for each, item in namesakes.items():
            apart: list[_Group] = []
            joined = [[(each, item)]]
            for group in groups:
                (joined if self._join(each, item, group, clusters) else apart).append(group)
            largest, *others = sorted(joined, key=len, reverse=True)
            largest += (member for group in others for member in group)
            groups = [*apart, largest]
        return groups

    def _join(self, one: Representation, item: Item, group: _Group, clusters: Clusters) -> bool:
        """One match is enough, as the group is in one cluster."""
        linked = group[0][1]
        return clusters.together(linked, item) or (
            any(self._processor.compatible(one, other) for other, _ in group) and clusters.link(linked, item, _PROPER)
        )


def _link_general(items: Sequence[Item], general: set[Item], clusters: Clusters) -> None:
    """A general mention joins the last mention of its type, if they agree in number. A proper one is singular."""
    plural = {item for item in general if any(singular(word) != word for word in item.words[-1:])}
    last: dict[Type, Item] = {}
    for item in items:
        earlier = last.get(item.type)
        if earlier and item in general and (item in plural) == (earlier in plural):
            clusters.link(earlier, item, "general-mention")
        last[item.type] = item
