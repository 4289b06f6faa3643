"""Find the elements of an XMI file in its text, and parse those that are asked for.

A tree of the whole file would cost as much as all the rest of reading and writing it, and ten times the memory. lxml
checks the file without one; in well-formed XML, every "<" outside a comment or the like then starts a tag. What is
spelled as UIMA's writers spell it is read off the text, and all else is left to lxml.
"""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cas_annotators.errors import InputError
from cas_annotators.limits import check_xml
from cas_annotators.xmi.names import ID, VIEW, XMI, package_of
from cas_annotators.xmi.parsing import UNWRITABLE, Element, Xml
from cas_annotators.xmi.scan import Numbers, Scanner
from cas_annotators.xmi.store import Features

Edit = tuple[int, int, str]  # the begin and end of what is replaced, and the new text
NO_ID = -1

_BATCH = 500
_MOST_LAYOUTS = 8  # that are learned for one type
_MARKUP = re.compile(r"<(?:!--.*?-->|!\[CDATA\[.*?]]>|\?.*?\?>|(/)|())", re.DOTALL)
_START_TAG = re.compile(r"""<([^ \t\r\n/>]++)(?:[^"'>]++|"[^"]*+"|'[^']*+')*+>""")
_NAME = re.compile(r"(\w+):(\w+)", re.ASCII)
_PLAIN_VALUE = r"[ !#-%'-~]*+"  # one that needs no decoding
_PLAIN_REST = re.compile(rf'(?: [a-zA-Z][a-zA-Z0-9_]*+="{_PLAIN_VALUE}"){{0,60}}+/>')
_PLAIN_ATTRIBUTE = re.compile(r' (\w++)="[^"]*+"')


class NotXmiError(InputError):
    """Well-formed XML that is neither XMI nor XCAS, such as a descriptor."""


class Extent(NamedTuple):
    """Where an element lies in `XmiFile.text`."""

    begin: int
    content: int  # just after the start tag
    end: int


class XmiFile(Xml):
    """An XMI file. The children of its root are known by their place in `ids`."""

    def __init__(self, data: bytes) -> None:
        check_xml(data)
        super().__init__(data)
        start = self._start_tag(self.root_begin)
        self._head = self.declaration + start[0]
        self._tail = "" if self._head.endswith("/>") else f"</{start[1]}>"
        root = self.parse(self._head + self._tail)
        if root.tag == "CAS":
            raise InputError("is XCAS, not XMI; save it with an XMI writer")
        if root.tag != f"{{{XMI}}}XMI":
            raise NotXmiError("is XML, but not XMI")
        self.namespaces: dict[str | None, str] = root.nsmap
        self._scanner = Scanner(data if len(data) == len(self.text) else self.text.encode("latin-1", "replace"))
        self._ends: dict[int, int] = {}  # of the children that have an end tag, by their begin
        self._bounds = self._find_children(start.end())
        self.root = Extent(self.root_begin, start.end(), int(self._bounds[-1]))  # it ends where its end tag begins
        self.types: dict[str, int] = {}  # a number for each type that the file has structures of
        self._identify()
        self._type_names = list(self.types)
        self._layouts: dict[int, list[re.Pattern[str]]] = {}

    def type_at(self, place: int) -> str:
        """The name of a child's type."""
        return self._type_names[self._type_numbers.item(place)]

    def places_of(self, types: Set[str], begin: int = 0, end: int | None = None) -> Numbers:
        """The children of these types, of all or of those in a range."""
        if len(types) == 1:
            return np.flatnonzero(self._type_numbers[begin:end] == self.types.get(min(types), -1)) + begin
        wanted = np.zeros(len(self.types), np.bool_)
        wanted[[self.types[name] for name in types & self.types.keys()]] = True
        return np.flatnonzero(wanted[self._type_numbers[begin:end]]) + begin

    def read(self, places: Sequence[int] | Numbers) -> list[Features]:
        """The features of these children.

        The elements of a type have few layouts of attributes, and a pattern for each reads them fastest.
        """
        text, found, unusual = self.text, [], []
        for position, number in zip(self._rests[places].tolist(), self._type_numbers[places].tolist(), strict=True):
            for layout in self._layouts.get(number, ()):
                if match := layout.match(text, position):
                    found.append(match.groupdict())
                    break
            else:
                if not (match := self._learn(number, position)):
                    unusual.append(len(found))
                found.append(match.groupdict() if match else {})
        for each, element in zip(unusual, self._elements([places[each] for each in unusual]), strict=True):
            found[each] = self.features(element)
        return found

    def spans(self, places: Numbers) -> tuple[list[int], list[int]]:
        """The `begin` and the `end` of these children."""
        _, positions = self._scanner.attribute(self._rests[places], "sofa")
        first, positions = self._scanner.attribute(positions, "begin")
        last, _ = self._scanner.attribute(positions, "end")
        begins, ends = first.tolist(), last.tolist()
        unusual = np.flatnonzero((first < 0) | (last < 0))
        for each, features in zip(unusual, map(self.features, self._elements(places[unusual])), strict=True):
            begins[each], ends[each] = int(features.get("begin", 0)), int(features.get("end", 0))
        return begins, ends

    def mentioning(self, word: str, places: Numbers) -> list[int]:
        """Those of these children in whose text `word` stands. Neighbours are searched as one text."""
        found = []
        firsts = places[np.diff(places, prepend=-2) > 1]
        lasts = places[np.diff(places, append=len(self._bounds)) > 1]
        for begin, end in zip(self._bounds[firsts].tolist(), self._bounds[lasts + 1].tolist(), strict=True):
            while (begin := self.text.find(word, begin, end) + 1) > 0:
                found.append(begin)
        return (np.unique(self._bounds.searchsorted(found)) - 1).tolist() if found else []

    def extent(self, place: int) -> Extent:
        """Where a child lies."""
        begin = int(self._bounds[place])
        content = self._start_tag(begin).end()
        return Extent(begin, content, self._ends.get(begin, content))

    def edited(self, edits: Iterable[Edit]) -> bytes:
        """The file with these edits, which do not overlap."""
        pieces, position = list[bytes](), 0
        for begin, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
            pieces += self.encode(self.text[position:begin]), self.encode(replacement)
            position = end
        return b"".join([*pieces, self.encode(self.text[position:])])

    def _find_children(self, position: int) -> Numbers:
        """The begin of each child, and of the root's end tag. In most files, there is no other markup."""
        begins = self._scanner.find_all("<", position)
        if self._tail and not self._scanner.is_any(begins[:-1] + 1, "/!?").any():
            return begins
        tags = [(tag.start(), tag.lastindex == 1) for tag in _MARKUP.finditer(self.text, position) if tag.lastindex]
        children, open_ends = [tags.pop()[0] if tags else position], []
        for begin, is_end_tag in reversed(tags):
            if is_end_tag:
                open_ends.append(self.text.index(">", begin) + 1)
            elif not open_ends:
                children.append(begin)
            elif not self._start_tag(begin)[0].endswith("/>"):
                end = open_ends.pop()
                if not open_ends:
                    children.append(begin)
                    self._ends[begin] = end
        return np.array(children[::-1], np.int64)

    def _identify(self) -> None:
        """Find each child's type and id. One that is not spelled as usual, with the root's prefixes, is parsed."""
        names, numbers, positions = self._scanner.words(self._bounds[:-1] + 1)
        self.ids, self._rests = self._scanner.attribute(positions, "xmi:id")
        has_usual_root = self.namespaces.get("xmi") == XMI and self.xmlns_count == len(self.namespaces)
        types = [self._type_named(name) if has_usual_root else -1 for name in names]
        self._type_numbers = np.array(types, np.int64)[numbers]
        lacks_id = (self.ids == NO_ID) & (self._type_numbers != self.types.get(VIEW, -1))
        unusual = np.flatnonzero(lacks_id | (self._type_numbers < 0))
        self._rests[unusual] = self._bounds[unusual]  # where no attribute stands
        for place, element in zip(unusual, self._elements(unusual), strict=True):
            namespace, _, name = element.tag.rpartition("}")
            self._type_numbers[place] = self._type_number(namespace[1:], name)
            key = int(element.get(ID) or NO_ID)
            self.ids[place] = key if 0 <= key < 2**63 else NO_ID

    def _type_named(self, name: str) -> int:
        match = _NAME.fullmatch(name)
        return self._type_number(self.namespaces[match[1]], match[2]) if match and match[1] in self.namespaces else -1

    def _type_number(self, namespace: str, name: str) -> int:
        return self.types.setdefault(f"{package_of(namespace)}.{name}", len(self.types))

    def _learn(self, number: int, position: int) -> re.Match[str] | None:
        layouts = self._layouts.setdefault(number, [])
        is_full = len(layouts) == _MOST_LAYOUTS or len(self._layouts) > _BATCH
        if is_full or not (rest := _PLAIN_REST.match(self.text, position)):
            return None
        layouts.append(_layout(*_PLAIN_ATTRIBUTE.findall(rest[0])))
        return layouts[-1].match(self.text, position)

    def _elements(self, places: Sequence[int] | Numbers) -> Iterator[Element]:
        text, bounds = self.text, self._bounds
        for first in range(0, len(places), _BATCH):
            batch = np.asarray(places[first : first + _BATCH])
            pieces = map(text.__getitem__, map(slice, bounds[batch].tolist(), bounds[batch + 1].tolist()))
            yield from self.parse("".join([self._head, *pieces, self._tail])).iterchildren("*")

    def _start_tag(self, begin: int) -> re.Match[str]:
        if tag := _START_TAG.match(self.text, begin):
            return tag
        raise InputError(UNWRITABLE)


@lru_cache(maxsize=1024)
def _layout(*names: str) -> re.Pattern[str]:
    return re.compile("".join(f' {name}="(?P<{name}>{_PLAIN_VALUE})"' for name in names) + "/>")
