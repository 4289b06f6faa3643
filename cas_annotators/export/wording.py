"""What the report says of a mention, in words that a clinician knows."""

from typing import Any

from cas_annotators.coreference.passes.table import WORDINGS
from cas_annotators.export.rows import Row
from cas_annotators.facts.entries import Origin
from cas_annotators.note import Kind

_COLOURS = {
    **dict.fromkeys((Kind.DISORDER, Kind.FINDING), "problem"),
    **dict.fromkeys((Kind.LAB, Kind.TEST, Kind.PROCEDURE, Kind.TREATMENT), "procedure"),
    **dict.fromkeys((Kind.PERSON, Kind.PRONOUN), "person"),
    Kind.DRUG: "drug",
}
_FLAGS = {
    "negated": "negated",
    "uncertain": "uncertain",
    "conditional": "conditional",
    "generic": "general remark",
    "historical": "history",
}
_SUBJECTS = {"family_member": "family member", "other": "someone else"}
_ORIGINS: dict[str, str] = {
    Origin.UPSTREAM: "Marked by cTAKES or CLAMP",
    Origin.COREFERENCE: "Found while linking mentions",
}


def colour(row: Row) -> str:
    """The CSS class of its type."""
    return _COLOURS.get(Kind(row["type"]), "site")


def statuses(row: Row) -> list[str]:
    """How it differs from something that the patient has now."""
    said = [words for flag, words in _FLAGS.items() if row.get(flag)]
    return said if row["subject"] == "patient" else [*said, _subject(row["subject"])]


def card(row: Row) -> dict[str, Any]:
    """What the page's script shows when the mention is chosen."""
    is_clinical = colour(row) != "person"
    status = ", ".join(statuses(row) or ["affirmed"]).capitalize() if is_clinical else ""
    concepts = zip(row["concept_names"], row["concepts"], strict=True)
    facts = {
        "Type": row["type"].capitalize(),
        "Status": status,
        "Upstream": ", ".join(map(_upstream_said, row["upstream_status"])).capitalize(),
        "Broader concept" if row["broader"] else "Concept": "\n".join(f"{n} ({c})" if n else c for n, c in concepts),
        "Source": _ORIGINS.get(row["origin"]) or _rebuilt(row),
        "Refers to": _referent(row),
    }
    return {
        "id": row["id"],
        "text": row["resolved_text"],
        "fragments": row["fragments"],
        "facts": [[name, value] for name, value in facts.items() if value],
        "chain": row["chain"],
        "rule": row["chain_rule"],
        "why": WORDINGS.get(row["chain_rule"] or ""),
    }


def _subject(subject: str) -> str:
    return _SUBJECTS.get(subject, subject.replace("_", " "))


def _upstream_said(difference: str) -> str:
    name, _, value = difference.partition("=")
    if name == "subject":
        return f"subject: {_subject(value)}"
    return _FLAGS[name] if value == "true" else f"not marked as {_FLAGS[name]}"


def _rebuilt(row: Row) -> str:
    return f"Rebuilt from “{' '.join((row['expression'] or '').split())}”, confidence {row['confidence'] or 0:.2f}"


def _referent(row: Row) -> str:
    if not row["chain_text"] or row["chain_mention"] == row["id"]:
        return ""
    return f"{row['chain_text']} ({row['chain_concepts'][0]})" if row["chain_concepts"] else row["chain_text"]
