"""What holds for the feature structures of any Cas.

cassis compares structures by value and hashes them by id, so they are told apart here by `xmiID` or by identity.
"""

from bisect import bisect_left
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from cassis import Cas
from cassis.cas import IdGenerator
from cassis.typesystem import FeatureStructure, Type, is_primitive

ARRAY = "uima.cas.FSArray"
LIST = "uima.cas.FSList"


@dataclass(frozen=True)
class Layer:
    """The annotations of one type in one view, by their place in the sorted `begins`."""

    begins: list[int]
    end: Callable[[int], int]
    fetch: Callable[[Iterable[int]], list[FeatureStructure]]

    def inside(self, begin: int, end: int) -> Iterator[int]:
        """The places of the annotations inside the span."""
        starting = range(bisect_left(self.begins, begin), bisect_left(self.begins, end))
        return (place for place in starting if self.end(place) <= end)

    def touching(self, begin: int, end: int) -> range:
        """The places of the annotations that overlap the span, in a layer whose own do not overlap."""
        first = bisect_left(self.begins, begin)
        if first and self.end(first - 1) > begin:
            first -= 1
        return range(first, bisect_left(self.begins, end))


def select(cas: Cas, type_name: str) -> list[FeatureStructure]:
    """The view's structures of a type and its subtypes, by id; none if the type system lacks the type."""
    if not cas.typesystem.contains_type(type_name):
        return []
    return sorted(cas.select(type_name), key=attrgetter("xmiID"))


def select_layer(cas: Cas, type_name: str) -> Layer:
    """A layer of a Cas that was loaded whole."""
    annotations = sorted(select(cas, type_name), key=attrgetter("begin"))
    return Layer(
        [fs.begin for fs in annotations],
        lambda place: annotations[place].end,
        lambda places: [annotations[place] for place in places],
    )


def constructor(type_: Type) -> Callable[..., FeatureStructure]:
    """The class of a type's structures. Calling it is twice as fast as calling the type."""
    return type(type_())


def items(collection: FeatureStructure | None) -> list[FeatureStructure]:
    """The members of an FSArray or FSList, nulls left out."""
    if (elements := getattr(collection, "elements", None)) is not None:
        return [item for item in elements if item is not None]
    members: dict[int, Any] = {}
    node: Any = collection
    while hasattr(node, "tail") and id(node) not in members:
        members[id(node)] = node.head
        node = node.tail
    return [member for member in members.values() if member is not None]


def collect(collection_type: Type, members: list[FeatureStructure]) -> FeatureStructure:
    """An FSArray or FSList of `members`."""
    if collection_type.name == ARRAY:
        return collection_type(elements=members)
    node = collection_type.typesystem.get_type("uima.cas.EmptyFSList")()
    link = collection_type.typesystem.get_type("uima.cas.NonEmptyFSList")
    for member in reversed(members):
        node = link(head=member, tail=node)
    return node


def reachable(seeds: Iterable[FeatureStructure], skip: Container[int] = ()) -> list[FeatureStructure]:
    """The seeds and all that they refer to, arrays and list nodes included. No reference to `skip` is followed."""
    found = {id(fs): fs for fs in seeds}
    queue = list(found.values())
    references: dict[str, list[str]] = {}
    for fs in queue:
        name = fs.type.name
        if name not in references:
            references[name] = _references(fs.type)
        elif not references[name]:
            continue
        for target in items(fs) if name == ARRAY else [getattr(fs, each, None) for each in references[name]]:
            if isinstance(target, FeatureStructure) and id(target) not in found and target.xmiID not in skip:
                found[id(target)] = target
                queue.append(target)
    return queue


def reserve_ids(cas: Cas) -> None:
    """Keep new ids clear of those in use, as cassis does not for a Cas built by hand."""
    structures = _all_structures(cas)
    top = max(fs.xmiID or 0 for fs in (*structures, *cas.sofas))
    start_ids(cas, max(top + 1, new_id(cas)))
    for fs in structures:
        if fs.xmiID is None and hasattr(fs, "sofa"):
            fs.xmiID = new_id(cas)


def start_ids(cas: Cas, first: int) -> None:
    """Number the new structures of every view from `first`."""
    generator: IdGenerator = cas._xmi_id_generator
    generator._next_id = first


def new_id(cas: Cas) -> int:
    """An unused id. cassis would give one to a structure that is not indexed only when saving it."""
    return int(cas._get_next_xmi_id())


def repoint(cas: Cas, current: Mapping[int, FeatureStructure]) -> None:
    """Make each reference to an id in `current` lead to the structure given there."""
    for fs in _all_structures(cas):
        if fs.type.name == ARRAY:
            fs.elements = fs.elements and [item and current.get(item.xmiID, item) for item in fs.elements]
            continue
        for name in _references(fs.type):
            target = getattr(fs, name, None)
            if isinstance(target, FeatureStructure) and target.xmiID in current:
                setattr(fs, name, current[target.xmiID])


def _all_structures(cas: Cas) -> list[FeatureStructure]:
    indexed = [fs for view in cas.views for fs in view.get_all_fs()]
    return reachable([*indexed, *(sofa.sofaArray for sofa in cas.sofas if sofa.sofaArray is not None)])


def _references(type_: Type) -> list[str]:
    return [f.name for f in type_.all_features if f.name != "sofa" and not is_primitive(f.rangeType)]
