"""Build a Cas that holds only what is asked for of an XMI file."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import compress, groupby, pairwise
from operator import attrgetter, methodcaller, not_
from typing import Any, NamedTuple

from cassis import Cas, TypeSystem
from cassis.cas import Sofa
from cassis.typesystem import Feature, FeatureStructure

from cas_annotators.errors import InputError
from cas_annotators.xmi.names import ID, SOFA, VIEW, package_of, tag_of
from cas_annotators.xmi.offsets import Offsets
from cas_annotators.xmi.source import Element, Source
from cas_annotators.xmi.structures import ARRAY, LIST, Layer, collect, constructor, start_ids

_LAST_ID = 2**31 - 1  # Java's
_ROOM_FOR_IDS = 10_000_000
_PARSERS: dict[str, Callable[[str], object]] = {
    "uima.cas.String": str,
    "uima.cas.Integer": int,
    "uima.cas.Float": float,
    "uima.cas.Boolean": lambda value: value.lower() == "true",
}
_NOT_A_NUMBER = "has an id, offset or other number that is not a number"
_TOP = "uima.cas.TOP"
_TYPE_NAME = attrgetter("type.name")
_ARRAY_TAG = tag_of(ARRAY)
_LIST_TAGS = (tag_of("uima.cas.NonEmptyFSList"), tag_of("uima.cas.EmptyFSList"))


class _Plan(NamedTuple):
    """How the elements of one type are read."""

    constructor: Callable[..., FeatureStructure]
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
        self.by_tag: dict[str, list[int]] = {}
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
        name, elements = feature.encode(), self.elements
        if feature not in self.source.text:
            return
        for tag, keys in self.by_tag.items():
            if tag not in self._plans or feature in self._plans[tag].references:
                self._load([key for key in keys if key not in self.loaded and elements[key].get(name)], type_name)

    def layer(self, view: Cas, type_name: str) -> Layer:
        """A view's annotations of a type and its subtypes. Each is built when fetched, and is not indexed."""
        sofa, elements = view.get_sofa().xmiID, self.elements
        offsets, members = Offsets(view.sofa_string or ""), self.members[sofa]
        subtypes = self.cas.typesystem.get_type(type_name).descendants
        keys = sorted(key for each in subtypes for key in self.by_tag.get(tag_of(each.name), ()) if key in members)
        with _numbers():
            begin_of = {key: int(elements[key].get(b"begin", 0)) for key in keys}
        keys.sort(key=begin_of.__getitem__)

        def end(place: int) -> int:
            try:
                return offsets.to_python(0, int(elements[keys[place]].get(b"end", 0)))[1]
            except ValueError:
                raise InputError(_NOT_A_NUMBER) from None

        begins = offsets.begins_to_python(list(map(begin_of.__getitem__, keys)))
        return Layer(begins, end, lambda place: self._fetch(keys[place], type_name))

    def _index(self) -> None:
        """This alone touches every element, so its loops are left to C."""
        children = list(self.source.root.iterchildren("*"))
        stated = list(map(methodcaller("get", ID), children))
        self.view_elements = [child for child in compress(children, map(not_, stated)) if child.tag == VIEW]
        children, keys = list(compress(children, stated)), list(map(int, filter(None, stated)))
        self.elements = dict(zip(keys, children, strict=True))
        if len(self.elements) < len(keys):
            raise InputError("gives one xmi:id to two structures")
        first = 0
        for tag, run in groupby(map(attrgetter("tag"), children)):
            last = first + len(list(run))
            self.by_tag.setdefault(tag, []).extend(keys[first:last])
            first = last

    def _open_views(self) -> None:
        initial = self.cas.get_sofa()
        initial.xmiID = -1  # unless the file has that view
        names, top_number = set(), 1
        for key in self.by_tag.get(SOFA, ()):
            features = dict(self.source.attributes(self.elements[key]))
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

    def _load(self, keys: Sequence[int], type_name: str) -> None:
        if not keys:
            return
        with _numbers():
            for sofa, (view, _) in self._views.items():
                wanted = self.members[sofa].intersection(keys) - self.indexed[sofa]
                self.indexed[sofa] |= wanted
                index = view._current_view.type_index  # `add` would sort one by one, and set the sofa
                for name, group in groupby([self._structure(key, type_name) for key in wanted], _TYPE_NAME):
                    index[name].update(group)
            self._resolve()

    def _fetch(self, key: int, type_name: str) -> FeatureStructure:
        with _numbers():
            fs = self._structure(key, type_name)
            self._resolve()
        return fs

    def _structure(self, key: int, fallback: str) -> FeatureStructure:
        """The structure with this id. Its references wait for `_resolve`, so that a long chain needs no recursion."""
        if key in self.loaded:
            return self.loaded[key]
        element = self.elements[key]
        plan = self._plans.get(element.tag) or self._plans[tag_of(fallback)]
        make, parsers, references, has_span = plan
        fs = self.loaded[key] = make(xmiID=key)
        for name, value in self.source.attributes(element):
            if name in parsers:
                setattr(fs, name, parsers[name](value))
            elif name in references:
                self._unresolved.append((fs, references[name], value))
        if has_span:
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
                member_type = feature.elementType.name if feature.elementType else _TOP
                members = [self._structure(key, member_type) for key in self._unshare(keys)]
                setattr(fs, feature.name, collect(feature.rangeType, members))
            elif keys:
                setattr(fs, feature.name, self._structure(keys[0], feature.rangeType.name))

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
    builtin = [typesystem.get_type(name) for name in (_TOP, "uima.tcas.Annotation")]
    plans = {}
    for type_ in (*builtin, *typesystem.get_types()):
        features: dict[str, Any] = {feature.name: feature for feature in type_.all_features}
        has_span = features.pop("sofa", None) is not None
        parsers = {name: _PARSERS[f.rangeType.name] for name, f in features.items() if f.rangeType.name in _PARSERS}
        references = {name: feature for name, feature in features.items() if name not in parsers}
        plans[tag_of(type_.name)] = _Plan(
            constructor(type_), parsers | ({"sofa": int} if has_span else {}), references, has_span
        )
    return plans


@contextmanager
def _numbers() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except ValueError:
        raise InputError(_NOT_A_NUMBER) from None
