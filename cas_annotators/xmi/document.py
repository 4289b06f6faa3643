"""Build a Cas that holds only what is asked for of an XMI file."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import compress, groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from cassis import Cas, TypeSystem
from cassis.typesystem import Feature, FeatureStructure

from cas_annotators.errors import InputError
from cas_annotators.xmi.names import SOFA, VIEW, package_of, tag_of
from cas_annotators.xmi.offsets import Offsets
from cas_annotators.xmi.source import Source
from cas_annotators.xmi.structures import ARRAY, LIST, Layer, collect, constructor, start_ids

MAX_VIEWS = 1000

_LAST_ID = 2**31 - 1  # Java's
_ROOM_FOR_IDS = 10_000_000
_PARSERS: dict[str, Callable[[str], object]] = {
    "uima.cas.String": str,
    "uima.cas.Integer": int,
    "uima.cas.Float": float,
    "uima.cas.Boolean": lambda value: value.lower() == "true",
}
_TOP = "uima.cas.TOP"
_ARRAY_TAG = tag_of(ARRAY)
_COLLECTION_TAGS = (_ARRAY_TAG, tag_of("uima.cas.NonEmptyFSList"), tag_of("uima.cas.EmptyFSList"))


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
        self.places: dict[int, int] = {}  # of each structure in `source`, by its id
        self.view_places: dict[int, int] = {}  # the id of the sofa that each `View` element belongs to, by its place
        self.members: defaultdict[int, set[int]] = defaultdict(set)  # the file's, by the id of the view's sofa
        self.indexed: defaultdict[int, set[int]] = defaultdict(set)  # those of them that were put in `cas`
        self.loaded: dict[int, FeatureStructure] = {}
        self.texts: dict[int, str | None] = {}
        self._by_tag: dict[str, list[int]] = {}
        self._views: dict[int, tuple[Cas, Offsets]] = {}
        self._plans = _plans(typesystem)
        self._unread: list[tuple[FeatureStructure, _Plan]] = []
        with _numbers():
            self._index()
            self._open_sofas()
            self._read_members()
        start_ids(self.cas, _first_free_id([self.places, *self.members.values()]))

    @property
    def packages(self) -> set[str]:
        """The packages of types that the file declares or uses."""
        used = (tag[1:].partition("}")[0] for tag in self._by_tag)
        return {package_of(uri) for uri in {*self.source.namespaces.values(), *used} if uri.endswith(".ecore")}

    def has(self, type_name: str) -> bool:
        """Whether the file holds a structure of exactly this type."""
        return tag_of(type_name) in self._by_tag

    def tag(self, key: int) -> str:
        """The tag of the structure with this id."""
        return self.source.tags[self.places[key]]

    def features(self, key: int) -> dict[str, str]:
        """All that the file states of the structure with this id."""
        return next(self.source.read([self.places[key]]))

    def primitives(self, key: int) -> Container[str]:
        """The features of a structure that are known not to be references."""
        plan = self._plans.get(self.tag(key))
        return plan.parsers if plan else ()

    def load(self, type_names: Iterable[str]) -> None:
        """Add the indexed structures of exactly these types, and all that they refer to."""
        self._load({key for name in type_names for key in self._by_tag.get(tag_of(name), ())}, _TOP)

    def load_having(self, feature: str, type_name: str) -> None:
        """Add the indexed structures that set `feature`. One of an unknown type is taken for a `type_name`."""
        found = {int(key) for place in self.source.mentioning(feature) if (key := self.source.ids[place])}
        keys = list(found.difference(*self.indexed.values()))
        stated = self.source.read([self.places[key] for key in keys])
        self._load({key for key, features in zip(keys, stated, strict=True) if features.get(feature)}, type_name)

    def layer(self, view: Cas, type_name: str) -> Layer:
        """A view's annotations of a type and its subtypes. Each is built when fetched, and is not indexed."""
        offsets, members = Offsets(view.sofa_string or ""), self.members[view.get_sofa().xmiID]
        subtypes = self.cas.typesystem.get_type(type_name).descendants
        keys = [key for each in subtypes for key in self._by_tag.get(tag_of(each.name), ()) if key in members]
        with _numbers():
            spans = self.source.spans([self.places[key] for key in keys])
            found = sorted(zip([int(begin) for begin, _ in spans], keys, [int(end) for _, end in spans], strict=True))
        return Layer(
            offsets.begins_to_python([begin for begin, _, _ in found]),
            lambda place: offsets.to_python(0, found[place][2])[1],
            lambda places: self._fetch([found[place][1] for place in places], type_name),
        )

    def _index(self) -> None:
        ids, first = self.source.ids, 0
        for tag, run in groupby(self.source.tags):
            last = first + len(list(run))
            if tag == VIEW:
                self.view_places |= dict.fromkeys(range(first, last), 0)
            else:
                places = compress(range(first, last), ids[first:last])
                keys = list(map(int, filter(None, ids[first:last])))
                self._by_tag.setdefault(tag, []).extend(keys)
                self.places.update(zip(keys, places, strict=True))
            first = last
        if len(self.places) < sum(map(len, self._by_tag.values())):
            raise InputError("gives one xmi:id to two structures")

    def _open_sofas(self) -> None:
        if len(self._by_tag.get(SOFA, ())) > MAX_VIEWS:
            raise InputError(f"has more than the limit of {MAX_VIEWS:,} views")
        initial = self.cas.get_sofa()
        initial.xmiID = -1  # unless the file has that view
        names, top_number = set(), 1
        for key in self._by_tag.get(SOFA, ()):
            features = self.features(key)
            name, text = features.get("sofaID", initial.sofaID), features.get("sofaString")
            if name in names:
                raise InputError("has two views of one name")
            names.add(name)
            number = int(features.get("sofaNum", 1))
            top_number = max(top_number, number)
            view = self.cas if name == initial.sofaID else self.cas.create_view(name, xmiID=key, sofaNum=number)
            view.get_sofa().xmiID = key
            view.get_sofa()._sofaString = text  # the setter builds two tables of offsets, which only `to_xmi` reads
            self.texts[key] = text
            self._views[key] = view, Offsets(text or "")
        self.cas._sofa_num_generator._next_id = top_number + 1

    def _read_members(self) -> None:
        places = list(self.view_places)
        for place, features in zip(places, self.source.read(places), strict=True):
            sofa = self.view_places[place] = int(features.get("sofa") or self.cas.get_sofa().xmiID)
            self.members[sofa].update(map(int, features.get("members", "").split()))

    def _load(self, keys: set[int], type_name: str) -> None:
        for sofa, (view, _) in self._views.items():
            if wanted := (keys & self.members[sofa]) - self.indexed[sofa]:
                self.indexed[sofa] |= wanted
                structures = sorted(self._fetch(sorted(wanted), type_name), key=attrgetter("type.name"))
                for name, group in groupby(structures, attrgetter("type.name")):
                    view._current_view.type_index[name].update(group)  # `add` would sort one by one, and set the sofa

    def _fetch(self, keys: Iterable[int], type_name: str) -> list[FeatureStructure]:
        """These structures, then what they refer to, and so on: each round is parsed at once, and none recurses."""
        structures = [self._structure(key, type_name) for key in keys]
        with _numbers():
            while self._unread:
                unread, self._unread = self._unread, []
                stated = self.source.read([self.places[fs.xmiID] for fs, _ in unread])
                for (fs, plan), features in zip(unread, stated, strict=True):
                    self._fill(fs, plan, features)
        return structures

    def _structure(self, key: int, fallback: str) -> FeatureStructure:
        if (fs := self.loaded.get(key)) is None:
            plan = self._plans.get(self.source.tags[self.places[key]]) or self._plans[tag_of(fallback)]
            fs = self.loaded[key] = plan.constructor(xmiID=key)
            self._unread.append((fs, plan))
        return fs

    def _fill(self, fs: FeatureStructure, plan: _Plan, features: dict[str, str]) -> None:
        _, parsers, references, has_span = plan
        for name, value in features.items():
            if name in parsers:
                setattr(fs, name, parsers[name](value))
            elif name in references:
                setattr(fs, name, self._resolve(references[name], self._present(value.split())))
        if has_span:
            view, offsets = self._views.get(fs.sofa, (None, None))
            fs.sofa = view and view.get_sofa()
            if offsets:
                fs.begin, fs.end = offsets.to_python(fs.begin, fs.end)

    def _resolve(self, feature: Feature, keys: list[int]) -> FeatureStructure | None:
        if feature.rangeType.name not in (ARRAY, LIST):
            return self._structure(keys[0], feature.rangeType.name) if keys else None
        member_type = feature.elementType.name if feature.elementType else _TOP
        return collect(feature.rangeType, [self._structure(key, member_type) for key in self._unshare(keys)])

    def _unshare(self, keys: list[int]) -> list[int]:
        """The members of a collection, which a fork's descriptor may have had written as a structure of its own."""
        if len(keys) != 1 or (tag := self.tag(keys[0])) not in _COLLECTION_TAGS:
            return keys
        if tag == _ARRAY_TAG:
            return self._present(self.features(keys[0]).get("elements", "").split())
        heads: dict[int, str] = {}
        while keys and keys[0] not in heads:
            node = self.features(keys[0])
            heads[keys[0]] = node.get("head", "0")
            keys = self._present(node.get("tail", "").split())
        return self._present(heads.values())

    def _present(self, references: Iterable[str]) -> list[int]:
        return [key for key in map(int, references) if key and key in self.places and key not in self.texts]


def _first_free_id(used: list[Iterable[int]]) -> int:
    """One past the highest id or, if that leaves no room below Java's limit, the start of the widest gap."""
    top = max(max(keys, default=0) for keys in used)
    if top < _LAST_ID - _ROOM_FOR_IDS:
        return max(top, 0) + 1
    ids = sorted({0, _LAST_ID, *(key for keys in used for key in keys if 0 < key < _LAST_ID)})
    return max(pairwise(ids), key=lambda gap: gap[1] - gap[0])[0] + 1


@cache
def _plans(typesystem: TypeSystem) -> dict[str, _Plan]:
    builtin = [typesystem.get_type(name) for name in (_TOP, "uima.tcas.Annotation")]
    plans = {}
    for type_ in (*builtin, *typesystem.get_types()):
        features = {feature.name: feature for feature in type_.all_features}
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
        raise InputError("has an id, offset or other number that is not a number") from None
