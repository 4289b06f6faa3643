"""Complete the conjuncts that are only part of a word: "hypo- or hyperglycemia", "interferon-alpha and -beta"."""

import re

from cas_annotators.ellipsis.vocabulary import Vocabulary
from cas_annotators.note import Span

HYPHENS = "\u2010\u2011\u2013-"  # the plain one last, to end a character class
_LAST_WORD = re.compile(rf"(?<![\w{HYPHENS}])([^\W\d_]+)([{HYPHENS}]?)\Z")
_LETTERS = re.compile(r"[^\W\d_]+")
_INNER_HYPHEN = re.compile(rf"([^\s{HYPHENS}]*)([{HYPHENS}])(?=(\w+))")
_BARE_NUMBER = re.compile(r"\d{1,3}[A-Za-z]?(?:-\d{1,2})?")
_NUMBERED_NAME = re.compile(r"(?<![\w-])([A-Z][A-Za-z]*-?|(?:[a-z]+-){2,}|[a-z]{2,}-)\d{1,3}[A-Za-z]?(?:-\d{1,2})?\Z")
_LETTERED_NAME = re.compile(r"[A-Za-z](?:\d+|-)[A-Za-z]\Z")  # "Stat5a", "HLA-A"
_SHORTEST_STEM = 3


def borrowed_ending(text: str, conjunct: Span, donor: Span, words: Vocabulary) -> Span | None:
    """The end of the later conjunct `donor` that `conjunct` lacks, if it lacks one."""
    hanging = text[conjunct[1] - 1] in HYPHENS
    last = _LAST_WORD.search(text, *conjunct)
    if last and (prefix := last[1].lower()) in words.contrasts:
        cut = _after_prefix(text, donor, words.contrasts[prefix])
        if cut is None and hanging and not _INNER_HYPHEN.search(text, *donor):
            cut = _after_prefix(text, donor, frozenset(words.contrasts))
        if cut is not None:
            return cut, donor[1]
    if not hanging or text[donor[1] - 1] in HYPHENS:
        return None
    hyphens = list(_INNER_HYPHEN.finditer(text, *donor))
    for hyphen in hyphens:
        if is_plain_word(hyphen[3], words) and hyphen[1].lower() not in ("non", "anti"):
            return hyphen.start(2), donor[1]
    return (hyphens[-1].start(2), donor[1]) if hyphens and not hyphens[-1][3][0].isdigit() else None


def borrowed_beginning(text: str, conjunct: Span, donor: Span, words: Vocabulary) -> Span | None:
    """The beginning of the earlier conjunct `donor` that `conjunct` lacks, if it lacks one."""
    own = text[slice(*conjunct)]
    numbered = _NUMBERED_NAME.search(text, *donor)
    if own[0] in HYPHENS:
        hyphens = [hyphen.start(2) for hyphen in _INNER_HYPHEN.finditer(text, *donor) if hyphen[1]]
        if hyphens:
            return donor[0], hyphens[-1]
        return (donor[0], numbered.end(1)) if numbered else None
    if numbered and _BARE_NUMBER.fullmatch(own):
        return donor[0], numbered.end(1)
    if len(own) == 1 and own.isalpha() and _LETTERED_NAME.search(text, *donor):
        return (donor[0], donor[1] - 1) if own.isupper() == text[donor[1] - 1].isupper() else None
    if own.lower() in words.numbered["greek"]:
        name = text[slice(*donor)].lower()
        lengths = [len(letter) for letter in words.numbered["greek"] if name.endswith(letter)]
        if lengths and name[: -max(lengths)][-1:].strip():
            return donor[0], donor[1] - max(lengths)
    return None


def is_plain_word(piece: str, words: Vocabulary) -> bool:
    """Whether a piece of a hyphenated compound is a word ("mediated"), and no part of a name ("alpha", "B")."""
    return len(piece) >= _SHORTEST_STEM and piece.isalpha() and piece.islower() and piece not in words.numbered["greek"]


def _after_prefix(text: str, donor: Span, prefixes: frozenset[str]) -> int | None:
    first = _LETTERS.match(text, *donor)
    if not first:
        return None
    word = first[0].lower()
    if word in prefixes:
        return first.end() if first.end() < donor[1] else None
    sizes = [size for size in range(2, min(len(word) - _SHORTEST_STEM, 10) + 1) if word[:size] in prefixes]
    return donor[0] + sizes[-1] if sizes else None
