"""The true lines of a note: those that its author ended, as against those that a page's width did."""

import re
from collections import Counter
from itertools import accumulate

from cas_annotators.note import Span
from cas_annotators.text.marks import BOX, BULLET, GAP, LABEL, RULE
from cas_annotators.text.vocabulary import LayoutWords

_NARROWEST, _WIDEST = 38, 135  # of a page, in characters
_SHORTEST_LONE_LINE = 50  # that is taken for wrapped in a note with too few lines to show its width
_SLACK = 3
_ENOUGH = 3  # full lines, to show a width
_STOPS = ".?!"
_HAS_A_STOP = re.compile(r"[^\W\d_][\w)]\.(?:\s|$)|\d\.$")
_HAS_A_VERB = re.compile(r" (?:is|are|was|were) ", re.IGNORECASE)
_ANSWER = re.compile(r"(?:[:?=]|  |\t| -|\.\.)\s*(?:(?:patient|pt|he|she) )?\w+\Z", re.IGNORECASE)
_OPEN_LABEL = re.compile(r"\.\s+((?:[\w/&-]+ ){0,3}[\w/&-]+)\Z")


def true_lines(text: str, words: LayoutWords) -> list[Span]:
    """The lines of `text`, with wrapped ones joined and without the white space at their ends. Blank ones are empty."""
    raw = text.splitlines(keepends=True)
    page = _Page(raw, words)
    if len(raw) > 2 * _ENOUGH and not any(page.bare[1::2]):  # some exports end every line twice
        paired = ["".join(raw[i : i + 2]) for i in range(0, len(raw), 2)]
        if (single := _Page(paired, words)).wrapped:
            raw, page = paired, single
    lines: list[Span] = []
    first = 0  # the printed line at which this true one began
    for i, (start, bare) in enumerate(zip(accumulate(map(len, raw), initial=0), page.bare, strict=False)):
        end = start + page.lengths[i]
        if i and bare and page.runs_on(first, i - 1):
            lines[-1] = lines[-1][0], end
        else:
            first = i
            lines.append((end - len(bare), end))
    return lines


class _Page:
    """The printed lines of a note, and the shape that they show together."""

    def __init__(self, raw: list[str], words: LayoutWords) -> None:
        self._words = words
        self.bare = [line.strip() for line in raw]
        self.lengths = [len(line.rstrip()) for line in raw]
        self._next_words = [line.split(None, 1)[0] if line else "" for line in [*self.bare, ""][1:]]
        self._width, self.wrapped = self._find_width()
        ends = [line[-1] for i, line in enumerate(self.bare) if line and line[-1] != ":" and not self._is_full(i)]
        self._terse = sum(end not in _STOPS for end in ends) * 2 > max(len(ends), 2)

    def _find_width(self) -> tuple[int, bool]:
        """The width that best explains the lines that stop in mid-sentence, and whether enough of them show it."""
        votes = Counter[int]()
        for line, length, word in zip(self.bare, self.lengths, self._next_words, strict=True):
            if word and line and _NARROWEST - 15 <= length <= _WIDEST and line[-1] not in ".:":
                votes.update(range(max(length, _NARROWEST), length + min(len(word), 15) + 2))
        longest = sorted(self.lengths, reverse=True)
        best, width, over = 0, 0, 0
        for candidate in sorted(votes, reverse=True):
            while over < len(longest) and longest[over] > candidate + _SLACK:
                over += 1
            if (score := votes[candidate] - over) >= best:
                best, width = score, candidate
        if best >= _ENOUGH:
            return width, True
        return max([_SHORTEST_LONE_LINE, *(length for length in longest if length <= _WIDEST)]), False

    def _is_full(self, i: int) -> bool:
        """Whether the next line's first word had no room on line `i`."""
        length, word = self.lengths[i], self._next_words[i]
        return bool(word) and self._width - _SLACK <= length + 1 + len(word) and length <= self._width + _NARROWEST

    def runs_on(self, first: int, i: int) -> bool:
        """Whether line `i`, of the true line that began at `first`, goes on in the next."""
        line, following = self.bare[i], self.bare[i + 1]
        if not line:
            return False
        full = self._is_full(i)
        if line[-1] in ".?!:;" and not full:
            return False
        if RULE.fullmatch(line) or RULE.fullmatch(following) or BOX.match(following):
            return False
        last = line.rsplit(None, 1)[-1].lower()
        bound = last[-1] == "," or (
            last in self._words.binding and not _ANSWER.search(line[-24:]) and last != line.lower()
        )
        leans = full and last in self._words.leaning and not _ANSWER.search(line[-24:])
        if BULLET.match(following) and not (full and self._only_looks_listed(first, i, bound or leans)):
            return False
        if label := LABEL.match(following):
            return self._label_goes_on(i, label[0], full=full, bound=bound or leans, prose=i > first)
        if bound or leans:
            return not (len(following) < _NARROWEST and " " in following and self._is_title(following))
        if _has_columns(following) or _has_columns(line):
            return False
        if line[-1] in ".?!:;":
            return (self.wrapped or line[-1] != ":") and not self._words.is_heading(following[:80])
        return self._continues(first, i, full)

    def _is_title(self, line: str) -> bool:
        return self._words.is_phrase(line.lower().split())

    def _only_looks_listed(self, first: int, i: int, bound: bool) -> bool:
        """Whether the next line starts with the end of "stage 2." or with a dash, and not with a bullet."""
        line, following = self.bare[i], self.bare[i + 1]
        if line[-1] in ".?!:;," or not self.wrapped or following[0] not in "0123456789#-ABCDEFGHabcdefgh":
            return False
        if bound and not line.lower().endswith(("and", "or")):
            return True
        own = BULLET.match(self.bare[first])
        if following[0].isdigit():
            number = BULLET.match(following)
            expected = int(own["number"]) + 1 if own and own["number"] else 1
            return bool(number and number["number"] and int(number["number"]) != expected and (own or not self._terse))
        return not own and not self._terse

    def _label_goes_on(self, i: int, label: str, *, full: bool, bound: bool, prose: bool) -> bool:
        """Whether the words before a colon on the next line end what this line began."""
        line = self.bare[i]
        if line[-1] in ".?!:;":
            return False
        opened = _OPEN_LABEL.search(line[-50:]) if full else None
        if opened and (not self._terse or self._words.is_heading(f"{opened[1]} {label}")):
            return True
        if self._words.is_heading(label) and not (bound and line[-1] != ","):
            return False
        if bound:
            return full or line[-1] != ","
        return full and self.wrapped and not self._terse and (prose or label.count(" ") > 3 or label.islower())

    def _continues(self, first: int, i: int, full: bool) -> bool:
        """Whether a line that ends with neither a stop nor a binding word goes on."""
        line, following, word = self.bare[i], self.bare[i + 1], self._next_words[i]
        capitalised = word[0].isupper() and word[1:2].islower()
        opens = word.lower() in self._words.openers
        if capitalised and (opens or self._terse or not full):
            return False
        if len(following) < _NARROWEST and following[-1] != "." and self._is_title(following):
            return False
        closes = bool(_HAS_A_STOP.search(following)) or following[-1] in ",;" or self._is_full(i + 1)
        if not full:  # a name or a date may have been cut out, or the letters were not of one width
            prose = i > first or bool(_HAS_A_STOP.search(line)) or (len(line) >= _NARROWEST and not line.islower())
            return prose and closes and not opens and (word.islower() or (self.wrapped and not self._terse))
        if word[0].islower() and not self.bare[first].islower():
            return True
        if self._terse or not self.wrapped:
            closes = closes or (not capitalised and not opens and bool(_HAS_A_VERB.search(line)))
            return (
                closes
                and not (opens and self._terse)
                and (self.wrapped or not capitalised or len(line) > _SHORTEST_LONE_LINE + 10)
            )
        return True


def _has_columns(line: str) -> bool:
    if "   " not in line and "\t" not in line and "|" not in line:
        return False
    return any(line[gap.start() - 1] not in ".:?" for gap in GAP.finditer(line))
