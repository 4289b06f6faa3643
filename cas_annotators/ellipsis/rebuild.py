"""Follow every path through a parsed expression, and spell each out."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product

from cas_annotators.ellipsis.borrow import HYPHENS, borrowed_beginning, borrowed_ending
from cas_annotators.ellipsis.inword import between
from cas_annotators.ellipsis.parse import Expansion, Parse
from cas_annotators.ellipsis.vocabulary import Vocabulary, vocabulary
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Span

MOST_READINGS = 256

_WORD_BEFORE_ANOTHER = re.compile(r"(?<![^\s(,])([A-Za-z]+)\s+(?=[^\s,/&])")
_NEXT_WORD = re.compile(r"\w+")
_BRACKETS = str.maketrans("", "", "()")
_Piece = tuple[int, int, str]
_Path = tuple[_Piece, ...]
_Coordination = tuple[Span, ...]


def rebuild(text: str, parse: Parse, knowledge: Knowledge) -> tuple[Expansion, ...]:
    """The distinct readings of `parse`, in text order and in the text's spelling: the first `MOST_READINGS` of them.

    Determiners are dropped. A conjunct may end inside a word ("IL-18" of "IL-18-mediated"). One that is only part of
    a word ("hypo-", "-beta") is completed from its neighbours, and a range ("1" and "4" of "T1-4") is filled in.
    """
    ordered = sorted(parse.coordinations, key=lambda conjuncts: (conjuncts[0][0], -conjuncts[-1][1]))
    readings: dict[str, Expansion] = {}
    for path in _Paths(text, parse, vocabulary(knowledge)).through(parse.begin, parse.end, ordered):
        if spelled := _spell(path):
            readings.setdefault(spelled.lower(), Expansion(spelled, _fragments(text, path)))
    return tuple(readings.values())


class _Paths:
    def __init__(self, text: str, parse: Parse, words: Vocabulary) -> None:
        self._text, self._parse, self._words = text, parse, words
        self._dropped = list(determiners(text, parse, words))

    def through(self, begin: int, end: int, coordinations: Sequence[_Coordination]) -> list[_Path]:
        """The paths from `begin` to `end`, over those of the ordered `coordinations` that lie between."""
        stages: list[list[_Path]] = []
        for place, conjuncts in enumerate(coordinations):
            if begin <= conjuncts[0][0] and conjuncts[-1][1] <= end:
                stages.append([self._pieces(begin, conjuncts[0][0])])
                stages.append(list(islice(self._branches(conjuncts, coordinations[place + 1 :]), MOST_READINGS)))
                begin = conjuncts[-1][1]
        if not stages:
            return [self._pieces(begin, end)]
        stages.append([self._pieces(begin, end)])
        return [tuple(chain(*parts)) for parts in islice(product(*stages), MOST_READINGS)]

    def _branches(self, conjuncts: _Coordination, inner: Sequence[_Coordination]) -> Iterator[_Path]:
        text = self._text
        first, last = conjuncts[0][0], conjuncts[-1][1]
        joined_left = first > self._parse.begin and (text[first - 1].isalnum() or text[first - 1] in HYPHENS)
        joined_right = last < self._parse.end and (text[last].isalnum() or text[last] in HYPHENS)
        endings = [None] * len(conjuncts) if joined_right else self._endings(conjuncts)
        donor = conjuncts[0]
        for place, ((begin, end), ending) in enumerate(zip(conjuncts, endings, strict=True)):
            beginning = None
            if place and not joined_left:
                beginning = borrowed_beginning(text, (begin, end), donor, self._words)
                donor = donor if beginning else (begin, end)
            if place and text[conjuncts[place - 1][1] : begin] in tuple(HYPHENS):
                start = conjuncts[place - 1][0]
                yield from (((start, end, n),) for n in between(text[start : begin - 1], text[begin:end]))
            if joined_left and text[first - 1] in HYPHENS and text[begin] in HYPHENS:
                begin += 1
            if text[end - 1] in HYPHENS and (ending or (joined_right and text[last - 1] not in HYPHENS)):
                end -= 1
            elif joined_right and text[last - 1] in HYPHENS and text[end - 1] not in HYPHENS:
                ending = last - 1, last  # "early" before "late-" and "phase"
            before = self._pieces(*beginning) if beginning else ()
            after = self._pieces(*ending) if ending else ()
            yield from (before + path + after for path in self.through(begin, end, inner))

    def _endings(self, conjuncts: _Coordination) -> list[Span | None]:
        endings: list[Span | None] = [None]
        donor = conjuncts[-1]
        for conjunct in conjuncts[-2::-1]:
            endings.append(borrowed_ending(self._text, conjunct, donor, self._words))
            donor = donor if endings[-1] else conjunct
        return endings[::-1]

    def _pieces(self, begin: int, end: int) -> _Path:
        """The text from `begin` to `end`, less its determiners."""
        pieces = []
        for start, stop in self._dropped[bisect_left(self._dropped, (begin,)) : bisect_left(self._dropped, (end,))]:
            pieces.append((begin, start))
            begin = stop
        pieces.append((begin, end))
        return tuple((start, stop, self._text[start:stop]) for start, stop in pieces if start < stop)


def determiners(text: str, parse: Parse, words: Vocabulary) -> Iterator[Span]:
    """The determiners with the space after each; not the "A" of "vitamin A", nor "HER 2" or "His bundle"."""
    conjuncts = [conjunct for coordination in parse.coordinations for conjunct in coordination]
    starts = {parse.begin, *(begin for begin, _ in conjuncts)}
    openings = {coordination[0][0] for coordination in parse.coordinations}
    ends = {end for _, end in conjuncts}
    shouted = text[parse.begin : parse.end].isupper()
    opens_phrase = -1
    for match in _WORD_BEFORE_ANOTHER.finditer(text, parse.begin, parse.end):
        word, begin = match[1].lower(), match.start()
        kind = words.function_class.get(word)
        first = begin == parse.begin
        if kind == "determiner" and match.end(1) not in ends:
            following = next_word[0].lower() if (next_word := _NEXT_WORD.match(text, match.end())) else ""
            is_cased = match[1].islower() or (first and match[1].istitle()) or (shouted and (first or word != "a"))
            is_placed = {
                "a": begin in starts or begin == opens_phrase,
                "no": first,
                **dict.fromkeys(("both", "either"), begin in openings or match.end() in openings),  # not "both hands"
            }.get(word, True)
            if is_cased and is_placed and (word, following) not in (("her", "2"), ("his", "bundle")):
                yield match.span()
        if kind:
            opens_phrase = match.end()


def _spell(path: _Path) -> str:
    spelled = "".join([piece[2] for piece in path])
    if spelled.count("(") != spelled.count(")"):  # "breast (and ovarian) cancer"
        spelled = spelled.translate(_BRACKETS)
    return " ".join(spelled.split())


def _fragments(text: str, path: _Path) -> tuple[Span, ...]:
    spans: list[Span] = []
    for begin, end, spelled in path:
        if spelled[0].isspace():
            begin += len(spelled) - len(spelled.lstrip())
        if begin < end:
            if spans and spans[-1][1] <= begin and (spans[-1][1] == begin or text[spans[-1][1] : begin].isspace()):
                begin = spans.pop()[0]
            spans.append((begin, end - len(spelled) + len(spelled.rstrip())))
    return tuple(spans)
