"""How XMI spells the names of types, and UIMA's own types."""

from functools import lru_cache

XMI = "http://www.omg.org/XMI"
ID = f"{{{XMI}}}id"
INITIAL_VIEW = "_InitialView"

SOFA = "uima.cas.Sofa"
VIEW = "uima.cas.View"
ARRAY = "uima.cas.FSArray"
LIST = "uima.cas.FSList"
EMPTY_LIST = "uima.cas.EmptyFSList"
LIST_NODE = "uima.cas.NonEmptyFSList"
DOCUMENT = "uima.tcas.DocumentAnnotation"


def namespace_of(package: str) -> str:
    """The XML namespace of a package of types."""
    return f"http:///{package.replace('.', '/')}.ecore"


@lru_cache(maxsize=256)
def package_of(namespace: str) -> str:
    """The package of types in an XML namespace, or "" if the namespace is not of UIMA's form."""
    return namespace.removeprefix("http:///")[:-6].replace("/", ".") if namespace.endswith(".ecore") else ""
