"""How XMI spells the names of types."""

from functools import lru_cache

XMI = "http://www.omg.org/XMI"
ID = f"{{{XMI}}}id"
SOFA = "{http:///uima/cas.ecore}Sofa"
VIEW = "{http:///uima/cas.ecore}View"


def namespace_of(package: str) -> str:
    """The XML namespace of a package of types."""
    return f"http:///{package.replace('.', '/')}.ecore"


def package_of(namespace: str) -> str:
    """The package of types in an XML namespace."""
    return namespace.removeprefix("http:///").removesuffix(".ecore").replace("/", ".")


@lru_cache(maxsize=256)
def tag_of(type_name: str) -> str:
    """The tag of a type's elements, as lxml writes it."""
    package, _, name = type_name.rpartition(".")
    return f"{{{namespace_of(package)}}}{name}"
