"""Cut an XMI file into its elements, parse those that are asked for, and put it together again.

A tree of the whole file would cost as much as all the rest of reading and writing it, and ten times the memory. lxml
checks the file without one; in well-formed XML, every "<" outside a comment or the like then starts a tag. What is
spelled as UIMA's writers spell it is read off the text, and all else is left to lxml.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, count, pairwise
from operator import not_

from cas_annotators.errors import InputError
from cas_annotators.limits import MAX_FEATURES, check_xml
from cas_annotators.xmi.names import ID, XMI, package_of
from cas_annotators.xmi.parsing import UNWRITABLE, Element, Xml
from cas_annotators.xmi.store import Features, Key

_BATCH = 500
# The name of a start tag or "" for an end tag, and the id where UIMA's writers put it.
_NAME_AND_ID = r"""([^ \t\r\n/>]*+)(?: xmi:id="([1-9][0-9]{0,9}+|0)")?+"""
_TAG = re.compile(rf"<(?={_NAME_AND_ID})")
_MARKUP = re.compile(rf"<(?:!--.*?-->|!\[CDATA\[.*?]]>|\?.*?\?>|{_NAME_AND_ID})", re.DOTALL)
_START_TAG = re.compile(r"""([^ \t\r\n/>]++)(?:[^"'>]++|"[^"]*+"|'[^']*+')*+>""")
# An attribute that needs no decoding. Anything else gives an empty name.
_ATTRIBUTE = re.compile(r""" ([a-zA-Z0-9:]++)="([ !#-%'-~]*+)"(?:/>\s*+)?+|.+""", re.DOTALL)
_SPAN = re.compile(r'<[^ ]++ xmi:id="[0-9]++" sofa="[0-9]++" begin="([0-9]++)" end="([0-9]++)"')


class NotXmiError(InputError):
    """Well-formed XML that is neither XMI nor XCAS, such as a descriptor."""


class Source(Xml):
    """An XMI file. The children of its root are known by their place in `types` and `ids`."""

    def __init__(self, data: bytes) -> None:
        check_xml(data)
        super().__init__(data)
        text, root_begin, xmlns_count = self.check(data)
        start = _start_tag(text, root_begin + 1)
        self._head = f"{self.declaration}<{start[0]}"
        self._tail = "" if self._head.endswith("/>") else f"</{start[1]}>"
        root = self.parse(self._head + self._tail)
        if root.tag == "CAS":
            raise InputError("is XCAS, not XMI; save it with an XMI writer")
        if root.tag != f"{{{XMI}}}XMI":
            raise NotXmiError("is XML, but not XMI")
        self.namespaces: dict[str | None, str] = root.nsmap
        self.opening = text[: start.end() - 1]  # up to the end of the root's attributes
        text = text[start.end() - 1 :]
        self._lengths: dict[int, int] = {}  # of the children that have an end tag
        if not self._cut_flat(text):
            self._cut_nested(text)
        self.types = self._identify(xmlns_count)

    def read(self, places: Sequence[int]) -> list[Features]:
        """The features of these children."""
        pieces, names, find = self._pieces, self._names, _ATTRIBUTE.findall
        found = [dict(find(pieces[place], len(names[place]))) for place in places]
        if unusual := [
            number for number, features in enumerate(found) if "" in features or len(features) > MAX_FEATURES
        ]:
            for number, element in zip(unusual, self._elements([places[each] for each in unusual]), strict=True):
                found[number] = self.features(element)
        return found

    def spans(self, places: Sequence[int]) -> list[tuple[str, str]]:
        """The `begin` and `end` of these children."""
        found = [] if self._is_nested else _SPAN.findall("<".join(["", *map(self._pieces.__getitem__, places)]))
        if len(found) == len(places):
            return found
        batches = (self.read(places[first : first + _BATCH]) for first in range(0, len(places), _BATCH))
        return [(features.get("begin", "0"), features.get("end", "0")) for batch in batches for features in batch]

    def mentioning(self, word: str, places: Sequence[int]) -> list[int]:
        """Those of these children in whose text `word` stands."""
        pieces = self._pieces
        return [place for place in places if word in pieces[place]]

    def parts(self, place: int) -> tuple[str, str, str]:
        """A child's start tag, the rest of the child, and what follows it up to the next."""
        piece = self._pieces[place]
        content = _start_tag(piece, 0).end()
        end = self._lengths.get(place, content)
        return f"<{piece[:content]}", piece[content:end], piece[end:]

    def space_before(self, place: int) -> str:
        """The white space before a child or, past the last, before the root's end tag."""
        before = self._pieces[place - 1] if place else self._lead
        return before[len(before.rstrip(" \t\r\n")) :]

    def edited(self, opening: str, edits: Mapping[int, str], ending: str) -> bytes:
        """The file with this `opening`, `edits` for all the `parts` of some children, and `ending` after the last."""
        texts, first = [opening, self._lead], 0
        for place in sorted(edits):
            texts += "<".join(["", *self._pieces[first:place]]), edits[place]
            first = place + 1
        texts += "<".join(["", *self._pieces[first:]]), ending, self._closing
        encoded = [self.encode(texts.pop()) for _ in range(len(texts))]  # no third copy of a large file is held
        return b"".join(reversed(encoded))

    def _cut_flat(self, text: str) -> bool:
        """Cut at every "<" and tell whether that was right, as it is in most files. A piece lacks its "<"."""
        self._lead, *parts = _TAG.split(text)
        self._names: list[str] = parts[0:-3:3]
        self.ids: list[Key | None] = parts[1:-3:3]
        self._pieces: list[str] = parts[2:-3:3]
        self._closing = f"<{parts[-1]}" if parts else ""
        self._distinct_names = set(self._names)
        self._is_nested = any(name[:1] in "!?" for name in self._distinct_names) or not self._tail
        return not self._is_nested

    def _cut_nested(self, text: str) -> None:
        """Cut at the start of each child, in a file that has end tags, comments or the like."""
        self._names = self._pieces = self.ids = []  # type: ignore[assignment]
        tags = [tag for tag in _MARKUP.finditer(text) if tag[1] is not None]
        close = tags.pop().start() if tags else len(text)
        children, open_ends, ends = [], [], {}
        for tag in reversed(tags):
            if not tag[1]:
                open_ends.append(text.index(">", tag.end()) + 1)
            elif not open_ends:
                children.append(tag)
            elif not _start_tag(text, tag.start() + 1)[0].endswith("/>"):
                end = open_ends.pop()
                if not open_ends:
                    children.append(tag)
                    ends[tag.start()] = end
        children.reverse()
        bounds = [*map(re.Match.start, children), close]
        self._lead, self._closing = text[: bounds[0]], text[close:]
        self._names, self.ids = [tag[1] for tag in children], [tag[2] for tag in children]
        self._pieces = [text[begin + 1 : end] for begin, end in pairwise(bounds)]
        self._lengths = {place: ends[begin] - begin - 1 for place, begin in enumerate(bounds) if begin in ends}
        self._distinct_names = set(self._names)

    def _identify(self, xmlns_count: int) -> list[str]:
        """Each child's type. One not spelled as usual, with the root's prefixes, is parsed for it and for its id."""
        if (
            self.namespaces.get("xmi") != XMI
            or not all(prefix and prefix.isascii() for prefix in self.namespaces)
            or xmlns_count != len(self.namespaces)
        ):
            self.ids = [None] * len(self.ids)
        split = ((name, *name.rpartition(":")) for name in self._distinct_names)
        type_of = {name: f"{package_of(self.namespaces.get(prefix, ''))}.{local}" for name, prefix, _, local in split}
        types = list(map(type_of.__getitem__, self._names))
        unusual = list(compress(count(), map(not_, self.ids)))
        for place, element in zip(unusual, self._elements(unusual), strict=True):
            namespace, _, local = element.tag.rpartition("}")
            types[place] = f"{package_of(namespace[1:])}.{local}"
            self.ids[place] = str(int(key)) if (key := element.get(ID)) else None
        return types

    def _elements(self, places: Sequence[int]) -> Iterator[Element]:
        for first in range(0, len(places), _BATCH):
            pieces = [self._pieces[place] for place in places[first : first + _BATCH]]
            yield from self.parse("<".join([self._head, *pieces]) + self._tail).iterchildren("*")


def _start_tag(text: str, position: int) -> re.Match[str]:
    if tag := _START_TAG.match(text, position):
        return tag
    raise InputError(UNWRITABLE)
