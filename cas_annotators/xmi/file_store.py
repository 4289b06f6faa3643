"""The structures of an XMI file. No descriptor is needed, and only those that are asked for are parsed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import cached_property
from itertools import count

import numpy as np

from cas_annotators.errors import InputError
from cas_annotators.limits import MAX_VIEWS
from cas_annotators.xmi.names import ARRAY, EMPTY_LIST, INITIAL_VIEW, LIST_NODE, SOFA, VIEW, package_of
from cas_annotators.xmi.scan import Numbers
from cas_annotators.xmi.source import NO_ID, XmiFile
from cas_annotators.xmi.store import NULL, Features, Key, Layer, Store, View, reading_numbers

_LAST_ID = 2**31 - 1  # Java's
_ROOM_FOR_IDS = 10_000_000
_WINDOW = 4096  # of elements, among which all of one type are parsed together
_COLLECTIONS = frozenset({ARRAY, LIST_NODE, EMPTY_LIST})
_NOT_NUMBERS = re.compile(r"[^0-9 ]")
_NONE = np.zeros(0, np.int64)


class FileStore(Store):
    """A parsed XMI file, and the changes to it, which `splice` writes."""

    def __init__(self, data: bytes) -> None:
        super().__init__()
        self.data = data
        self.members: dict[Key, Numbers] = {}  # the file's sorted ids, by the key of the view's sofa
        self.view_places: dict[int, Key] = {}  # the sofa of each `View` element, by its place
        self.new: list[Key] = []
        self.changed: set[Key] = set()
        self.added: defaultdict[Key, list[Key]] = defaultdict(list)  # to the index, by sofa
        self.removed: defaultdict[Key, set[Key]] = defaultdict(set)
        self._types: dict[Key, str] = {}  # of the structures that were read or made
        self._selected: dict[tuple[str, frozenset[str]], Numbers] = {}
        with reading_numbers():
            self.source = XmiFile(data)
            self._index()
            self._open_views()

    @property
    def packages(self) -> set[str]:
        """The packages of types that the file declares or uses."""
        used = (name.rpartition(".")[0] for name in self.source.types)
        return {*map(package_of, self.source.namespaces.values()), *used} - {""}

    def place(self, key: Key) -> int | None:
        """Where in `source` a structure is, if it is there."""
        number = int(key)
        rank = int(self.ids.searchsorted(number)) if 0 < number < 2**63 else len(self.ids)
        return self.places.item(rank) if rank < len(self.ids) and self.ids.item(rank) == number else None

    def __missing__(self, key: Key) -> Features:
        if (place := self.place(key)) is None:
            raise KeyError(key)
        source, first = self.source, place - place % _WINDOW
        type_name = source.type_at(place)
        places = source.places_of({type_name}, first, first + _WINDOW)
        places = places[source.ids[places] > 0]
        keys = self._keys(source.ids[places])
        self.update(zip(keys, source.read(places), strict=True))
        self._types.update(dict.fromkeys(keys, type_name))
        return self[key]

    def type_of(self, key: Key) -> str:
        return self._types.get(key) or ("" if (place := self.place(key)) is None else self.source.type_at(place))

    def reference(self, value: str | None) -> Key:
        return value if value in self._types else next(iter(self._existing(value)), NULL)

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
        return set(map(self.source.type_at, self._places(self._indexed(view, self.ids))))

    def select(self, view: View, types: Set[str]) -> list[Key]:
        return self._keys(self._indexed(view, self._of_types(types)))

    def having(self, view: View, feature: str, but: Set[str]) -> list[Key]:
        others = frozenset(self.source.types.keys() - but)
        if (ids := self._selected.get((feature, others))) is None:
            ids = self._sorted_ids(self.source.mentioning(feature, self.source.places_of(others)))
            self._selected[feature, others] = ids
        return [key for key in self._keys(self._indexed(view, ids)) if self[key].get(feature)]

    def layer(self, view: View, types: Set[str]) -> Layer:
        ids = self._indexed(view, self._of_types(types))
        with reading_numbers():
            begins, ends = self.source.spans(self._places(ids))
        if view.offsets.differ:
            spans = list(map(view.offsets.to_python, begins, ends))
            begins, ends = [begin for begin, _ in spans], [end for _, end in spans]
        return Layer(begins, ends, ids.tolist())

    def make(self, type_name: str, features: Features, index: View | None = None) -> Key:
        key = next(self._free_keys)
        self[key], self._types[key] = features, type_name
        self.new.append(key)
        if index:
            self.added[index.sofa].append(key)
        return key

    def change(self, key: Key, features: Features) -> None:
        self[key].update(features)
        if self.place(key) is not None:
            self.changed.add(key)

    def retype(self, key: Key, view: View, type_name: str, portable: Set[str]) -> None:
        if all(name in portable for name in self[key] if name.isidentifier()):
            self.change(key, {})
            self._types[key] = type_name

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
        self.remove(view, [view.sofa, *self._keys(self.members.get(view.sofa, _NONE))])

    def _index(self) -> None:
        """`ids` are those of the structures, sorted, and `places` theirs."""
        ids, views = self.source.ids, self.source.places_of({VIEW})
        ids[views] = NO_ID
        self.view_places = dict.fromkeys(views.tolist(), NULL)
        places = ids.argsort(kind="stable")
        ids = ids[places]
        if ((ids[1:] == ids[:-1]) & (ids[1:] != NO_ID)).any():
            raise InputError("gives one xmi:id to two structures")
        first = ids.searchsorted(1)
        self.ids, self.places = ids[first:], places[first:]

    def _open_views(self) -> None:
        sofas = self.source.ids[self.source.places_of({SOFA})]
        if len(sofas) > MAX_VIEWS:
            raise InputError(f"has more than the limit of {MAX_VIEWS:,} views")
        for key in self._keys(sofas[sofas > 0]):
            name = self[key].get("sofaID", INITIAL_VIEW)
            if name in self.views:
                raise InputError("has two views of one name")
            self.views[name] = View(name, key, self[key].get("sofaString"))
        initial = self.views[INITIAL_VIEW].sofa if INITIAL_VIEW in self.views else NULL
        places, members = list(self.view_places), defaultdict(list)
        for place, features in zip(places, self.source.read(places), strict=True):
            sofa = self.view_places[place] = str(int(features.get("sofa") or initial))
            members[sofa].append(features.get("members", ""))
        self.members = {sofa: np.sort(_numbers(" ".join(listed))) for sofa, listed in members.items()}

    def _of_types(self, types: Set[str]) -> Numbers:
        if not (present := frozenset(types & self.source.types.keys())):
            return _NONE
        if (ids := self._selected.get(("", present))) is None:
            ids = self._selected["", present] = self._sorted_ids(self.source.places_of(present))
        return ids

    def _sorted_ids(self, places: Numbers | list[int]) -> Numbers:
        ids = np.sort(self.source.ids[places])
        return ids[ids > 0]

    def _indexed(self, view: View, ids: Numbers) -> Numbers:
        """Those of these sorted ids that are in the view's index."""
        few, many = sorted((ids, self.members.get(view.sofa, _NONE)), key=len)
        if not len(few):
            return _NONE
        both = few[many.take(many.searchsorted(few), mode="clip") == few]
        return both if few is ids else np.unique(both)

    def _places(self, ids: Numbers) -> Numbers:
        return self.places[self.ids.searchsorted(ids)]

    def _existing(self, value: str | None) -> list[Key]:
        keys = value.split() if value else []
        if all(map(self._types.__contains__, keys)):
            return keys
        return [key for key in map(str, map(int, keys)) if key in self._types or self.place(key) is not None]

    @staticmethod
    def _keys(ids: Numbers) -> list[Key]:
        return list(map(str, ids.tolist()))

    @cached_property
    def _free_keys(self) -> Iterator[Key]:
        """From one past the highest id or, if that leaves no room below Java's limit, from the widest gap."""
        used = np.concatenate([[0], self.ids, *self.members.values()])
        if used.max() >= _LAST_ID - _ROOM_FOR_IDS:
            used = np.unique(np.append(used, _LAST_ID).clip(0, _LAST_ID))
            return map(str, count(int(used[np.diff(used).argmax()]) + 1))
        return map(str, count(int(used.max()) + 1))


def _numbers(listed: str) -> Numbers:
    if listed.strip() and not _NOT_NUMBERS.search(listed):
        return np.fromstring(listed, np.int64, sep=" ")
    return np.array([number for number in map(int, listed.split()) if 0 < number < 2**63], np.int64)
