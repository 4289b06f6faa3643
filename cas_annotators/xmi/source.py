"""Find the elements of an XMI file in its text, and parse those that are asked for.

A tree of the whole file would cost as much as all the rest of reading and writing it, and ten times the memory. lxml
checks the file without one; in well-formed XML, every "<" outside a comment or the like then starts a tag.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import compress, count
from operator import itemgetter, not_
from typing import NamedTuple

from cas_annotators.errors import InputError
from cas_annotators.xmi.names import ID, XMI
from cas_annotators.xmi.parsing import UNWRITABLE, Element, Xml

MAX_BYTES = 25_000_000
MAX_TAGS = 400_000

_BATCH = 500
# Gives the name of a start tag, "" for an end tag and None for other markup, and the id where UIMA's writers put it.
_MARKUP = re.compile(
    r"""<(?:!--.*?-->|!\[CDATA\[.*?]]>|\?.*?\?>|([^ \t\r\n/>]*+)(?: xmi:id="([0-9]++)")?)""", re.DOTALL
)
_START_TAG = re.compile(r"""<([^ \t\r\n/>]++)(?:[^"'>]++|"[^"]*+"|'[^']*+')*+>""")
_USUAL_SPAN = re.compile(r' sofa="[0-9]++" begin="([0-9]++)" end="([0-9]++)"')


class NotXmiError(InputError):
    """Well-formed XML that is neither XMI nor XCAS, such as a descriptor."""


class Extent(NamedTuple):
    """Where an element lies in `Source.text`."""

    begin: int
    content: int  # just after the start tag
    end: int


class Source(Xml):
    """An XMI file. The children of its root are known by their place in `tags` and `ids`."""

    def __init__(self, data: bytes) -> None:
        check_limits(data)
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
        self._ends: dict[int, int] = {}  # of the children that have an end tag, by their begin
        self._starts, close = self._find_children(start.end())
        self._bounds = [*map(re.Match.start, self._starts), close]
        self.root = Extent(self.root_begin, start.end(), close)  # it ends where its end tag begins
        self.tags, self.ids = self._identify()

    def read(self, places: Sequence[int]) -> Iterator[dict[str, str]]:
        """The features of these children."""
        return map(self.features, self._elements(places))

    def spans(self, places: Sequence[int]) -> list[tuple[str, str]]:
        """The `begin` and `end` of these children. Only those that do not state them as UIMA does are parsed."""
        text, starts = self.text, self._starts
        usual = [_USUAL_SPAN.match(text, starts[place].end()) for place in places]
        others = self.read([place for place, match in zip(places, usual, strict=True) if not match])
        unusual = ((features.get("begin", "0"), features.get("end", "0")) for features in others)
        return [match.groups() if match else next(unusual) for match in usual]  # type: ignore[misc]

    def mentioning(self, word: str) -> Iterator[int]:
        """The places of the children in whose text `word` stands."""
        position = self.text.find(word, self._bounds[0], self.root.end)
        while position >= 0:
            following = bisect_right(self._bounds, position)
            yield following - 1
            position = self.text.find(word, self._bounds[following], self.root.end)

    def extent(self, place: int) -> Extent:
        """Where a child lies."""
        begin = self._bounds[place]
        content = self._start_tag(begin).end()
        return Extent(begin, content, self._ends.get(begin, content))

    def _find_children(self, position: int) -> tuple[list[re.Match[str]], int]:
        """The start tag of each child, and the begin of the root's end tag. In most files, no child has content."""
        tags = list(_MARKUP.finditer(self.text, position))
        while tags and tags[-1][1] is None:
            tags.pop()
        close = tags.pop().start() if tags else position
        if all(map(itemgetter(1), tags)):
            return tags, close
        children, open_ends = [], []
        for tag in reversed(tags):
            if tag[1] is None:
                continue
            if not tag[1]:
                open_ends.append(self.text.index(">", tag.end()) + 1)
            elif not open_ends:
                children.append(tag)
            elif not self._start_tag(tag.start())[0].endswith("/>"):
                end = open_ends.pop()
                if not open_ends:
                    children.append(tag)
                    self._ends[tag.start()] = end
        return children[::-1], close

    def _identify(self) -> tuple[list[str], list[str | None]]:
        """Each child's tag and id. One that is not spelled as usual, with the root's prefixes, is parsed for them."""
        names: list[str] = list(map(itemgetter(1), self._starts))
        ids: list[str | None] = list(map(itemgetter(2), self._starts))
        if (
            self.namespaces.get("xmi") != XMI
            or not all(prefix and prefix.isascii() for prefix in self.namespaces)
            or self.xmlns_count != len(self.namespaces)
        ):
            ids = [None] * len(ids)
        split = {name: name.rpartition(":") for name in set(names)}
        tag_of = {name: f"{{{self.namespaces.get(prefix, '')}}}{local}" for name, (prefix, _, local) in split.items()}
        tags = list(map(tag_of.__getitem__, names))
        unusual = list(compress(count(), map(not_, ids)))
        for place, element in zip(unusual, self._elements(unusual), strict=True):
            tags[place], ids[place] = element.tag, element.get(ID)
        return tags, ids

    def _elements(self, places: Sequence[int]) -> Iterator[Element]:
        text, bounds = self.text, self._bounds
        for first in range(0, len(places), _BATCH):
            pieces = [text[bounds[place] : bounds[place + 1]] for place in places[first : first + _BATCH]]
            yield from self.parse("".join([self._head, *pieces, self._tail])).iterchildren("*")

    def _start_tag(self, begin: int) -> re.Match[str]:
        if tag := _START_TAG.match(self.text, begin):
            return tag
        raise InputError(UNWRITABLE)


def check_limits(data: bytes) -> None:
    """Refuse a file that is too large to read."""
    check_size(len(data))
    if len(data) > MAX_TAGS and data.count(b"<") > MAX_TAGS:
        raise InputError(f"has more than the limit of {MAX_TAGS:,} XML tags")


def check_size(size: int) -> None:
    """Refuse a file of `size` bytes if it is past the limit."""
    if size > MAX_BYTES:
        raise InputError(f"is larger than the limit of {MAX_BYTES // 1_000_000} MB")
