"""Cut a phrase into words, and into chunks of words between its conjunctions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

from cas_annotators.ellipsis.borrow import HYPHENS, borrowed_beginning, borrowed_ending, is_plain_word
from cas_annotators.ellipsis.fixed import FixedTerms
from cas_annotators.ellipsis.inword import find_in_word, slash_coordinates
from cas_annotators.ellipsis.parse import Parse
from cas_annotators.ellipsis.rebuild import determiners
from cas_annotators.ellipsis.vocabulary import Vocabulary, vocabulary
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Span
from cas_annotators.text.conjunctions import CONJUNCTION_WORD

_WORD_MARK = rf"and\s*/\s*or|and\s+not|(?:and|but)\s+also|vs\.|{CONJUNCTION_WORD}|but|plus"
_MARK = rf"(?:(?<![\w-])-?(?:{_WORD_MARK})(?!\w|-\w)|(?<=\s)(?:&|\+/-|\+)(?=\s)|(?<=\w\w)&(?=\w\w))"
_COMMA = r"(?:(?<!\d)[,;]|[,;](?!\w))"  # not in "1,25" or "47,XXY"
_CONJUNCTION = re.compile(rf"(?:{_COMMA}|\(?{_MARK})(?:\s*(?:{_COMMA}|{_MARK}))*|/", re.IGNORECASE)
_OPENS_WITH_MARK = re.compile(rf"\(\s*{_MARK}", re.IGNORECASE)
_BRACKETED = re.compile(r"\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]")
_DATE = re.compile(
    r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d\d?(?:st|nd|rd|th)? ?, ?\d{4}", re.IGNORECASE
)
_HIDDEN = "\0"
_WORD = re.compile(rf"[^\s{_HIDDEN}]\S*(?:\s+{_HIDDEN}+[{HYPHENS}]?(?=\s|\Z|[{HYPHENS}]))*|\S+")
_SYMBOL = re.compile(r"\d|[A-Z]-|-[A-Z]")
_CUT = re.compile(rf"(?<=\S)[{HYPHENS}](?=(\w+))")


class Mark(IntEnum):
    """What joins two chunks."""

    COMMA = 1
    SLASH = 2
    SPACED_SLASH = 3
    AND = 4
    OR = 5
    OTHER = 6  # "as well as", "versus", "but not"


class Word(NamedTuple):
    """A word with any bracketed remark after it, or the part of a compound that could be shared."""

    begin: int
    end: int
    text: str  # without the remark, and completed if it is only part of a word
    hangs: bool = False  # "IL-1-"
    glued: bool = False  # follows a hyphen: "mediated" of "IL-18-mediated"
    borrows: bool = False  # "hypo", "-beta"
    determined: bool = False  # follows a determiner
    remarked: bool = False
    stands_in: int = 0  # the `Mark` of a settled coordination that it stands in for
    inseparable: bool = False  # no conjunct can begin here, nor end just before


@dataclass(frozen=True, slots=True)
class Chunks:
    """Runs of words, and the marks between them."""

    words: tuple[tuple[Word, ...], ...]
    marks: tuple[Mark, ...]


def cut(phrase: str, knowledge: Knowledge, fixed: FixedTerms) -> tuple[Chunks, list[tuple[Span, ...]]]:
    """The chunks of `phrase`, and the coordinations inside its words.

    Conjunctions in fixed terms do not count, and those in brackets only if there is none outside.
    """
    words = vocabulary(knowledge)
    in_word = find_in_word(phrase, (0, len(phrase)), knowledge)
    masked = _BRACKETED.sub(lambda m: m[0] if _OPENS_WITH_MARK.match(m[0]) else _HIDDEN * len(m[0]), phrase)
    whole = [date.span() for date in _DATE.finditer(phrase)]
    found = list(_conjunctions(phrase, masked, knowledge, fixed, whole))
    if not found and masked != phrase:
        inside = list(_conjunctions(phrase, phrase, knowledge, fixed, whole))
        if any(mark >= Mark.AND for mark, _ in inside):
            found, masked = inside, phrase
    edges = [0, *(edge for _, span in found for edge in span), len(phrase)]
    spans = [_trimmed(phrase, begin, end) for begin, end in zip(edges[::2], edges[1::2], strict=True)]
    dropped = {begin for begin, _ in determiners(phrase, Parse(0, len(phrase), (tuple(spans),)), words)}
    chunks = [list(_words(phrase, masked, span, dropped, whole, words)) for span in spans]
    _complete(phrase, chunks, words)
    return Chunks(tuple(map(tuple, chunks)), tuple(mark for mark, _ in found)), in_word


def _trimmed(phrase: str, begin: int, end: int) -> Span:
    piece = phrase[begin:end]
    return end - len(piece.lstrip()), begin + len(piece.rstrip())


def _conjunctions(
    phrase: str, masked: str, knowledge: Knowledge, fixed: FixedTerms, whole: list[Span]
) -> Iterator[tuple[Mark, Span]]:
    """The conjunctions that have a word on each side. Adds the fixed terms that it meets to `whole`."""
    matches = [
        m for m in _CONJUNCTION.finditer(masked) if m[0] != "/" or slash_coordinates(phrase, m.start(), knowledge)
    ]
    if any(_mark(phrase, match) >= Mark.AND for match in matches):
        matches = [match for match in matches if not _is_in_a_name(phrase, match)]
    whole += filter(None, dict.fromkeys(fixed.around(phrase, match.span()) for match in matches))
    last = max((place for place, character in enumerate(phrase) if character.isalnum()), default=0)
    previous = 0
    for match in matches:
        begin, end = match.span()
        is_fixed = any(start < begin and end < stop for start, stop in whole)
        if end <= last and not is_fixed and any(map(str.isalnum, phrase[previous:begin])):
            yield _mark(phrase, match), (begin, end)
            previous = end


def _is_in_a_name(phrase: str, match: re.Match[str]) -> bool:
    """Beside a spelled-out conjunction, the slash of "p50/p65" or "NF-AT/AP-1" names a complex."""
    if _mark(phrase, match) != Mark.SLASH:
        return False
    begin = max(phrase.rfind(" ", 0, match.start()), 0)
    left, right = phrase[begin : match.start()].strip(), phrase[match.end() :].partition(" ")[0]
    return left == right or bool(_SYMBOL.search(f"{left}/{right}"))


def _mark(phrase: str, match: re.Match[str]) -> Mark:
    spelled = match[0].lower().strip(",;( -")
    if spelled == "/":
        return Mark.SPACED_SLASH if phrase[match.start() - 1] == " " else Mark.SLASH
    if spelled.endswith("or"):
        return Mark.OR
    return {"": Mark.COMMA, "and": Mark.AND, "&": Mark.AND}.get(spelled, Mark.OTHER)


def _words(
    phrase: str, masked: str, span: Span, dropped: set[int], whole: list[Span], words: Vocabulary
) -> Iterator[Word]:
    determined = False
    for match in _WORD.finditer(masked, *span):
        begin, end = match.span()
        if begin in dropped and end < span[1]:
            determined = True
            continue
        cuts = [cut.start() for cut in _CUT.finditer(masked, begin, end) if is_plain_word(cut[1], words)]
        for start, stop in zip([begin, *(cut + 1 for cut in cuts)], [*cuts, end], strict=True):
            glued = start > 0 and phrase[start - 1] in HYPHENS
            text = normalize("NFC", masked[start:stop]).replace(_HIDDEN, "").strip(f" .(){HYPHENS}")
            inseparable = any(first < start < last for first, last in whole)
            hangs, remarked = phrase[stop - 1] in HYPHENS, _HIDDEN in masked[start:stop]
            yield Word(start, stop, text or "-", hangs, glued, False, determined, remarked, 0, inseparable)
            determined = False


def _complete(phrase: str, chunks: list[list[Word]], words: Vocabulary) -> None:
    """Spell out the words that `rebuild` will complete, so that they are compared as whole words."""
    donor = None
    for before, after in zip(chunks[-2::-1], chunks[:0:-1], strict=True):
        word = before[-1]
        donor = donor if donor and len(after) == 1 else (after[0].begin, after[0].end)
        ending = borrowed_ending(phrase, (word.begin, word.end), donor, words)
        if ending and phrase[ending[0]].isalpha():
            before[-1] = word._replace(text=word.text + phrase[slice(*ending)], hangs=False, borrows=True)
        else:
            donor = None
    for before, after in pairwise(chunks):
        word = after[0]
        donor = donor if donor and before[-1].borrows else (before[-1].begin, before[-1].end)
        if beginning := borrowed_beginning(phrase, (word.begin, word.end), donor, words):
            after[0] = word._replace(text=phrase[slice(*beginning)] + phrase[word.begin : word.end], borrows=True)
