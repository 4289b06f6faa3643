"""Build a Cas that holds only what is asked for of an XMI file."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from cassis import Cas, TypeSystem
from cassis.cas import Sofa
from cassis.typesystem import Feature, FeatureStructure, Type

from cas_annotators.errors import InputError
from cas_annotators.xmi.names import ID, SOFA, VIEW, package_of, tag_of
from cas_annotators.xmi.offsets import Offsets
from cas_annotators.xmi.source import Element, Source
from cas_annotators.xmi.structures import ARRAY, LIST, Layer, collect, start_ids

_LAST_ID = 2**31 - 1  # Java's
_ROOM_FOR_IDS = 10_000_000
_PARSERS: dict[str, Callable[[str], object]] = {
    "uima.cas.String": str,
    "uima.cas.Integer": int,
    "uima.cas.Float": float,
    "uima.cas.Boolean": lambda value: value.lower() == "true",
}
_ARRAY_TAG = tag_of(ARRAY)
_LIST_TAGS = (tag_of("uima.cas.NonEmptyFSList"), tag_of("uima.cas.EmptyFSList"))


class _Plan(NamedTuple):
    """How the elements of one type are read."""

    type: Type
    parsers: dict[str, Callable[[str], object]]
    references: dict[str, Feature]
    has_span: bool


class Document:
    """A parsed XMI file. `cas` starts with its texts alone; the `load` methods add structures to it.

    Only the features that `typesystem` declares are read. `splice` writes what was then added to `cas`.
    """

    def __init__(self, data: bytes, typesystem: TypeSystem) -> None:
        self.source = Source(data)
        self.cas = Cas(typesystem)
        self.elements: dict[int, Element] = {}
        self.by_tag: defaultdict[str, list[tuple[int, Element]]] = defaultdict(list)
        self.view_elements: list[Element] = []
        self.members: defaultdict[int, set[int]] = defaultdict(set)  # the file's, by the id of the view's sofa
        self.indexed: defaultdict[int, set[int]] = defaultdict(set)  # those of them that were put in `cas`
        self.loaded: dict[int, FeatureStructure] = {}
        self.texts: dict[int, str | None] = {}
        self._views: dict[int, tuple[Cas, Offsets]] = {}
        self._plans = _plans(typesystem)
        self._unresolved: list[tuple[FeatureStructure, Feature, str]] = []
        with _numbers():
            self._index()
            self._open_views()

    @property
    def packages(self) -> set[str]:
        """The packages of types that the file declares or uses."""
        used = (tag[1:].partition("}")[0] for tag in self.by_tag if tag.startswith("{"))
        return {package_of(uri) for uri in {*self.source.root.nsmap.values(), *used} if uri.endswith(".ecore")}

    def has(self, type_name: str) -> bool:
        """Whether the file holds a structure of exactly this type."""
        return tag_of(type_name) in self.by_tag

    def primitives(self, element: Element) -> Container[str]:
        """The features of an element that are known not to be references."""
        plan = self._plans.get(element.tag)
        return plan.parsers if plan else ()

    def load(self, type_names: Iterable[str]) -> None:
        """Add the indexed structures of exactly these types, and all that they refer to."""
        for name in type_names:
            self._load(self.by_tag.get(tag_of(name), ()), name)

    def load_having(self, feature: str, type_name: str) -> None:
        """Add the indexed structures that set `feature`. One of an unknown type is taken for a `type_name`."""
        for tag, entries in self.by_tag.items():
            plan = self._plans.get(tag)
            if plan is None or feature in plan.references:
                self._load([entry for entry in entries if entry[1].get(feature)], type_name)

    def layer(self, view: Cas, type_name: str) -> Layer:
        """A view's annotations of a type and its subtypes. Each is built when fetched, and is not indexed."""
        sofa = view.get_sofa().xmiID
        if sofa not in self._views:
            return Layer([], self.loaded.__getitem__)
        members, to_python = self.members[sofa], self._views[sofa][1].to_python
        with _numbers():
            found = sorted(
                (to_python(int(element.get("begin", 0)), int(element.get("end", 0))), key)
                for subtype in self.cas.typesystem.get_type(type_name).descendants
                for key, element in self.by_tag.get(tag_of(subtype.name), ())
                if key in members
            )
        return Layer([span for span, _ in found], lambda index: self._fetch(found[index][1], type_name))

    def _index(self) -> None:
        elements, by_tag, count = self.elements, self.by_tag, 0
        for element in self.source.root.iterchildren("*"):
            if stated := element.get(ID):
                key = int(stated)
                elements[key] = element
                by_tag[element.tag].append((key, element))
                count += 1
        if count != len(elements):
            raise InputError("gives one xmi:id to two structures")
        self.view_elements = list(self.source.root.iterchildren(VIEW))

    def _open_views(self) -> None:
        initial = self.cas.get_sofa()
        initial.xmiID = -1  # unless the file has that view
        names, top_number = set(), 1
        for key, element in self.by_tag.get(SOFA, ()):
            features = dict(self.source.attributes(element))
            name, text = features.get("sofaID", initial.sofaID), features.get("sofaString")
            name = initial.sofaID if name == "_DefaultTextSofaName" else name
            if name in names:
                raise InputError("has two views of one name")
            names.add(name)
            number = int(features.get("sofaNum", 1))
            top_number = max(top_number, number)
            view = self.cas if name == initial.sofaID else self.cas.create_view(name, xmiID=key, sofaNum=number)
            _fill_sofa(view.get_sofa(), key, text)
            self.texts[key] = text
            self._views[key] = view, Offsets(text or "")
        self.cas._sofa_num_generator._next_id = top_number + 1
        for element in self.view_elements:
            members = dict(self.source.attributes(element)).get("members", "")
            self.members[self.sofa_of(element)].update(map(int, members.split()))
        start_ids(self.cas, _first_free_id(self.elements))

    def sofa_of(self, view: Element) -> int:
        """The id of the sofa that a `View` element belongs to."""
        return int(view.get("sofa") or self.cas.get_sofa().xmiID)

    def _load(self, entries: Iterable[tuple[int, Element]], type_name: str) -> None:
        keys = {key for key, _ in entries}
        if not keys:
            return
        fallback = self.cas.typesystem.get_type(type_name)
        with _numbers():
            for sofa, members in self.members.items():
                if sofa in self._views and (wanted := (keys & members) - self.indexed[sofa]):
                    self.indexed[sofa] |= wanted
                    index = self._views[sofa][0]._current_view.add_fs_to_indexes
                    for key in wanted:
                        index(self._structure(key, fallback))
            self._resolve()

    def _fetch(self, key: int, type_name: str) -> FeatureStructure:
        with _numbers():
            fs = self._structure(key, self.cas.typesystem.get_type(type_name))
            self._resolve()
        return fs

    def _structure(self, key: int, fallback: Type) -> FeatureStructure:
        """The structure with this id. Its references wait for `_resolve`, so that a long chain needs no recursion."""
        if key in self.loaded:
            return self.loaded[key]
        element = self.elements[key]
        plan = self._plans.get(element.tag) or self._plans[tag_of(fallback.name)]
        fs = self.loaded[key] = plan.type(xmiID=key)
        parsers, references = plan.parsers, plan.references
        for name, value in self.source.attributes(element):
            if name in parsers:
                setattr(fs, name, parsers[name](value))
            elif name in references:
                self._unresolved.append((fs, references[name], value))
        if plan.has_span:
            view, offsets = self._views.get(fs.sofa, (None, None))
            fs.sofa = view and view.get_sofa()
            if offsets:
                fs.begin, fs.end = offsets.to_python(fs.begin, fs.end)
        return fs

    def _resolve(self) -> None:
        while self._unresolved:
            fs, feature, value = self._unresolved.pop()
            keys = [key for key in map(int, value.split()) if key and key in self.elements]
            if feature.rangeType.name in (ARRAY, LIST):
                member_type = feature.elementType or self.cas.typesystem.get_type("uima.cas.TOP")
                members = [self._structure(key, member_type) for key in self._unshare(keys)]
                setattr(fs, feature.name, collect(feature.rangeType, members))
            elif keys:
                setattr(fs, feature.name, self._structure(keys[0], feature.rangeType))

    def _unshare(self, keys: list[int]) -> list[int]:
        """The members of a collection, which a fork's descriptor may have had written as a structure of its own."""
        if len(keys) != 1:
            return keys
        node = self.elements[keys[0]]
        if node.tag == _ARRAY_TAG:
            keys = [int(key) for key in node.get("elements", "").split()]
        elif node.tag in _LIST_TAGS:
            heads: dict[Element, int] = {}
            while node.tag in _LIST_TAGS and node not in heads:
                heads[node] = int(node.get("head", 0))
                node = self.elements.get(int(node.get("tail", 0)), node)
            keys = list(heads.values())
        return [key for key in keys if key and key in self.elements]


def _fill_sofa(sofa: Sofa, key: int, text: str | None) -> None:
    sofa.xmiID = key
    sofa._sofaString = text  # the public setter builds two tables of offsets, which only `to_xmi` reads


def _first_free_id(used: Iterable[int]) -> int:
    """One past the highest id or, if that leaves no room below Java's limit, the start of the widest gap."""
    top = max(used, default=0)
    if top < _LAST_ID - _ROOM_FOR_IDS:
        return max(top, 0) + 1
    ids = sorted({0, _LAST_ID, *(key for key in used if 0 < key < _LAST_ID)})
    return max(pairwise(ids), key=lambda gap: gap[1] - gap[0])[0] + 1


@cache
def _plans(typesystem: TypeSystem) -> dict[str, _Plan]:
    builtin = [typesystem.get_type(name) for name in ("uima.cas.TOP", "uima.tcas.Annotation")]
    plans = {}
    for type_ in (*builtin, *typesystem.get_types()):
        features: dict[str, Any] = {feature.name: feature for feature in type_.all_features}
        has_span = features.pop("sofa", None) is not None
        parsers = {name: _PARSERS[f.rangeType.name] for name, f in features.items() if f.rangeType.name in _PARSERS}
        references = {name: feature for name, feature in features.items() if name not in parsers}
        plans[tag_of(type_.name)] = _Plan(type_, parsers | ({"sofa": int} if has_span else {}), references, has_span)
    return plans


@contextmanager
def _numbers() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except ValueError:
        raise InputError("has an id, offset or other number that is not a number") from None
