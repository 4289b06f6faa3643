"""The structures of an XMI file. No descriptor is needed, and only those that are asked for are parsed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from functools import cached_property
from itertools import compress, count, pairwise

from cas_annotators.errors import InputError
from cas_annotators.limits import MAX_VIEWS
from cas_annotators.xmi.names import ARRAY, EMPTY_LIST, INITIAL_VIEW, LIST_NODE, SOFA, VIEW, package_of
from cas_annotators.xmi.source import Source
from cas_annotators.xmi.store import NULL, Features, Key, Layer, Store, View, reading_numbers

_LAST_ID = 2**31 - 1  # Java's
_ROOM_FOR_IDS = 10_000_000
_WINDOW = 4096  # of elements, among which all of one type are parsed together
_COLLECTIONS = frozenset({ARRAY, LIST_NODE, EMPTY_LIST})


class FileStore(Store):
    """A parsed XMI file, and the changes to it, which `splice` writes."""

    def __init__(self, data: bytes) -> None:
        super().__init__()
        self.data = data
        self.members: defaultdict[Key, set[Key]] = defaultdict(set)  # the file's, by the key of the view's sofa
        self.view_places: dict[int, Key] = {}  # the sofa of each `View` element, by its place
        self.new: dict[Key, str] = {}  # the type of each structure that was made
        self.changed: set[Key] = set()
        self.added: defaultdict[Key, list[Key]] = defaultdict(list)  # to the index, by sofa
        self.removed: defaultdict[Key, set[Key]] = defaultdict(set)
        self._selected: dict[Set[str], dict[Key, int]] = {}
        with reading_numbers():
            self.source = Source(data)
            self.present = set(self.source.types)  # the types that the file has structures of
            self._index()
            self._open_views()

    @property
    def packages(self) -> set[str]:
        """The packages of types that the file declares or uses."""
        used = (name.rpartition(".")[0] for name in self.present)
        return {*map(package_of, self.source.namespaces.values()), *used} - {""}

    def __missing__(self, key: Key) -> Features:
        types, place = self.source.types, self.places[key]
        first = place - place % _WINDOW
        places = list(compress(count(first), map(types[place].__eq__, types[first : first + _WINDOW])))
        for each, features in zip(map(self.source.ids.__getitem__, places), self.source.read(places), strict=True):
            if each:
                self.setdefault(each, features)
        return self[key]

    def type_of(self, key: Key) -> str:
        return self.source.types[self.places[key]] if key in self.places else self.new.get(key, "")

    def reference(self, value: str | None) -> Key:
        return value if value in self.places else next(iter(self._existing(value)), NULL)

    def references(self, value: str | None) -> list[Key]:
        """A fork's descriptor may have had the collection written as a structure of its own."""
        keys = self._existing(value)
        if len(keys) != 1 or (type_name := self.type_of(keys[0])) not in _COLLECTIONS:
            return keys
        if type_name == ARRAY:
            return self._existing(self[keys[0]].get("elements"))
        heads, node = dict[Key, str](), keys[0]
        while node not in heads:
            heads[node] = self[node].get("head", NULL)
            node = self.reference(self[node].get("tail"))
        return self._existing(" ".join(heads.values()))

    def indexed_types(self, view: View) -> set[str]:
        return set(map(self.type_of, self.members[view.sofa] & self.places.keys()))

    def select(self, view: View, types: Set[str]) -> list[Key]:
        return sorted(self._indexed(view, types), key=int)

    def having(self, view: View, feature: str, but: Set[str]) -> list[Key]:
        others = frozenset(self.present - but)
        if (found := self._selected.get(others | {feature})) is None:
            keys = self._keys(self.source.mentioning(feature, self._places_of(others)))
            found = self._selected[others | {feature}] = {key: 0 for key in keys if self[key].get(feature)}
        return sorted(self.members[view.sofa] & found.keys(), key=int)

    def layer(self, view: View, types: Set[str]) -> Layer:
        keys = self._indexed(view, types)
        spans = self.source.spans(list(map(self.places.__getitem__, keys)))
        with reading_numbers():
            found = [(int(begin), int(end), key) for (begin, end), key in zip(spans, keys, strict=True)]
        if view.offsets.differ:
            return Layer((*view.offsets.to_python(begin, end), key) for begin, end, key in found)
        return Layer(found)

    def make(self, type_name: str, features: Features, index: View | None = None) -> Key:
        key = str(next(self._free_ids))
        self[key], self.new[key] = features, type_name
        if index:
            self.added[index.sofa].append(key)
        return key

    def change(self, key: Key, features: Features) -> None:
        self[key].update(features)
        if key not in self.new:
            self.changed.add(key)

    def retype(self, key: Key, view: View, type_name: str, portable: Set[str]) -> None:
        if all(name in portable for name in self[key] if name.isidentifier()):
            self.change(key, {})
            if key in self.new:
                self.new[key] = type_name
            else:
                self.source.types[self.places[key]] = type_name

    def remove(self, view: View, keys: Iterable[Key]) -> None:
        for key in keys:
            self.removed[view.sofa].add(key)

    def set_text(self, name: str, text: str) -> View:
        if view := self.views.get(name):
            self.change(sofa := view.sofa, {"sofaString": text})
        else:
            with reading_numbers():
                numbers = [int(self[each.sofa].get("sofaNum", 1)) for each in self.views.values()]
            number = 1 if name == INITIAL_VIEW else max([1, *numbers]) + 1
            sofa = self.make(SOFA, {"sofaNum": str(number), "sofaID": name, "mimeType": "text", "sofaString": text})
        view = self.views[name] = View(name, sofa, text)
        return view

    def remove_view(self, view: View) -> None:
        self.remove(view, [view.sofa, *self.members[view.sofa]])

    def _index(self) -> None:
        ids = self.source.ids
        for place in self._places_of({VIEW}):
            self.view_places[place], ids[place] = NULL, None
        self.places: dict[Key, int] = dict(zip(ids, count()))  # type: ignore[arg-type]
        self.places.pop(None, None)  # type: ignore[call-overload]
        if len(self.places) + ids.count(None) < len(ids):
            raise InputError("gives one xmi:id to two structures")
        self.places.pop(NULL, None)

    def _open_views(self) -> None:
        sofas = self._keys(self._places_of({SOFA}))
        if len(sofas) > MAX_VIEWS:
            raise InputError(f"has more than the limit of {MAX_VIEWS:,} views")
        for key, features in zip(sofas, self.source.read([self.places[key] for key in sofas]), strict=True):
            self[key], name = features, features.get("sofaID", INITIAL_VIEW)
            if name in self.views:
                raise InputError("has two views of one name")
            self.views[name] = View(name, key, features.get("sofaString"))
        initial = self.views[INITIAL_VIEW].sofa if INITIAL_VIEW in self.views else NULL
        places = list(self.view_places)
        for place, features in zip(places, self.source.read(places), strict=True):
            sofa = self.view_places[place] = str(int(features.get("sofa") or initial))
            members = set(features.get("members", "").split())
            strays = members.difference(self.places)
            self.members[sofa] |= members - strays | {str(int(key)) for key in strays} if strays else members

    def _places_of(self, types: Set[str]) -> list[int]:
        if self.present.isdisjoint(types):
            return []
        return list(compress(count(), map(types.__contains__, self.source.types)))

    def _keys(self, places: Sequence[int]) -> list[Key]:
        return [key for key in map(self.source.ids.__getitem__, places) if key and key != NULL]

    def _indexed(self, view: View, types: Set[str]) -> list[Key]:
        if (of_types := self._selected.get(types := frozenset(types))) is None:
            of_types = self._selected[types] = dict.fromkeys(self._keys(self._places_of(types)), 0)
        members = self.members[view.sofa]
        small, large = (members, of_types) if len(members) < len(of_types) else (of_types, members)
        return list(filter(large.__contains__, small))

    def _existing(self, value: str | None) -> list[Key]:
        keys = value.split() if value else []
        if all(map(self.places.__contains__, keys)):
            return keys
        return [key for key in (str(int(key)) for key in keys) if key in self.places or key in self.new]

    @cached_property
    def _free_ids(self) -> "count[int]":
        """From one past the highest id or, if that leaves no room below Java's limit, from the widest gap."""
        used = [self.places, *(members.difference(self.places) for members in self.members.values())]
        top = max(max(map(int, keys), default=0) for keys in used)
        if top < _LAST_ID - _ROOM_FOR_IDS:
            return count(max(top, 0) + 1)
        ids = sorted({0, _LAST_ID, *(key for keys in used for key in map(int, keys) if 0 < key < _LAST_ID)})
        return count(max(pairwise(ids), key=lambda gap: gap[1] - gap[0])[0] + 1)
