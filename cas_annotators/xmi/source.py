"""Check and parse the bytes of an XMI file, and find its elements in them again."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lxml import etree

from cas_annotators.errors import InputError

Element = etree._Element

MAX_BYTES = 25_000_000
MAX_TAGS = 400_000

_ROOT = "{http://www.omg.org/XMI}XMI"
# Latin-1 maps each byte to a character and back, so ASCII can be spliced into any superset of ASCII through it.
_UTF16 = {b"\xff\xfe": "utf-16-le", b"<\0": "utf-16-le", b"\xfe\xff": "utf-16-be", b"\0<": "utf-16-be"}
_PROLOG = re.compile(r"(?:\xef\xbb\xbf|\ufeff)?(?:[ \t\r\n]++|<\?.*?\?>|<!--.*?-->)*+", re.DOTALL)
_VERSION_1_1 = re.compile(r"""[^<]{0,3}<\?xml\s+version\s*=\s*["']1\.1""")
_NOT_MARKUP = re.compile(r"<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>", re.DOTALL)
_START_TAG = re.compile(r"""<[^!?/](?:[^"'>]++|"[^"]*+"|'[^']*+')*+>""")
# libxml2 rejects the control characters of XML 1.1. It is given their references as text, and ampersands likewise.
_HIDDEN = re.compile(r"&(?:amp|#0*([1-9]|[12][0-9]|3[018])|#x0*([1-9a-fA-F]|1[0-9a-fA-F]|26));")
_REFERENCE = re.compile(r"&#([0-9]{1,2});")


class NotXmiError(InputError):
    """Well-formed XML that is neither XMI nor XCAS, such as a descriptor."""


class Place(NamedTuple):
    """Where an element lies in `Source.text`."""

    begin: int
    content: int  # just after the start tag
    end: int


class Source:
    """An XMI file as a tree to read and as text to splice into."""

    def __init__(self, data: bytes) -> None:
        check_size(len(data))
        if len(data) > MAX_TAGS and data.count(b"<") > MAX_TAGS:
            raise InputError(f"has more than the limit of {MAX_TAGS:,} XML tags")
        self._codec = _UTF16.get(data[:2], "latin-1")
        try:
            self.text = data.decode(self._codec)
        except UnicodeDecodeError:
            raise InputError("is cut short or is not valid UTF-16") from None
        self._root_begin = _skip_prolog(self.text)
        self.allows_controls = bool(_VERSION_1_1.match(self.text))
        self.root = _parse(self.encode(_HIDDEN.sub(_hide, self.text)) if self.allows_controls else data)

    def encode(self, text: str) -> bytes:
        """The bytes of `text`, which is made of pieces of `self.text` and of ASCII."""
        return text.encode(self._codec)

    def attributes(self, element: Element) -> list[tuple[str, str]]:
        """The features of a structure, whether written as attributes or as child elements."""
        items: list[tuple[str, str]] = element.items()  # type: ignore[assignment]
        if len(element):
            children: dict[str, list[str]] = {}
            for child in element.iterchildren("*"):
                children.setdefault(child.tag, []).append(child.get("href", "").lstrip("#") or child.text or "")
            items += [(name, " ".join(values)) for name, values in children.items()]
        if self.allows_controls:
            return [(name, _REFERENCE.sub(lambda match: chr(int(match[1])), value)) for name, value in items]
        return items

    def locate(self, elements: Collection[Element]) -> dict[Element, Place]:
        """The places of the root and of the given children of it."""
        markup = self.text
        if _may_hide_tags(markup, self._root_begin):
            markup = _NOT_MARKUP.sub(lambda match: "#" * len(match[0]), markup)
        end = markup.rindex("</")
        places = {self.root: Place(self._root_begin, _tag_end(markup, self._root_begin), end)}
        wanted = set(elements)
        starts = _start_tags_backwards(markup, end)
        for child in self.root.iterchildren("*", reversed=True):
            if not wanted:
                break
            for _ in child.iter("*"):
                begin = next(starts)
            if child in wanted:
                wanted.remove(child)
                content = _tag_end(markup, begin)
                close = content if markup[content - 2] == "/" else markup.index(">", markup.rindex("</", 0, end)) + 1
                places[child] = Place(begin, content, close)
            end = begin
        return places


def check_size(size: int) -> None:
    """Refuse a file of `size` bytes if it is past the limit."""
    if size > MAX_BYTES:
        raise InputError(f"is larger than the limit of {MAX_BYTES // 1_000_000} MB")


def _skip_prolog(text: str) -> int:
    prolog = _PROLOG.match(text)
    begin = prolog.end() if prolog else 0
    if not text.strip():
        raise InputError("is empty")
    if text.startswith("<!DOCTYPE", begin):
        raise InputError("has a DOCTYPE, which is refused because its entities can read other files")
    if text[begin : begin + 1] not in ("<", ""):
        raise InputError("is not XML")
    return begin


def _hide(match: re.Match[str]) -> str:
    code = int(match[1]) if match[1] else int(match[2] or "26", 16)
    return f"&amp;#{code};"


def _parse(data: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True, collect_ids=False)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(_explain(error, data)) from None
    if root.tag == "CAS":
        raise InputError("is XCAS, not XMI; save it with an XMI writer")
    if root.tag != _ROOT:
        raise NotXmiError("is XML, but not XMI")
    encoding = (root.getroottree().docinfo.encoding or "").upper()
    if re.search("2022|UTF-?7|UTF-?32|UCS-?4|^HZ", encoding) or data[1:4] == b"\0\0\0":
        raise InputError("has an encoding that we cannot write; save it as UTF-8")
    return root


def _explain(error: etree.XMLSyntaxError, data: bytes) -> str:
    """The cause in our own words: libxml2's may quote the note."""
    codes = etree.ErrorTypes
    code: int = error.code  # type: ignore[attr-defined]
    line, column = error.position
    if code in (codes.ERR_INVALID_ENCODING, codes.IO_ENCODER, codes.I18N_CONV_FAILED, codes.ERR_UNSUPPORTED_ENCODING):
        cause = "is not in the encoding that it declares, or declares an unknown one"
    elif code == codes.ERR_INVALID_CHAR:
        cause = "holds a character that XML forbids"
    elif b"XMI" in data[:2000].replace(b"\0", b"") and b"XMI>" not in data[-200:].replace(b"\0", b""):
        cause = "is cut short"
    else:
        cause = "is not well-formed XML"
    return f"{cause} (line {line}, column {column})"


def _may_hide_tags(text: str, begin: int) -> bool:
    """Whether a comment, CDATA or processing instruction follows. Looking for its rare second character is quickest."""
    return any(text.find(mark, begin) >= 0 and text.find("<" + mark, begin) >= 0 for mark in "!?")


def _start_tags_backwards(markup: str, position: int) -> Iterator[int]:
    while True:
        position = markup.rindex("<", 0, position)
        if markup[position + 1] != "/":
            yield position


def _tag_end(markup: str, begin: int) -> int:
    tag = _START_TAG.match(markup, begin)
    if not tag:
        raise InputError("is not well-formed XML")
    return tag.end()
