"""What counts as a conjunction."""

import re

CONJUNCTIONS = frozenset({"and", "or", "nor", "and/or", "versus", "vs", "as well as", "but not", "&"})
_INITIALS = "".join(sorted({word[0] for word in CONJUNCTIONS}))  # testing these first makes a search thrice as fast

# For use inside a larger pattern, with `re.IGNORECASE`.
CONJUNCTION_WORD = r"\b(?:{})\b".format(
    "|".join(word.replace(" ", r"\s+") for word in sorted(CONJUNCTIONS - {"&"}, key=lambda word: (-len(word), word)))
)

# What shows a coordination alone: a word, "&", or a mark between words ("neck/back", "pelvis + hip", not "s/p").
CONJUNCTION = re.compile(
    rf"(?=[{_INITIALS}+/])(?:{CONJUNCTION_WORD}|&|(?<=\w )[+/](?=\s[^\W\d_])"
    r"|(?:(?<=[^\W\d_]\w)|(?<=[^\W\d_]\d\d))/(?=[^\W\d_]\w))",
    re.IGNORECASE,
)

# What may stand between the members of a known coordination: also a comma, a semicolon, any slash, and any plus.
SEPARATOR = re.compile(rf"{CONJUNCTION_WORD}|\bplus\b|[,;/&+]", re.IGNORECASE)
