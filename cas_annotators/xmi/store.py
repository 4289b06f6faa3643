"""What a dialect needs of a set of feature structures, whether they lie in a file or in a cassis Cas.

Ids and values are strings, spelled as XMI spells them: a reference is an id, a collection is ids with spaces between,
and offsets count UTF-16 units. A file's are then read and written with no conversion, and no object is built for them.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager

from cas_annotators.errors import InputError
from cas_annotators.note import Span
from cas_annotators.xmi.offsets import Offsets

Key = str  # an `xmi:id`
Features = dict[str, str]
NULL: Key = "0"  # no structure; it has no features


class View:
    """A text, with the id of its sofa."""

    def __init__(self, name: str, sofa: Key, text: str | None) -> None:
        self.name = name
        self.sofa = sofa
        self.has_text = text is not None
        self.text = text or ""
        self.offsets = Offsets(self.text)

    def span(self, features: Features) -> Span | None:
        """In characters, where an annotation lies; None unless that is on some of this text."""
        if features.get("sofa") != self.sofa:
            return None
        span = begin, end = self.offsets.to_python(int(features.get("begin", 0)), int(features.get("end", 0)))
        return span if 0 <= begin < end <= len(self.text) else None

    def on(self, begin: int, end: int) -> Features:
        """The features that put an annotation on these characters."""
        begin, end = self.offsets.to_xmi(begin, end)
        return {"sofa": self.sofa, "begin": str(begin), "end": str(end)}


class Layer:
    """Annotations that do not overlap, such as tokens."""

    def __init__(self, begins: list[int], ends: list[int], ids: list[int]) -> None:
        self._order = sorted(range(len(begins)), key=begins.__getitem__)
        self._begins, self._ends, self._ids = sorted(begins), ends, ids

    def inside(self, begin: int, end: int) -> list[Key]:
        """Those inside the span."""
        starting = self._order[bisect_left(self._begins, begin) : bisect_left(self._begins, end)]
        return [str(self._ids[each]) for each in starting if self._ends[each] <= end]

    def touching(self, begin: int, end: int) -> list[Key]:
        """Those that overlap the span."""
        first = bisect_left(self._begins, begin)
        if first and self._ends[self._order[first - 1]] > begin:
            first -= 1
        return [str(self._ids[each]) for each in self._order[first : bisect_left(self._begins, end)]]


class Store(dict[Key, Features], ABC):
    """The features of each structure by its key, read when they are first asked for. Only the methods change them."""

    def __init__(self) -> None:
        super().__init__({NULL: {}})
        self.views: dict[str, View] = {}

    @abstractmethod
    def __missing__(self, key: Key) -> Features: ...

    @abstractmethod
    def type_of(self, key: Key) -> str:
        """The name of a structure's type."""

    @abstractmethod
    def reference(self, value: str | None) -> Key:
        """The structure that a feature's value refers to, or `NULL`."""

    @abstractmethod
    def references(self, value: str | None) -> list[Key]:
        """The members of the array or list that a feature's value is, nulls left out."""

    @abstractmethod
    def indexed_types(self, view: View) -> set[str]:
        """The types of the structures in a view's index."""

    @abstractmethod
    def select(self, view: View, types: Set[str]) -> list[Key]:
        """The structures of these types that were in a view's index when it was opened, by id."""

    @abstractmethod
    def having(self, view: View, feature: str, but: Set[str]) -> list[Key]:
        """Likewise those that set `feature`, of any type `but` these."""

    @abstractmethod
    def layer(self, view: View, types: Set[str]) -> Layer:
        """Likewise the annotations of these types, with their spans in characters."""

    @abstractmethod
    def make(self, type_name: str, features: Features, index: View | None = None) -> Key:
        """A new structure, in the `index` of a view or in none. Equal work gives equal ids."""

    @abstractmethod
    def change(self, key: Key, features: Features) -> None:
        """Set these features of a structure."""

    @abstractmethod
    def retype(self, key: Key, view: View, type_name: str, portable: Set[str]) -> None:
        """Give an indexed structure another type under the same id, unless it has a feature that is not `portable`."""

    @abstractmethod
    def remove(self, view: View, keys: Iterable[Key]) -> None:
        """Take structures out of a view's index."""

    @abstractmethod
    def set_text(self, name: str, text: str) -> View:
        """Give a view, which is made if need be, a text that begins with the one that it has."""

    @abstractmethod
    def remove_view(self, view: View) -> None:
        """Remove a view's text, and all that is in its index."""


@contextmanager
def reading_numbers() -> Iterator[None]:
    """Say what is wrong with a number in our own words: Python's would quote it."""
    try:
        yield
    except InputError:
        raise
    except ValueError:
        raise InputError("has an id, offset or other number that is not a number") from None
