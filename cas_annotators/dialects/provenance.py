"""What both dialects store about a reading beside its stock features. Later releases must read these keys."""

import json
from collections.abc import Mapping
from typing import Any

from cas_annotators.errors import InputError
from cas_annotators.note import Concept, Kind, Mention, Reading, Span
from cas_annotators.xmi.offsets import Offsets

TEXT = "resolvedText"
RULE = "rule"
KIND = "kind"
_CONCEPT_FIELDS = ("cui", "code", "scheme", "name", "tuis", "broader")


def describe(reading: Reading, offsets: Offsets) -> dict[str, Any]:
    """The reading's text and origin. Offsets are stored as XMI counts them."""
    fields = {
        TEXT: reading.text,
        "fragments": [offsets.to_xmi(*fragment) for fragment in reading.fragments],
        "expression": offsets.to_xmi(*reading.expression),
        RULE: reading.rule,
        KIND: reading.kind.value,
    }
    if reading.found_as not in (None, reading.kind):
        fields["foundAs"] = str(reading.found_as)
    return fields


def restore(mention: Mention, fields: Mapping[str, Any], confidence: object, offsets: Offsets) -> Reading:
    """The reading that is stored as `mention` with these fields."""
    whole = mention.begin, mention.end
    try:
        return Reading(
            begin=mention.begin,
            end=mention.end,
            kind=mention.kind,
            status=mention.status,
            concepts=mention.concepts,
            key=mention.key,
            tag=mention.tag,
            text=str(fields[TEXT] or ""),
            fragments=tuple(span(piece, offsets) for piece in _decode(fields.get("fragments", ()))) or (whole,),
            expression=span(fields["expression"], offsets) if "expression" in fields else whole,
            confidence=round(float(str(confidence or 0)), 4),
            rule=str(fields.get(RULE, "")),
            found_as=kind(fields.get("foundAs") or fields.get(KIND), mention.kind),
        )
    except (TypeError, ValueError):
        raise _damaged() from None


def describe_concepts(concepts: tuple[Concept, ...]) -> list[dict[str, Any]]:
    """Concepts as JSON objects, without their empty fields."""
    return [{name: value for name in _CONCEPT_FIELDS if (value := getattr(concept, name))} for concept in concepts]


def restore_concepts(stored: Any) -> tuple[Concept, ...]:
    """The concepts that `describe_concepts` stored."""
    try:
        return tuple(
            Concept(
                cui=str(each.get("cui", "")),
                code=str(each.get("code", "")),
                scheme=str(each.get("scheme", "")),
                name=str(each.get("name", "")),
                tuis=tuple(map(str, each.get("tuis", ()))),
                broader=bool(each.get("broader")),
            )
            for each in stored
        )
    except (AttributeError, TypeError):
        raise _damaged() from None


def span(stored: object, offsets: Offsets) -> Span:
    """A stored `[begin, end]`, in characters."""
    try:
        begin, end = _decode(stored)
        return offsets.to_python(int(begin), int(end))
    except (TypeError, ValueError, OverflowError):
        raise _damaged() from None


def kind(stored: object, default: Kind) -> Kind:
    """A stored kind, or `default` for one that this release does not know."""
    try:
        return Kind(str(stored))
    except ValueError:
        return default


def _decode(value: object) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except RecursionError:
        raise _damaged() from None


def _damaged() -> InputError:
    return InputError("holds a reading or chain of ours whose stored fields are damaged")
