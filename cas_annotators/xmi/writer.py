"""Write feature structures as XMI elements, in ASCII, so that they fit a file in any encoding."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from operator import attrgetter
from typing import Any

from cassis.typesystem import FeatureStructure, Type

from cas_annotators.xmi.names import XMI, namespace_of
from cas_annotators.xmi.offsets import Offsets
from cas_annotators.xmi.source import Source
from cas_annotators.xmi.structures import ARRAY, LIST, items

Spelling = Callable[[Any], object] | None  # None for a string, which is escaped

_NEEDS_REFERENCE = re.compile(r"""[^ !#-%'-;=?-~]""")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_NEVER_XML = re.compile("[\0\ud800-\udfff\ufffe\uffff]")
_NOT_XML_1_0 = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Writer:
    """Spells elements with the prefixes that a file has, and notes the declarations that its root lacks."""

    def __init__(self, source: Source, packages: Iterable[str]) -> None:
        """`packages` are declared together, so that the root is the same whichever of them a run uses first."""
        self._forbidden = _NEVER_XML if source.allows_controls else _NOT_XML_1_0
        declared = source.namespaces
        self._taken = set(declared)
        self._prefixes = {uri: prefix for prefix, uri in declared.items() if prefix and prefix.isascii()}
        self.declarations = ""
        self._id = f"{self._prefix(XMI, 'xmi')}:id"
        self._names: dict[str, str] = {}
        self._spellings: dict[str, tuple[tuple[str, Spelling], ...]] = {}
        self._offsets: dict[int, Offsets] = {}
        for package in sorted(packages):
            self._prefix(namespace_of(package), package.rpartition(".")[2])

    def structure(self, fs: FeatureStructure, foreign: Sequence[tuple[str, str]] = (), type_name: str = "") -> str:
        """The element of `fs`, with `foreign` attributes after its own, and as a `type_name` if that is given."""
        if (own := fs.type.name) not in self._spellings:
            self._spellings[own] = _spellings(fs.type)
        text = f'<{self._name(type_name or own)} {self._id}="{fs.xmiID}"'
        if (sofa := getattr(fs, "sofa", None)) is not None:
            if sofa.xmiID not in self._offsets:
                self._offsets[sofa.xmiID] = Offsets(sofa.sofaString or "")
            begin, end = self._offsets[sofa.xmiID].to_xmi(fs.begin, fs.end)
            text += f' sofa="{sofa.xmiID}" begin="{begin}" end="{end}"'
        for name, spell in self._spellings[own]:
            if (value := getattr(fs, name)) is not None:
                text += f' {name}="{spell(value) if spell else self._escape(value)}"'
        return f"{text}{self._attributes(foreign)}/>" if foreign else f"{text}/>"

    def element(self, type_name: str, attributes: Iterable[tuple[str, str]], key: int | None = None) -> str:
        """An element with these attributes."""
        identity = "" if key is None else f' {self._id}="{key}"'
        return f"<{self._name(type_name)}{identity}{self._attributes(attributes)}/>"

    def _attributes(self, attributes: Iterable[tuple[str, str]]) -> str:
        return "".join(f' {name}="{self._escape(value)}"' for name, value in attributes)

    def _escape(self, value: str) -> str:
        if not _NEEDS_REFERENCE.search(value):
            return value
        value = self._forbidden.sub("\ufffd", value)
        return _NEEDS_REFERENCE.sub(lambda match: _ENTITIES.get(match[0]) or f"&#{ord(match[0])};", value)

    def _name(self, type_name: str) -> str:
        if type_name not in self._names:
            package, _, name = type_name.rpartition(".")
            self._names[type_name] = f"{self._prefix(namespace_of(package), package.rpartition('.')[2])}:{name}"
        return self._names[type_name]

    def _prefix(self, namespace: str, usual: str) -> str:
        if namespace not in self._prefixes:
            prefix, number = usual, 1
            while prefix in self._taken:
                number += 1
                prefix = f"{usual}{number}"
            self._taken.add(prefix)
            self._prefixes[namespace] = prefix
            self.declarations += f' xmlns:{prefix}="{namespace}"'
        return self._prefixes[namespace]


def _ids(collection: FeatureStructure) -> str:
    return " ".join([str(item.xmiID) for item in items(collection)])


_SPELLINGS: dict[str, Spelling] = {
    "uima.cas.String": None,
    "uima.cas.Integer": str,
    "uima.cas.Float": lambda value: repr(float(value)).replace("nan", "NaN").replace("inf", "Infinity"),
    "uima.cas.Boolean": {True: "true", False: "false"}.__getitem__,
    ARRAY: _ids,
    LIST: _ids,
}


@cache
def _spellings(type_: Type) -> tuple[tuple[str, Spelling], ...]:
    return tuple(
        (feature.name, _SPELLINGS.get(feature.rangeType.name, attrgetter("xmiID")))
        for feature in type_.all_features
        if feature.name not in ("sofa", "begin", "end")
    )
