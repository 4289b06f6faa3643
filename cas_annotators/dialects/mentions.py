"""The status, concepts and kind of cTAKES' `IdentifiedAnnotation`s."""

import re
from functools import lru_cache
from typing import Any

from cas_annotators.dialects import types
from cas_annotators.note import Concept, Kind, Mention, Status, merge_concepts
from cas_annotators.xmi.store import Features, Key, Store, View

# The type and `typeID` that a reading of each kind is written with.
TYPE_OF = {
    Kind.DRUG: (types.MEDICATION, "1"),
    Kind.DISORDER: (types.DISORDER, "2"),
    Kind.FINDING: (types.SYMPTOM, "3"),
    Kind.TEST: (types.PROCEDURE, "5"),
    Kind.TREATMENT: (types.PROCEDURE, "5"),
    Kind.PROCEDURE: (types.PROCEDURE, "5"),
    Kind.ANATOMY: (types.SITE, "6"),
    Kind.LAB: (types.LAB, "9"),
}
UNKNOWN_TYPE = types.ENTITY, "0"
CONCEPTS = "ontologyConceptArr"
CUI = re.compile(r"\bC\d{7,}\b")
STATUS = ("polarity", "uncertainty", "conditional", "generic", "subject", "historyOf")

_KIND_OF_TYPE = {name: kind for kind, (name, _) in TYPE_OF.items()} | {types.MEDICATION_EVENT: Kind.DRUG}
_KIND_OF_ID: dict[str | None, Kind] = {number: kind for kind, (_, number) in TYPE_OF.items()}
_MENTION_TYPES = frozenset({*_KIND_OF_TYPE, types.ENTITY})
# The most common of the types that need not be searched for concepts.
_SETTLED_TYPES = _MENTION_TYPES | types.TOKENS | {types.NODE, types.UMLS_CONCEPT, types.PAIR, types.ARGUMENT}
_CONCEPT_FEATURES = ("cui", "tui", "code", "codingScheme", "preferredText")


def select_mentions(store: Store, view: View) -> list[Key]:
    """The view's clinical mentions: not its dates, numerals, modifiers, markables or events without a concept."""
    others = (key for key in store.having(view, CONCEPTS, _SETTLED_TYPES) if store.references(store[key].get(CONCEPTS)))
    return list(dict.fromkeys([*store.select(view, _MENTION_TYPES), *others]))


def read_mention(store: Store, view: View, key: Key) -> Mention | None:
    """The mention that an `IdentifiedAnnotation` is, if it lies on the view's text."""
    features, type_name = store[key], store.type_of(key)
    if not (span := view.span(features)):
        return None
    concepts = [tuple(map(store[each].get, _CONCEPT_FEATURES)) for each in store.references(features.get(CONCEPTS))]
    return Mention(
        begin=span[0],
        end=span[1],
        kind=_KIND_OF_TYPE.get(type_name) or _KIND_OF_ID.get(features.get("typeID"), Kind.OTHER),
        status=read_status(*map(features.get, STATUS)),
        concepts=_concepts(*concepts),
        key=int(key),
        tag=type_name.rpartition(".")[2],
    )


@lru_cache(maxsize=256)
def read_status(*values: str | None) -> Status:
    """The status that these values of the features `STATUS` state."""
    polarity, uncertainty, conditional, generic, subject, history = (value or "" for value in values)
    flags = polarity == "-1", uncertainty == "1", conditional.lower() == "true", generic.lower() == "true"
    return Status(*flags, history == "1", subject or "patient", polarity in ("1", "-1"))


def status_values(status: Status) -> dict[str, Any]:
    """A status under cTAKES' names."""
    polarity = -1 if status.negated else 1
    values = polarity, int(status.uncertain), status.conditional, status.generic, status.subject, int(status.historical)
    return dict(zip(STATUS, values, strict=True))


@lru_cache(maxsize=256)
def status_features(status: Status) -> Features:
    """The same, as XMI spells it."""
    return {name: str(v).lower() if isinstance(v, bool) else str(v) for name, v in status_values(status).items()}


def add_concepts(store: Store, concepts: tuple[Concept, ...]) -> Features:
    """Make a `UmlsConcept` for each code and semantic type, as cTAKES does, and give the feature that lists them."""
    keys = []
    for concept in concepts:
        for scheme, code in concept.codes or [(concept.scheme, "")]:
            for tui in concept.tuis or [""]:
                stated = {"codingScheme": scheme, "code": code, "tui": tui, "preferredText": concept.name}
                features = {"cui": concept.cui} | {name: value for name, value in stated.items() if value}
                keys.append(store.make(types.UMLS_CONCEPT, features))
    return {CONCEPTS: " ".join(keys)} if keys else {}


@lru_cache(maxsize=10_000)
def _concepts(*structures: tuple[str | None, ...]) -> tuple[Concept, ...]:
    return merge_concepts([_concept(*values) for values in structures])


def _concept(cui: str | None, tui: str | None, code: str | None, scheme: str | None, name: str | None) -> Concept:
    if cui is None and code and CUI.fullmatch(code):  # YTEX's concepts have only a code
        cui = code
    return Concept(cui or "", code if code and code != cui else "", scheme or "", name or "", (tui,) if tui else ())
