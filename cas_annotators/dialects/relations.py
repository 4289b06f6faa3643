"""cTAKES' binary relations, which reach their two annotations through `RelationArgument`s."""

from cas_annotators.dialects import types
from cas_annotators.xmi.store import Features, Key, Store, View


def relate(store: Store, view: View, type_name: str, features: Features, by_role: dict[str, Key]) -> Key:
    """A new relation in the view's index, between two annotations."""
    first, second = [store.make(types.ARGUMENT, {"argument": key, "role": role}) for role, key in by_role.items()]
    return store.make(type_name, {**features, "arg1": first, "arg2": second}, view)


def ends(store: Store, relation: Key) -> tuple[Key, Key]:
    """The two annotations of a relation."""
    features, follow = store[relation], store.reference
    return argument(store, follow(features.get("arg1"))), argument(store, follow(features.get("arg2")))


def argument(store: Store, key: Key) -> Key:
    """The annotation that a structure stands for: its argument, or itself."""
    value = store[key].get("argument")
    return store.reference(value) if value else key
