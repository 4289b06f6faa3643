"""The word lists of the ellipsis work, arranged for look-up."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from cas_annotators.lexicon.knowledge import Knowledge


@dataclass(frozen=True)
class Vocabulary:
    """See the lists themselves, in `knowledge/`, for what each holds."""

    function_class: Mapping[str, str]  # "the" -> "determiner"
    contrasts: Mapping[str, frozenset[str]]  # "hypo" -> {"hyper", "normo", ...}
    numbered: Mapping[str, frozenset[str]]  # "family" -> {"brca", ...}
    units: frozenset[str]


@cache
def vocabulary(knowledge: Knowledge) -> Vocabulary:
    """The lists of `knowledge`, read once."""
    contrasts: defaultdict[str, frozenset[str]] = defaultdict(frozenset)
    for row in knowledge.rows("prefixes"):
        for prefix in row:
            contrasts[prefix] |= frozenset(row) - {prefix}
    numbered: defaultdict[str, frozenset[str]] = defaultdict(frozenset)
    for role, *words in knowledge.rows("numbered_names"):
        numbered[role] |= frozenset(words)
    classes = {word: row[0] for row in knowledge.rows("function_words") for word in row[1:]}
    return Vocabulary(classes, dict(contrasts), dict(numbered), knowledge.words("units"))
