"""The structures of a cassis Cas that a user loaded or built.

cassis compares structures by value and hashes them by id, so they are told apart here by `xmiID` or by identity.
"""

from collections.abc import Callable, Iterable, Iterator, Set
from functools import cached_property
from itertools import count
from operator import attrgetter
from typing import Any, NamedTuple

from cassis import Cas, TypeSystem
from cassis.typesystem import FeatureStructure, Type, is_primitive

from cas_annotators.xmi.names import ARRAY, EMPTY_LIST, LIST, LIST_NODE
from cas_annotators.xmi.store import NULL, Features, Key, Layer, Store, View

_PARSERS: dict[str, Callable[[str], object]] = {
    "uima.cas.Integer": int,
    "uima.cas.Float": float,
    "uima.cas.Double": float,
    "uima.cas.Boolean": "true".__eq__,
}
_ID = attrgetter("xmiID")


class _Plan(NamedTuple):
    """How the features of one type are read and written."""

    primitives: dict[str, Callable[[str], object]]
    references: dict[str, str]  # the name of each one's range


class CasStore(Store):
    """A Cas, which is changed at once. Call `close` at the end."""

    def __init__(self, cas: Cas, readable: Set[str], require: Callable[[TypeSystem, str], Type]) -> None:
        """Only the `readable` features are read. `require` gives a type that is to be written."""
        super().__init__()
        self._cas, self._readable, self._require = cas, readable, require
        self._indexes = {view.sofa.sofaID: view.type_index for view in cas.views}
        self._sofas = {str(sofa.xmiID): sofa for sofa in cas.sofas}
        self.views = {sofa.sofaID: View(sofa.sofaID, key, sofa.sofaString) for key, sofa in self._sofas.items()}
        self._structures: dict[Key, FeatureStructure] = {}
        self._plans: dict[str, _Plan] = {}
        self._written: dict[str, Type] = {}
        self._cas_views: dict[str, Cas] = {}
        self._retyped: dict[int, FeatureStructure] = {}

    def close(self) -> None:
        """Make each reference to a structure that changed its type lead to the new object."""
        current = self._retyped
        for fs in _reachable(self._cas) if current else ():
            if fs.type.name == ARRAY:
                fs.elements = fs.elements and [item and current.get(item.xmiID, item) for item in fs.elements]
                continue
            for name in _reference_names(fs.type):
                target = getattr(fs, name, None)
                if isinstance(target, FeatureStructure) and target.xmiID in current:
                    setattr(fs, name, current[target.xmiID])

    def __missing__(self, key: Key) -> Features:
        fs = self._structures[key]
        primitives, references = self._plan(fs.type)
        features = self[key] = {name: str(value) for name in primitives if (value := getattr(fs, name)) is not None}
        for name in references:
            if isinstance(target := getattr(fs, name), FeatureStructure):
                features[name] = " ".join(map(self._key, _members(target)))
        if (sofa := getattr(fs, "sofa", None)) is not None:
            features["sofa"] = str(sofa.xmiID)
            # cassis leaves an annotation that is in no index with XMI's offsets, and with a copy of the sofa.
            view = self.views.get(sofa.sofaID)
            if view and view.offsets.differ and sofa is self._sofas[view.sofa] and "end" in features:
                features |= view.on(fs.begin, fs.end)
        return features

    def type_of(self, key: Key) -> str:
        return self._structures[key].type.name if key != NULL else ""

    def reference(self, value: str | None) -> Key:
        return value.partition(" ")[0] if value else NULL

    def references(self, value: str | None) -> list[Key]:
        return value.split() if value else []

    def indexed_types(self, view: View) -> set[str]:
        return {name for name, index in self._indexes[view.name].items() if index}

    def select(self, view: View, types: Set[str]) -> list[Key]:
        """Subtypes are included."""
        return list(map(self._key, sorted(self._indexed(view, types), key=_ID)))

    def having(self, view: View, feature: str, but: Set[str]) -> list[Key]:
        indexes = (index for name, index in self._indexes[view.name].items() if index and name not in but)
        found = [fs for index in indexes if hasattr(index[0], feature) for fs in index if getattr(fs, feature, None)]
        return list(map(self._key, sorted(found, key=_ID)))

    def layer(self, view: View, types: Set[str]) -> Layer:
        annotations = self._indexed(view, types)
        ids = list(map(_ID, annotations))
        self._structures.update(zip(map(str, ids), annotations, strict=True))
        return Layer([fs.begin for fs in annotations], [fs.end for fs in annotations], ids)

    def make(self, type_name: str, features: Features, index: View | None = None) -> Key:
        type_ = self._type(type_name)
        fs = type_(xmiID=next(self._free_ids), **self._values(type_, features))
        if index:
            if index.offsets.differ and "end" in features:
                fs.begin, fs.end = index.offsets.to_python(fs.begin, fs.end)
            self._cas_view(index.name).add(fs)
        key = str(fs.xmiID)
        self[key], self._structures[key] = features, fs
        return key

    def change(self, key: Key, features: Features) -> None:
        fs = self._structures[key]
        self[key].update(features)
        for name, value in self._values(fs.type, features).items():
            setattr(fs, name, value)

    def retype(self, key: Key, view: View, type_name: str, portable: Set[str]) -> None:
        old = self._structures[key]
        values = {f.name: value for f in old.type.all_features if (value := getattr(old, f.name)) is not None}
        if values.keys() <= portable:
            new = self._structures[key] = self._retyped[old.xmiID] = self._type(type_name)(xmiID=old.xmiID, **values)
            self._cas_view(view.name).remove(old)
            self._cas_view(view.name).add(new)

    def remove(self, view: View, keys: Iterable[Key]) -> None:
        for key in keys:
            self._cas_view(view.name).remove(self._structures[key])

    def set_text(self, name: str, text: str) -> View:
        if name not in self.views:
            self._cas.create_view(name, xmiID=next(self._free_ids))
            self._indexes = {view.sofa.sofaID: view.type_index for view in self._cas.views}
        cas = self._cas_view(name)
        cas.sofa_string, cas.sofa_mime = text, "text"
        view = self.views[name] = View(name, str(cas.get_sofa().xmiID), text)
        self._sofas[view.sofa] = cas.get_sofa()
        return view

    def remove_view(self, view: View) -> None:
        """cassis cannot remove a view, so it is left empty."""
        self._indexes[view.name].clear()
        self.set_text(view.name, "")

    def _indexed(self, view: View, types: Set[str]) -> list[FeatureStructure]:
        indexes = (index for index in self._indexes[view.name].values() if index and _is_any(index[0].type, types))
        return [fs for index in indexes for fs in index]

    def _key(self, fs: FeatureStructure) -> Key:
        """cassis would give an id to a structure that is in no index only when saving it."""
        if fs.xmiID is None:
            fs.xmiID = next(self._free_ids)
        self._structures[key := str(fs.xmiID)] = fs
        return key

    def _values(self, type_: Type, features: Features) -> dict[str, Any]:
        primitives, references = self._plan(type_)
        values = {name: primitives[name](value) for name, value in features.items() if name in primitives}
        for name in references.keys() & features.keys():
            values[name] = self._collect(references[name], [self._structures[key] for key in features[name].split()])
        return values

    def _collect(self, range_name: str, members: list[FeatureStructure]) -> FeatureStructure:
        if range_name == ARRAY:
            return self._type(ARRAY)(elements=members)
        if range_name != LIST:
            return members[0]
        node = self._type(EMPTY_LIST)()
        for member in reversed(members):
            node = self._type(LIST_NODE)(head=member, tail=node)
        return node

    def _plan(self, type_: Type) -> _Plan:
        if (plan := self._plans.get(type_.name)) is None:
            ranges = {f.name: f.rangeType for f in type_.all_features if f.name in self._readable and f.name != "sofa"}
            primitives = {name: _PARSERS.get(of.name, str) for name, of in ranges.items() if is_primitive(of)}
            references = {name: of.name for name, of in ranges.items() if name not in primitives}
            plan = self._plans[type_.name] = _Plan(primitives, references)
        return plan

    def _type(self, name: str) -> Type:
        if name not in self._written:
            self._written[name] = self._require(self._cas.typesystem, name)
        return self._written[name]

    def _cas_view(self, name: str) -> Cas:
        if name not in self._cas_views:
            self._cas_views[name] = self._cas.get_view(name)
        return self._cas_views[name]

    @cached_property
    def _free_ids(self) -> Iterator[int]:
        """Ids clear of those in use, as cassis' own are not in a Cas to which the user gave some.

        This is our only use of cassis' private interface: it has no public way to take an id without indexing, or to
        skip ids. A search of all that the indexes lead to would take a twentieth of a load and save, so it is made only
        where an id that we can see cheaply is one that cassis has not given out.
        """
        generator = self._cas._xmi_id_generator
        seen = [self._structures.values(), *(index for view in self._indexes.values() for index in view.values())]
        if max((max(filter(None, map(_ID, each)), default=0) for each in seen), default=0) >= generator._next_id:
            generator._next_id = max(fs.xmiID or 0 for fs in (*_reachable(self._cas), *self._cas.sofas)) + 1
        return (generator.generate_id() for _ in count())


def _is_any(type_: Type | None, names: Set[str]) -> bool:
    while type_ is not None and type_.name not in names:
        type_ = type_.supertype
    return type_ is not None


def _members(fs: FeatureStructure) -> list[FeatureStructure]:
    """The members of an array or list, nulls left out; of any other structure, itself."""
    name = fs.type.name
    if name == ARRAY:
        return [item for item in fs.elements or () if item is not None]
    if name not in (LIST_NODE, EMPTY_LIST):
        return [fs]
    heads: dict[int, Any] = {}
    while hasattr(fs, "tail") and id(fs) not in heads:
        heads[id(fs)] = fs.head
        fs = fs.tail
    return [head for head in heads.values() if head is not None]


def _reachable(cas: Cas) -> list[FeatureStructure]:
    """All that is indexed or referred to, arrays and list nodes included."""
    queue = [fs for view in cas.views for fs in view.get_all_fs()]
    queue += [sofa.sofaArray for sofa in cas.sofas if sofa.sofaArray is not None]
    seen, names = set(map(id, queue)), dict[str, list[str]]()
    for fs in queue:
        if (name := fs.type.name) not in names:
            names[name] = _reference_names(fs.type)
        for target in _members(fs) if name == ARRAY else [getattr(fs, each, None) for each in names[name]]:
            if isinstance(target, FeatureStructure) and id(target) not in seen:
                seen.add(id(target))
                queue.append(target)
    return queue


def _reference_names(type_: Type) -> list[str]:
    return [f.name for f in type_.all_features if f.name != "sofa" and not is_primitive(f.rangeType)]
