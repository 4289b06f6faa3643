"""The status, concepts and kind of cTAKES' `IdentifiedAnnotation`s."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from cassis import Cas
from cassis.typesystem import FeatureStructure

from cas_annotators.dialects import types
from cas_annotators.note import Concept, Kind, Mention, Status, merge_concepts
from cas_annotators.xmi.structures import items, select

# The type and `typeID` that a reading of each kind is written with.
TYPE_OF = {
    Kind.DRUG: (types.MEDICATION, 1),
    Kind.DISORDER: (types.DISORDER, 2),
    Kind.FINDING: (types.SYMPTOM, 3),
    Kind.TEST: (types.PROCEDURE, 5),
    Kind.TREATMENT: (types.PROCEDURE, 5),
    Kind.PROCEDURE: (types.PROCEDURE, 5),
    Kind.ANATOMY: (types.SITE, 6),
    Kind.LAB: (types.LAB, 9),
}
UNKNOWN_TYPE = types.ENTITY, 0
_KIND_OF_TYPE = {name: kind for kind, (name, _) in TYPE_OF.items()} | {types.MEDICATION_EVENT: Kind.DRUG}
_KIND_OF_ID = {number: kind for kind, (_, number) in TYPE_OF.items()}
MENTION_TYPES = frozenset({*_KIND_OF_TYPE, types.ENTITY})
CONCEPTS = "ontologyConceptArr"
CUI = re.compile(r"\bC\d{7}\b")
_status = lru_cache(maxsize=256)(Status)


def select_mentions(cas: Cas) -> list[FeatureStructure]:
    """The view's clinical mentions: not its dates, numerals, modifiers, markables or events without a concept."""
    return [fs for fs in select(cas, types.IDENTIFIED) if fs.type.name in MENTION_TYPES or items(fs.get(CONCEPTS))]


def read_mention(fs: FeatureStructure) -> Mention:
    """The mention that an `IdentifiedAnnotation` is."""
    return Mention(
        begin=fs.begin,
        end=fs.end,
        kind=_KIND_OF_TYPE.get(fs.type.name) or _KIND_OF_ID.get(fs.get("typeID"), Kind.OTHER),
        status=read_status(lambda name: getattr(fs, name, None)),
        concepts=merge_concepts(map(_concept, items(getattr(fs, CONCEPTS, None)))),
        key=fs.xmiID,
        tag=fs.type.short_name,
    )


def read_status(feature: Callable[[str], Any]) -> Status:
    """The status stated by features under cTAKES' names."""
    return _status(
        feature("polarity") == -1,
        feature("uncertainty") == 1,
        feature("conditional") is True,
        feature("generic") is True,
        feature("historyOf") == 1,
        str(feature("subject") or "patient"),
    )


def status_features(status: Status) -> dict[str, Any]:
    """A status under cTAKES' names."""
    return {
        "polarity": -1 if status.negated else 1,
        "uncertainty": int(status.uncertain),
        "conditional": status.conditional,
        "generic": status.generic,
        "subject": status.subject,
        "historyOf": int(status.historical),
    }


def _concept(fs: FeatureStructure) -> Concept:
    cui, tui, code = getattr(fs, "cui", None), getattr(fs, "tui", None), getattr(fs, "code", None) or ""
    if cui is None and CUI.fullmatch(code):  # YTEX's concepts have only a code
        cui = code
    scheme, name = getattr(fs, "codingScheme", None) or "", getattr(fs, "preferredText", None) or ""
    return Concept(cui or "", code if code != cui else "", scheme, name, (tui,) if tui else ())
