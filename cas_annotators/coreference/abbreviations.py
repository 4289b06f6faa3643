"""Choose the sense that each abbreviation has in one note."""

from collections.abc import Iterator, Sequence

from cas_annotators.coreference.document import Document, Item
from cas_annotators.coreference.lists import Words
from cas_annotators.coreference.resources import Resources

_LONGEST = 7  # letters
_SHORTEST_UNDEFINED = 3
_SKIPPED = frozenset({"of", "and", "the", "with", "to", "in", "for", "'s", "/"})


def defined(document: Document, resources: Resources) -> dict[str, Words]:
    """The abbreviations that the note defines, as "deep brain stimulator (DBS)" or "DBS (deep brain stimulator)"."""
    words, senses = document.words, {}
    for position, word in enumerate(words[:-2]):
        if word != "(" or not position:
            continue
        if words[position + 2] == ")" and _is_short(document, position + 1):
            short = words[position + 1]
            before = words[max(0, position - 2 * len(short)) : position]
            options = [before[start:] for start in reversed(range(len(before)))]
        elif _is_short(document, position - 1) and ")" in (inside := words[position + 1 : position + 2 * _LONGEST]):
            short, options = words[position - 1], [inside[: inside.index(")")]]
        else:
            continue
        if long := next((option for option in options if _abbreviates(short, option)), None):
            senses.setdefault(resources.parser.stem(short), resources.parser.spell(tuple(long), {}))
    return senses


def inferred(document: Document, items: Sequence[Item], resources: Resources) -> dict[str, Words]:
    """For an abbreviation of several senses or of none, the one that another mention spells out."""
    parser = resources.parser
    initials: dict[str, set[Words]] = {}
    shorts = {}
    for item in items:
        bare = tuple(parser.stem(word) for word in item.words if word not in resources.cues.determiners)
        initials.setdefault("".join(word[0] for word in bare if word not in _SKIPPED), set()).add(bare)
        shorts.update(
            {parser.stem(document.words[w]): w for w in range(item.first, item.stop) if _is_short(document, w)}
        )
    said = {phrase[i:j] for phrases in initials.values() for phrase in phrases for i, j in _runs(len(phrase))}
    senses = {}
    for short in shorts:
        listed = parser.senses.get(short, ())
        if len(listed) > 1:
            found = said.intersection(listed)
        else:
            found = initials.get(short, set()) if not listed and len(short) >= _SHORTEST_UNDEFINED else set()
        if len(found) == 1:
            senses[short] = parser.spell(found.pop(), {})
    return senses


def _runs(length: int) -> Iterator[tuple[int, int]]:
    return ((i, j) for i in range(length) for j in range(i + 1, min(length, i + _LONGEST) + 1))


def _is_short(document: Document, position: int) -> bool:
    word = document.words[position]
    return 1 < len(word) <= _LONGEST and word[0].isalpha() and document.spelling(position).removesuffix("s").isupper()


def _abbreviates(short: str, long: Sequence[str]) -> bool:
    """Whether the letters stand in order in the words, and each word that counts gives its first."""
    letters = short.removesuffix("s") if len(short) > 2 else short
    words = [word for word in long if word not in _SKIPPED]
    if not words or long[0] in _SKIPPED or not all(word.isalnum() for word in words) or len(words) > len(short):
        return False
    return any(_spells(candidate, words) for candidate in {short, letters}) and len("".join(words)) > len(short)


def _spells(letters: str, words: Sequence[str]) -> bool:
    if not words or not letters:
        return not words and not letters
    if letters[0] != words[0][0]:
        return False
    for taken in range(1, len(letters) + 1):
        inside = iter(words[0][1:])
        if all(letter in inside for letter in letters[1:taken]) and _spells(letters[taken:], words[1:]):
            return True
    return False
