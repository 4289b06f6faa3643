"""Write feature structures as XMI elements, in ASCII, so that they fit a file in any encoding."""

import re
from collections.abc import Iterable

from cas_annotators.xmi.names import XMI, namespace_of
from cas_annotators.xmi.source import XmiFile
from cas_annotators.xmi.store import Features, Key

NOT_XML_1_0 = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_NEVER_XML = re.compile("[\0\ud800-\udfff\ufffe\uffff]")
_NEEDS_REFERENCE = re.compile(r"""[^ !#-%'-;=?-~]""")
_UNPRINTABLE = re.compile("[^ -~]")


class ElementWriter:
    """Spells elements with the prefixes that a file has, and notes the declarations that its root lacks."""

    def __init__(self, source: XmiFile, packages: Iterable[str]) -> None:
        """`packages` are declared together, so that the root is the same whichever of them a run uses first."""
        self._forbidden = _NEVER_XML if source.allows_controls else NOT_XML_1_0
        declared = source.namespaces
        self._taken = set(declared)
        self._prefixes = {uri: prefix for prefix, uri in declared.items() if prefix and prefix.isascii()}
        self.declarations = ""
        self._id = f"{self._prefix(XMI, 'xmi')}:id"
        self._names: dict[str, str] = {}
        for package in sorted(packages):
            self._prefix(namespace_of(package), package.rpartition(".")[2])

    def element(self, type_name: str, features: Features, key: Key | None = None) -> str:
        """The element of a structure that has some features."""
        if _NEEDS_REFERENCE.search("".join(features.values())):
            features = {name: self._escape(value) for name, value in features.items()}
        attributes = '" '.join(map('="'.join, features.items()))
        name = self._names.get(type_name) or self._name(type_name)
        return f'<{name} {self._id}="{key}" {attributes}"/>' if key else f'<{name} {attributes}"/>'

    def _escape(self, value: str) -> str:
        value = value.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")
        if value.isascii() and value.isprintable():
            return value
        return _UNPRINTABLE.sub(lambda match: f"&#{ord(match[0])};", self._forbidden.sub("\ufffd", value))

    def _name(self, type_name: str) -> str:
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
