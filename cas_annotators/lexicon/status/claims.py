"""What the text says of a mention, attribute by attribute, and the words that say it."""

from typing import NamedTuple

NEGATED, UNCERTAIN, CONDITIONAL, HISTORICAL, SUBJECT = "negated", "uncertain", "conditional", "historical", "subject"
# These are no fields of `Status`: what they come to depends on what the mention names.
NEGATIVE_RESULT, ALLERGY, PERHAPS_FAMILY = "negative_result", "allergy", "perhaps_family"
QUIET, PREVENTED = "quiet", "prevented"
PATIENT, FAMILY, OTHER, DONOR = "patient", "family_member", "other", "donor_other"


class Claim(NamedTuple):
    """A value for a field of `Status`, and where its cue stands."""

    value: bool | str
    begin: int
    end: int
    weak: bool = False  # it holds only where the upstream tool states no status
    relative: str = ""


Claims = dict[str, Claim]  # by the name of the field; one that is missing is left to the upstream tool


def holds(claims: Claims, attribute: str) -> bool:
    """Whether the attribute is claimed, and claimed to be true."""
    return attribute in claims and claims[attribute].value is True
