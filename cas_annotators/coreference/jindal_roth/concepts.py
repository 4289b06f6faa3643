"""Jindal and Roth's rules for problems, tests, treatments and pronouns, unchanged."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from cas_annotators.coreference.jindal_roth.people import PaperPeopleLinker
from cas_annotators.coreference.mentions.items import Item, Type
from cas_annotators.coreference.mentions.lists import Words
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.parsing import Parse, Parser
from cas_annotators.coreference.mentions.resources import Resources
from cas_annotators.coreference.passes.clusters import Clusters
from cas_annotators.coreference.passes.thing_pronouns import is_plural, refers

_PROPER = "proper-mention"
_Group = list[tuple[Parse, Item]]


def link(document: NoteWords, items: Sequence[Item], resources: Resources, clusters: Clusters) -> None:
    """Link the items, which are in text order."""
    PaperPeopleLinker(document, resources, clusters).link([item for item in items if item.type is Type.PERSON])
    things = [item for item in items if item.type is not Type.PERSON]
    general = {item for item in things if _is_general(item, resources)}
    proper = [item for item in things if item.type is not Type.PRONOUN and item not in general]
    _link_proper(document, proper, resources, clusters)
    _link_general(things, general, clusters)
    _link_pronouns(document, things, resources, clusters)


def _is_general(item: Item, resources: Resources) -> bool:
    words = tuple(resources.parser.stem(word) for word in item.words if word not in resources.cues.determiners)
    return item.type is not Type.PRONOUN and words in resources.meanings.general


def representations(document: NoteWords, item: Item, resources: Resources) -> Iterator[Parse]:
    """One for each sense of the mention's abbreviations, and one for each concept that upstream gave it."""
    parser = resources.parser
    parses = parser.parses(item.words)
    for parse in parses:
        yield _matched(parse, tuple(parser.hypernyms.get(word, word) for word in parse.rest), parser)
    if ids := dict.fromkeys(concept.id for concept in item.mention.concepts if concept.id):
        marked = parser.parse(document.marked(item)).rest
        unmarked = tuple(word for word in parses[0].rest if word not in marked)
        yield from (_matched(parses[0], (*unmarked, concept), parser) for concept in ids)


def _matched(parse: Parse, rest: Words, parser: Parser) -> Parse:
    """Only what a match depends on: of the modifiers, those that have an antonym."""
    return Parse(frozenset(m for m in parse.modifiers if m in parser.antonyms), parse.parts, parse.locations, rest, "")


def _link_proper(document: NoteWords, items: Sequence[Item], resources: Resources, clusters: Clusters) -> None:
    """Link all pairs of a type that match, without testing all: only those whose words meet the fourth condition."""
    index: dict[tuple[Type, Words], dict[Parse, Item]] = defaultdict(dict)
    for item in items:
        for parse in representations(document, item, resources):
            if parse.rest:
                clusters.link(index[item.type, parse.rest].setdefault(parse, item), item, _PROPER)
    groups = {key: _link_equal(parses, resources, clusters) for key, parses in index.items()}
    for (type_, rest), parses in index.items():
        substrings = dict.fromkeys(rest[i:j] for i in range(len(rest)) for j in range(i + 1, len(rest) + 1))
        for group in (group for words in substrings if words != rest for group in groups.get((type_, words), ())):
            for parse, item in parses.items():
                _join(parse, item, group, resources, clusters)


def _link_equal(parses: dict[Parse, Item], resources: Resources, clusters: Clusters) -> list[_Group]:
    """Link mentions with the same remaining words, and return them by cluster."""
    groups: list[_Group] = []
    for parse, item in parses.items():
        apart: list[_Group] = []
        joined = [[(parse, item)]]
        for group in groups:
            (joined if _join(parse, item, group, resources, clusters) else apart).append(group)
        largest, *others = sorted(joined, key=len, reverse=True)
        largest += (member for group in others for member in group)
        groups = [*apart, largest]
    return groups


def _join(parse: Parse, item: Item, group: _Group, resources: Resources, clusters: Clusters) -> bool:
    """One match is enough, as the group is in one cluster."""
    linked = group[0][1]
    if clusters.together(linked, item):
        return True
    return any(matches(parse, other, resources) for other, _ in group) and clusters.link(linked, item, _PROPER)


def matches(one: Parse, other: Parse, resources: Resources) -> bool:
    """The paper's first three conditions: on modifiers, body parts and anatomical terms."""
    parser = resources.parser
    return (
        all(other.modifiers.isdisjoint(parser.antonyms.get(term, ())) for term in one.modifiers)
        and (not one.parts or not other.parts or one.parts == other.parts)
        and all(other.locations.isdisjoint(parser.incompatible.get(term, ())) for term in one.locations)
    )


def _link_general(items: Sequence[Item], general: set[Item], clusters: Clusters) -> None:
    """A general mention joins the last mention of its type, if they agree in number. A proper one is singular."""
    last: dict[Type, Item] = {}
    for item in items:
        earlier = last.get(item.type)
        if earlier and item in general and is_plural(item) == (earlier in general and is_plural(earlier)):
            clusters.link(earlier, item, "general-mention")
        last[item.type] = item


def _link_pronouns(document: NoteWords, items: Sequence[Item], resources: Resources, clusters: Clusters) -> None:
    """A pronoun that refers joins the last mention that is no person. Two pronouns must agree in number."""
    kept = [item for item in items if item.type is not Type.PRONOUN or refers(document, resources.cues, item)]
    for earlier, item in pairwise(kept):
        if item.type is Type.PRONOUN and (earlier.type is not Type.PRONOUN or is_plural(earlier) == is_plural(item)):
            clusters.link(earlier, item, "pronoun")
