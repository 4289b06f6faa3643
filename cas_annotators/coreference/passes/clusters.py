"""Clusters of mentions, and the vetoes that hold for a cluster as a whole."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass

from cas_annotators.coreference.mentions.items import Item


@dataclass(slots=True)
class _Cluster:
    members: list[Item]
    first: Item
    facts: dict[object, object]
    traits: frozenset[str]
    parts: frozenset[str]


class Clusters:
    """Starts with each item alone. Two clusters join only if nothing known of one contradicts the other.

    `opposites` gives the traits that exclude each trait; `neighbours` the regions and parts of each body part.
    """

    def __init__(self, opposites: Mapping[str, Set[str]], neighbours: Mapping[str, Set[str]]) -> None:
        self._opposites = opposites
        self._neighbours = neighbours
        self._clusters: dict[Item, _Cluster] = {}
        self._describe: Callable[[Item], Mapping[object, object]] = lambda _: {}
        self.rules: dict[Item, str] = {}  # the pass that joined each item to those before it

    def learn_from(self, describe: Callable[[Item], Mapping[object, object]]) -> None:
        """Have `describe` give more facts of each item, once a link to it is first considered."""
        self._describe = describe

    def _of(self, item: Item) -> _Cluster:
        cluster = self._clusters.get(item)
        if cluster is None:
            facts = {**item.facts, **self._describe(item)}
            cluster = self._clusters[item] = _Cluster([item], item, facts, item.traits, item.parts)
        return cluster

    def together(self, one: Item, other: Item) -> bool:
        """Whether two items are in one cluster."""
        return self._of(one) is self._of(other)

    def first(self, item: Item) -> Item:
        """The first member of an item's cluster."""
        return self._of(item).first

    def is_linked(self, item: Item) -> bool:
        """Whether an item has joined another."""
        return item in self._clusters and len(self._clusters[item].members) > 1

    def fact(self, item: Item, name: str) -> object:
        """What any member of an item's cluster says of a fact, or None."""
        return self._of(item).facts.get(name)

    def assume(self, item: Item, name: str, value: object) -> bool:
        """Give an item's cluster a fact, unless it has another value. Says whether it now holds."""
        return self._of(item).facts.setdefault(name, value) == value

    def compatible(self, one: Item, other: Item) -> bool:
        """Whether no veto stands between the clusters of two items."""
        return self._agree(self._of(one), self._of(other))

    def _agree(self, a: _Cluster, b: _Cluster) -> bool:
        if any(a.facts[name] != b.facts[name] for name in a.facts.keys() & b.facts.keys()):
            return False
        return not self.clash(a, b)

    def clash(self, a: Item | _Cluster, b: Item | _Cluster) -> bool:
        """Whether two have opposite traits, or lie in different parts of the body."""
        if a.traits and b.traits and self._opposed(a.traits, b.traits):
            return True
        return bool(a.parts and b.parts) and not (self._near(a.parts, b.parts) and self._near(b.parts, a.parts))

    def _opposed(self, a: frozenset[str], b: frozenset[str]) -> bool:
        """An "acute on chronic" may join another, but neither an "acute" nor a "chronic"."""
        return any(not (x in b and y in a) for x in a for y in b.intersection(self._opposites.get(x, ())))

    def _near(self, parts: frozenset[str], others: frozenset[str]) -> bool:
        return all(part in others or not others.isdisjoint(self._neighbours.get(part, ())) for part in parts)

    def link(self, one: Item, other: Item, rule: str) -> bool:
        """Join the clusters of two items, unless vetoed. Says whether they are now one."""
        a, b = self._of(one), self._of(other)
        if a is b:
            return True
        if not self._agree(a, b):
            return False
        small, large = (a, b) if len(a.members) < len(b.members) else (b, a)
        large.first, later = (a.first, b.first) if position(a.first) <= position(b.first) else (b.first, a.first)
        self.rules[later] = rule
        large.members += small.members
        large.facts |= small.facts
        large.traits |= small.traits
        large.parts |= small.parts
        for member in small.members:
            self._clusters[member] = large
        return True

    def groups(self) -> list[list[Item]]:
        """The clusters of more than one item, all in text order."""
        joined = (c for item, c in self._clusters.items() if item is c.first and len(c.members) > 1)
        return sorted((sorted(c.members, key=position) for c in joined), key=lambda group: position(group[0]))


def position(item: Item) -> tuple[int, int, tuple[str, ...]]:
    """The sort key for text order. Sibling readings can share a span."""
    return item.begin, item.end, item.words
