"""The descriptors in `typesystems/`, from which a user's type system gets the types that it lacks."""

from functools import cache
from importlib.resources import files

from cassis import TypeSystem, load_typesystem
from cassis.typesystem import Type

from cas_annotators.errors import InputError

_ONLY_READ = frozenset({"segmentID", "sentenceID"})


@cache
def stock() -> TypeSystem:
    """The types and features, of both tools, that we read or write."""
    ctakes, clamp = (
        load_typesystem(files("cas_annotators.typesystems").joinpath(name).read_text("utf-8"))
        for name in ("ctakes.xml", "clamp.xml")
    )
    for type_ in clamp.get_types():
        _copy(type_.name, clamp, ctakes)
    return ctakes


@cache
def feature_names() -> frozenset[str]:
    """The features that we read or write."""
    return frozenset(feature.name for type_ in stock().get_types() for feature in type_.all_features) - _ONLY_READ


def require(typesystem: TypeSystem, name: str) -> Type:
    """A type that we write. A type system that lacks it gets its stock definition."""
    type_ = _copy(name, stock(), typesystem)
    for feature in stock().get_type(name).all_features:
        if feature.name not in _ONLY_READ and not type_.get_feature(feature.name):
            raise InputError(f"the type system's {type_.short_name} lacks the stock feature {feature.name}")
    return type_


def _copy(name: str, source: TypeSystem, target: TypeSystem) -> Type:
    """Types are looked up by name: in a type system that cassis loaded, a feature's range is a stand-in for one."""
    if not target.contains_type(name):
        original = source.get_type(name)
        supertype = _copy(original.supertype.name, source, target)
        if not target.contains_type(name):  # the features of its supertype may have led back to it
            copy = target.create_type(name, supertype.name)
            for feature in original.features:
                element_type = feature.elementType and _copy(feature.elementType.name, source, target)
                target.create_feature(copy, feature.name, _copy(feature.rangeType.name, source, target), element_type)
    return target.get_type(name)
