"""Choose the sense that each abbreviation has in one note."""

from collections import defaultdict
from collections.abc import Sequence

from cas_annotators.coreference.mentions.items import Item
from cas_annotators.coreference.mentions.lists import Words
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.resources import Resources
from cas_annotators.text.words import singular

_LONGEST = 7  # letters
_SHORTEST_UNDEFINED, _LONGEST_UNDEFINED = 3, 5
_SKIPPED = frozenset({"of", "and", "the", "with", "to", "in", "for", "'s", "/"})


def defined(document: NoteWords, resources: Resources) -> dict[str, Words]:
    """The abbreviations that the note defines, as "deep brain stimulator (DBS)" or "DBS (deep brain stimulator)"."""
    words = document.words
    senses: dict[str, Words] = {}
    for position in [position for position in document.positions({"("}) if 0 < position < len(words) - 2]:
        if words[position + 2] == ")" and _is_short(document, position + 1):
            short = words[position + 1]
            before = words[max(0, position - 2 * len(short)) : position]
            options = [before[start:] for start in reversed(range(len(before)))]
        elif _is_short(document, position - 1) and ")" in (inside := words[position + 1 : position + 2 * _LONGEST]):
            short, options = words[position - 1], [inside[: inside.index(")")]]
        else:
            continue
        if long := next((option for option in options if _abbreviates(short, option)), None):
            senses.setdefault(resources.parser.stem(short), tuple(long))
    return senses


def inferred(document: NoteWords, items: Sequence[Item], resources: Resources) -> dict[str, Words]:
    """For an abbreviation of several senses, or an unlisted one, the sense that another mention spells out."""
    parser = resources.parser
    shorts = {word for item in items for word in item.words if len(parser.senses.get(word, ())) > 1}
    shorts |= {word for item in items if _is_unlisted(word := item.words[-1], resources)}
    shorts -= resources.cues.boundaries
    if not shorts:
        return {}
    plain = resources.cues.determiners
    phrases = {
        tuple([singular(word) for word in words if word not in plain]) for words in {item.words for item in items}
    }
    initials: dict[str, set[Words]] = defaultdict(set)
    for phrase in phrases:
        initials["".join([word[0] for word in phrase if word not in _SKIPPED])].add(phrase)
    said = " , ".join(f" {' '.join(phrase)} " for phrase in phrases)
    senses = {}
    for short in shorts:
        if short in parser.senses:  # no more of these than the list has, so the searches stay linear
            found = {sense for sense in parser.senses[short] if f" {' '.join(sense)} " in said}
        else:
            found = initials[short]
        if len(found) == 1:
            senses[short] = found.pop()
    return senses


def is_alias(document: NoteWords, earlier: Item, later: Item) -> bool:
    """Whether one stands in brackets after the other, and its letters are found in order in the other's words.

    That is Schwartz and Hearst's test, which takes "CA19-9" and "SUVmax" too.
    """
    between = document.words[earlier.stop : later.first + 1]
    if not 1 <= len(between) <= 2 or between[0] not in ("(", "["):
        return False
    short, long = sorted(([w for w in item.words if w[0].isalnum()] for item in (earlier, later)), key=_letters)
    letters = "".join(filter(str.isalpha, "".join(short))).removesuffix("s")
    if not 1 < len(letters) <= 2 * _LONGEST or 2 * len(letters) > _letters(long):
        return False
    starts = [place for place, word in enumerate(long) if word[0] == letters[0]]
    rest = iter("".join(long[starts[0] :]) if starts else "")
    return all(letter in rest for letter in letters) or set(letters) <= {word[0] for word in long}


def _letters(words: Sequence[str]) -> int:
    return sum(map(len, words))


def _is_unlisted(word: str, resources: Resources) -> bool:
    return _SHORTEST_UNDEFINED <= len(word) <= _LONGEST_UNDEFINED and word not in resources.parser.senses


def _is_short(document: NoteWords, position: int) -> bool:
    """Capitals are not asked for: the letters must spell the long form, which plain words seldom do."""
    word = document.words[position]
    return 1 < len(word) <= _LONGEST and word[0].isalpha()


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
