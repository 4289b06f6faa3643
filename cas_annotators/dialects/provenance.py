"""What both dialects store about a reading beside its stock features. Later releases must read these keys."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from cas_annotators.errors import InputError
from cas_annotators.note import Concept, Kind, Member, Mention, Reading, Span
from cas_annotators.xmi.offsets import Offsets

TEXT = "resolvedText"
RULE = "rule"
KIND = "kind"
METHOD = "method"
CONFIDENCE = "confidence"
_OTHER_CODES = "otherCodes"
_CONCEPT_FIELDS = ("cui", "code", "scheme", "name", "tuis", "broader")
# Only this method has these rules, by which its chains are known where they are stored without the method's name.
_METHOD_OF_RULE = dict.fromkeys(("proper-mention", "lexical-match", "doctor-pronoun", "role"), "jindal-roth")
_KINDS = {kind.value: kind for kind in Kind}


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
    described = ({n: getattr(each, n) for n in _CONCEPT_FIELDS} | {_OTHER_CODES: each.other_codes} for each in concepts)
    return [{name: value for name, value in fields.items() if value} for fields in described]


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
                other_codes=tuple((str(scheme), str(code)) for scheme, code in each.get(_OTHER_CODES, ())),
            )
            for each in stored
        )
    except (AttributeError, TypeError, ValueError):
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
    return _KINDS.get(str(stored), default)


def describe_confidence(confidence: float) -> float:
    """A link's confidence as it is stored. Java writes 0 for a number that was never set, so 0 stands for none."""
    return max(round(float(confidence), 4), 0.0001)


def restore_confidence(stored: Any) -> float | None:
    """The confidence of a link, if one was stored."""
    try:
        return round(float(stored or 0), 4) or None
    except (TypeError, ValueError, OverflowError):
        raise _damaged() from None


def method(stored: Iterable[object], members: Iterable[Member]) -> str:
    """The method of a chain of ours, whose members have these `stored` values of the key `METHOD`."""
    implied = (_METHOD_OF_RULE.get(member.rule) for member in members if member.confidence is None)
    return str(next(filter(None, stored), None) or next(filter(None, implied), "default"))


def _decode(value: object) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except RecursionError:
        raise _damaged() from None


def _damaged() -> InputError:
    return InputError("holds a reading or chain of ours whose stored fields are damaged")
