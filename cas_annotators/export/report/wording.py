"""What the report says of a mention, in words that a clinician knows."""

from typing import Any

from cas_annotators.export.rows import Row
from cas_annotators.note import Kind

# For each way in which a mention is not simply the patient's, now: its CSS class, its sign, and its name.
LOOKS = {
    "negated": ("no", "negated"),
    "uncertain": ("?", "uncertain"),
    "conditional": ("if", "conditional"),
    "generic": ("any", "general remark"),
    "historical": ("past", "history"),
    "family": ("kin", "family member"),
    "someone": ("other", "someone else"),
    "overruled": ("≠", "upstream overruled"),
}
PEOPLE = (Kind.PERSON, Kind.PRONOUN)

_FLAGS = ("negated", "uncertain", "conditional", "generic", "historical")
_ON_A_CARD = (
    *("id", "fragments", "resolved_text", "type", "origin", "expression_span", "confidence", "concepts"),
    *("concept_names", "broader", "chain", "chain_rule", "chain_confidence", "chain_mention", "cues", "cue_spans"),
    *("relative", "section"),
)


def looks(row: Row) -> list[str]:
    """Which of LOOKS it has."""
    if row["type"] == Kind.PERSON:
        return []
    found = [flag for flag in _FLAGS if row.get(flag)]
    if row["subject"] != "patient":
        found.append(_subject_look(row["subject"]))
    if row["upstream_status"] and upstream_said(row):
        found.append("overruled")
    return found


def upstream_said(row: Row) -> str:
    """Upstream's status, where we overruled it. It seldom marks what is past, so adding that overrules nothing."""
    return ", ".join([_difference(each) for each in row["upstream_status"] if each != "historical=false"])


def card(row: Row) -> dict[str, Any]:
    """What a note's page needs of a row. Empty values are left out, to keep the page small."""
    values: Any = row
    shown = {name: value for name in _ON_A_CARD if (value := values[name])}
    if found := looks(row):
        shown["looks"] = found
    if "overruled" in found:
        shown["upstream"] = upstream_said(row)
    if row["chain_concepts"]:
        shown["chain_concept"] = row["chain_cui"] or row["chain_concepts"][0]
    return shown


def _subject_look(subject: str) -> str:
    return "family" if subject == "family_member" else "someone"


def _difference(difference: str) -> str:
    name, _, value = difference.partition("=")
    if name == "subject":
        return "the patient's" if value == "patient" else LOOKS[_subject_look(value)][1]
    return LOOKS[name][1] if value == "true" else f"not {LOOKS[name][1]}"
