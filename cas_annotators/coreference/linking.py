"""The default method: people by their passes, and then each thing by the scorer, unless a veto forbids it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cas_annotators.coreference.mentions.context import ConceptIds, ContextReader, Thing
from cas_annotators.coreference.mentions.items import CONCEPTS, Item, Type
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.resources import Resources
from cas_annotators.coreference.passes import vetoes
from cas_annotators.coreference.passes.clusters import Clusters
from cas_annotators.coreference.passes.named_people import NamedPeopleLinker
from cas_annotators.coreference.passes.owners import find_owners
from cas_annotators.coreference.passes.personal_pronouns import PersonalPronounLinker
from cas_annotators.coreference.scorer.network import Candidates

LEAST_CHANCE = 0.55  # below it, a link is about as often wrong as right
_NO_CHANCE = 0.01
_ALIAS_CHANCE = 0.9  # at least; labels take "computed tomography (CT) scan" whole, so the scorer cannot learn it
_SHARE_OF_VETOED, _SHARE_OF_ALIKE = 0.5, 0.5


def link_people(document: NoteWords, items: Sequence[Item], resources: Resources, clusters: Clusters) -> None:
    """Link the people among the items, which are in text order."""
    people = NamedPeopleLinker(document, resources, clusters, [item for item in items if item.type not in CONCEPTS])
    people.link()
    PersonalPronounLinker(document, resources, clusters, people).link()


def read_things(
    document: NoteWords, items: Sequence[Item], resources: Resources, clusters: Clusters, ids: ConceptIds | None = None
) -> tuple[list[Thing], ContextReader]:
    """The items that are no people. Those must be linked first: they tell whose problem a problem is."""
    context = ContextReader(document, resources, find_owners(document, items, clusters), ids)
    return context.things([i for i in items if i.type is not Type.PERSON and not clusters.is_linked(i)]), context


def set_vetoes(things: Iterable[Thing], clusters: Clusters) -> None:
    """Have the clusters ask for the facts of each thing when a link to it is first considered."""
    by_item = {thing.item: thing for thing in things}
    clusters.learn_from(lambda item: vetoes.facts(by_item[item]) if item in by_item else {})


def link_things(found: Candidates, chances: NDArray[np.float64], clusters: Clusters) -> Iterator[tuple[Item, float]]:
    """Join each later thing to its likeliest cluster, if that is likely enough, and yield it with that chance."""
    chances = np.maximum(chances, _ALIAS_CHANCE * np.array([thing.alias for thing in found.things])[found.later])
    likely = np.flatnonzero((chances > _NO_CHANCE) & (np.bincount(found.later, chances) > LEAST_CHANCE)[found.later])
    options = (
        _Option(chance, pair, found.things[earlier])
        for chance, pair, earlier in zip(chances[likely].tolist(), likely.tolist(), found.earlier[likely], strict=True)
    )
    for number, own in groupby(options, key=lambda option: int(found.later[option.pair])):
        later = found.things[number]
        chance, best = _choose(later, list(own), clusters)
        if best and chance > LEAST_CHANCE:
            clusters.link(best.earlier.item, later.item, found.passes[best.pair].value)
            yield later.item, chance


class _Option(NamedTuple):
    chance: float
    pair: int
    earlier: Thing


def _choose(later: Thing, options: Sequence[_Option], clusters: Clusters) -> tuple[float, _Option | None]:
    """The chance of the likeliest cluster, which is the sum over its members, and its likeliest member.

    What a veto rules out leaves a share of its chance to the rest. So does a cluster that may well be the same thing.
    """
    by_cluster: dict[Item, list[_Option]] = {}
    left = 1.0
    newest = max(options, key=lambda option: option.earlier.item.begin).earlier
    takes_over = vetoes.takes_over(later, newest) and clusters.compatible(newest.item, later.item)
    for option in options:
        if takes_over and not clusters.compatible(option.earlier.item, newest.item):
            left -= option.chance
        elif (
            vetoes.starts_anew(later, option.earlier)
            or vetoes.picks_from_a_list(later, option.earlier, (other.earlier for other in options))
            or not clusters.compatible(option.earlier.item, later.item)
        ):
            left -= _SHARE_OF_VETOED * option.chance
        else:
            by_cluster.setdefault(clusters.first(option.earlier.item), []).append(option)
    if not by_cluster:
        return 0, None
    sums = ((sum(option.chance for option in each), max(each)) for each in by_cluster.values())
    (chance, best), *rest = sorted(sums, reverse=True)
    chance += _SHARE_OF_ALIKE * sum(more for more, other in rest if _may_be_one(best.earlier, other.earlier, clusters))
    return chance / max(left, chance), best


def _may_be_one(one: Thing, other: Thing, clusters: Clusters) -> bool:
    a, b = one.meaning.said, other.meaning.said
    return (a <= b or b <= a) and clusters.compatible(one.item, other.item)
