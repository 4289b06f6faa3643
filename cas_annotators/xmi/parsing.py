"""Hand XML to lxml, and say in our own words what is wrong with it: libxml2's messages may quote the note."""

import re
from typing import Any

from lxml import etree

from cas_annotators.errors import InputError
from cas_annotators.limits import MAX_FEATURES

Element = etree._Element

# Latin-1 maps each byte to a character and back, so ASCII can be spliced into any superset of ASCII through it.
_UTF16 = {b"\xff\xfe": "utf-16-le", b"<\0": "utf-16-le", b"\xfe\xff": "utf-16-be", b"\0<": "utf-16-be"}
_NOT_A_SUPERSET = re.compile("2022|UTF-?7|UTF-?32|UCS-?4|^HZ", re.IGNORECASE)
_PROLOG = re.compile(r"(?:\xef\xbb\xbf|\ufeff)?(?:[ \t\r\n]++|<\?.*?\?>|<!--.*?-->)*+", re.DOTALL)
_DECLARATION = re.compile(r"(?:\xef\xbb\xbf|\ufeff)?(?:<\?xml\s[^>]*>)?")
_VERSION_1_1 = re.compile(r"""version\s*=\s*["']1\.1""")
# libxml2 rejects the control characters of XML 1.1. It is given their references as text, and ampersands likewise.
_HIDDEN = re.compile(r"&(?:amp|#0*([1-9]|[12][0-9]|3[018])|#x0*([1-9a-fA-F]|1[0-9a-fA-F]|26));")
_REFERENCE = re.compile(r"&#([0-9]{1,2});")
UNWRITABLE = "has an encoding that we cannot write; save it as UTF-8"


class _NoTree:
    """A parser target that asks for no element, so that lxml only checks the document. It counts `xmlns` attributes."""

    def __init__(self) -> None:
        self._count = 0

    def start_ns(self, prefix: str, uri: str) -> None:
        self._count += 1

    def close(self) -> int:
        return self._count


class Xml:
    """A well-formed XML document, as text in which every ASCII character stands for itself."""

    def __init__(self, data: bytes) -> None:
        self._codec = _UTF16.get(data[:2], "latin-1")
        try:
            self.text = data.decode(self._codec)
        except UnicodeDecodeError:
            raise InputError("is cut short or is not valid UTF-16") from None
        self.root_begin = _skip_prolog(self.text)
        self.declaration = match[0] if (match := _DECLARATION.match(self.text)) else ""
        self.allows_controls = bool(_VERSION_1_1.search(self.declaration))
        self.xmlns_count: int = _parse(self._parseable(self.text) if self.allows_controls else data, _NoTree())

    def encode(self, text: str) -> bytes:
        """The bytes of `text`, which is made of pieces of `self.text` and of ASCII."""
        return text.encode(self._codec)

    def parse(self, text: str) -> Element:
        """The root of a document that is made of pieces of `self.text`."""
        root: Element = _parse(self._parseable(text), None)
        if _NOT_A_SUPERSET.search(root.getroottree().docinfo.encoding or ""):
            raise InputError(UNWRITABLE)
        return root

    def features(self, element: Element) -> dict[str, str]:
        """The features of a structure, whether written as attributes or as child elements."""
        if len(element.attrib) > MAX_FEATURES:
            raise InputError(f"has a structure with more than the limit of {MAX_FEATURES} features")
        features: dict[str, str] = dict(element.items())  # type: ignore[arg-type]
        if len(element):
            children: dict[str, list[str]] = {}
            for child in element.iterchildren("*"):
                children.setdefault(child.tag, []).append(child.get("href", "").lstrip("#") or child.text or "")
            features |= {name: " ".join(values) for name, values in children.items()}
        if self.allows_controls:
            return {name: _REFERENCE.sub(lambda match: chr(int(match[1])), value) for name, value in features.items()}
        return features

    def _parseable(self, text: str) -> bytes:
        return self.encode(_HIDDEN.sub(_hide, text) if self.allows_controls else text)


def _skip_prolog(text: str) -> int:
    prolog = _PROLOG.match(text)
    begin = prolog.end() if prolog else 0
    if not text or text.isspace():
        raise InputError("is empty")
    if text.startswith("<!DOCTYPE", begin):
        raise InputError("has a DOCTYPE, which is refused because its entities can read other files")
    if text.startswith("<\0"):
        raise InputError(UNWRITABLE)
    if text[begin : begin + 1] not in ("<", ""):
        raise InputError("is not XML")
    return begin


def _hide(match: re.Match[str]) -> str:
    code = int(match[1]) if match[1] else int(match[2] or "26", 16)
    return f"&amp;#{code};"


def _parse(data: bytes, target: Any) -> Any:
    parser = etree.XMLParser(target=target, resolve_entities=False, huge_tree=True, collect_ids=False)
    try:
        result = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(_explain(error.code, *error.position, data)) from None  # type: ignore[attr-defined]
    for entry in parser.error_log.filter_from_errors():
        raise InputError(_explain(entry.type, entry.line, entry.column, data))  # such as an undeclared prefix
    return result


def _explain(code: int, line: int, column: int, data: bytes) -> str:
    codes = etree.ErrorTypes
    if code in (codes.ERR_INVALID_ENCODING, codes.IO_ENCODER, codes.I18N_CONV_FAILED, codes.ERR_UNSUPPORTED_ENCODING):
        cause = "is not in the encoding that it declares, or declares an unknown one"
    elif b"XMI" in data[:2000].replace(b"\0", b"") and b"XMI>" not in data[-200:].replace(b"\0", b""):
        cause = "is cut short"
    elif code == codes.ERR_INVALID_CHAR:
        cause = "holds a character that XML forbids"
    else:
        cause = "is not well-formed XML"
    return f"{cause} (line {line}, column {column})"
