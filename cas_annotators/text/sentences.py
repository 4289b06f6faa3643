"""Cut a true line into sentences, at stops, list numbers, checkboxes and the labels of a form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from cas_annotators.note import Span
from cas_annotators.text.marks import BOX, BULLET, GAP, LABEL, ONE_BOX, OPTION, RULE
from cas_annotators.text.vocabulary import LayoutWords

_MARK = re.compile(r"[.?!:)\u2022]")
_CLOSERS = re.compile(r"[.?!]*+[\"'\u2019\u201d)\]]*+")
_WORD_AFTER = re.compile(r"\s*+[\"(]?([^\W_]*+)")
_TAIL = re.compile(r"(?:[^\W_]\.)*[^\W_]*\Z")
_DOTTED = re.compile(r"[^\W\d_]|(?:[^\W\d_]\.)+[^\W\d_]{1,2}|q\.\w+")  # "h", "p.o", "q.6h"
_ADDRESS = re.compile(r"(?:com|org|net|edu|gov|pdf|txt|docx?|jpg|png|html?|nhs|co|uk)\b", re.IGNORECASE)
_NUMBER_BEFORE = re.compile(r"(?<![^\s.:;,])(\(?)(\d{1,2})\Z")
_LAST_DIVIDE = re.compile(rf".*(?:{GAP.pattern}|  |[,;] )", re.DOTALL)
_YES_OR_NO = re.compile(r"\s(?:yes|no)(?=\s++(?!(?:yes|no)\b)[a-z])", re.IGNORECASE)
_LAST_CAPITAL = re.compile(r" *\S+(?: [a-z]+)* (?=[A-Z][a-z]+(?: [A-Za-z]+){0,3}\Z)")  # "no wheezes Abdomen"
_ANSWERED = re.compile(
    r"[ \t?](?:(?<=\w  )|(?<=   )|(?<=\t)|(?<=\w\?) )([A-Za-z]{1,8})"
    r"(?=(?:  |\t| (?=[\w /]{1,30}\?))\s{0,40}([A-Za-z]+))"
)
_LONGEST_LABEL = 60


@dataclass(slots=True)
class Piece:
    """A sentence, with what the layout shows of it."""

    begin: int
    end: int
    line: int  # the number of its true line
    opens_line: bool
    marker: Span | None  # its bullet, number or checkbox
    label: int  # where the label that it starts with ends, or 0


class Cutter:
    """Cuts the lines of one text, in which wrapped lines are already joined."""

    def __init__(self, text: str, words: LayoutWords) -> None:
        self._text, self._words = text, words
        self._has_boxes = bool(ONE_BOX.search(text))
        self._number = 0  # of the last numbered item

    def pieces(self, lines: list[Span]) -> list[Piece]:
        """The sentences of all lines. A marker or a rule line is part of none."""
        text = self._text
        found: list[Piece] = []
        for number, (begin, end) in enumerate(lines):
            if begin == end or RULE.fullmatch(text, begin, end):
                continue
            opens = True
            for marker, start, stop in self._items(begin, end):
                for mark, first, last in self._sentences(marker, start, stop):
                    sentence = text[first:last]
                    first, last = last - len(sentence.lstrip()), first + len(sentence.rstrip())
                    if first < last:
                        label = LABEL.match(text, first, last) if ":" in sentence else None
                        found.append(Piece(first, last, number, opens, mark, label.end() if label else 0))
                        opens = False
        return found

    def _items(self, begin: int, end: int) -> Iterator[tuple[Span | None, int, int]]:
        """The line after its bullet or, if it has checkboxes, each box with the words that it belongs to."""
        text, marker = self._text, None
        if bullet := BULLET.match(text, begin, end):
            marker, begin = (begin, begin + len(bullet[0].rstrip())), bullet.end()
            self._number = int(bullet["number"] or bullet["bracketed"] or self._number)
        boxes = [box.span() for box in BOX.finditer(text, begin, end)] if self._has_boxes else []
        if boxes and boxes[0][0] > begin and (boxes[-1][1] == end or OPTION.search(text, *boxes[0])):
            # "Asthma [x]  Gout [ ]"
            if (label := LABEL.match(text, begin, end)) and text[label.end() + 1 : boxes[0][0]].strip():
                yield marker, begin, label.end() + 1
                begin = label.end() + 1
            for box in boxes:
                yield box, begin, box[0]
                begin = box[1]
            yield None, begin, end
            return
        for box in boxes:
            yield marker, begin, box[0]
            marker, begin = box, box[1]
        for answer in self._answers(begin, end):  # "Fever   No   Cough   Yes"
            yield marker, begin, answer
            marker, begin = None, answer
        yield marker, begin, end

    def _answers(self, begin: int, end: int) -> list[int]:
        """The end of each answer of a form that another question follows on the line."""
        line, answers = self._text[begin:end], self._words.answers
        if line[-3:].lower() in ("yes", " no") and " yes" in line.lower():  # "Gout No Asthma Yes"
            return [begin + match.end() for match in _YES_OR_NO.finditer(line)]
        if "  " not in line and "\t" not in line and "?" not in line:
            return []
        found = ((match.end(), match[1].lower(), match[2].lower()) for match in _ANSWERED.finditer(line))
        return [begin + stop for stop, answer, following in found if answer in answers and following not in answers]

    def _sentences(self, marker: Span | None, begin: int, end: int) -> Iterator[tuple[Span | None, int, int]]:
        text, colon = self._text, 0
        for match in _MARK.finditer(text, begin, end - 1):
            mark, at = match[0], match.start()
            if at < begin:
                continue
            if mark == ":":
                if text[at + 1].isdigit() and text[at - 1].isdigit():
                    continue
                if cut := self._label_start(begin, colon if colon > begin else 0, at, end):
                    yield marker, begin, cut
                    marker, begin = None, cut
                colon = at
            elif (item := self._marker_start(begin, at)) >= 0:
                yield marker, begin, item
                marker, begin = (item, at + 1), at + 1
            elif mark in ".?!" and (stop := self._stop(begin, at, end)):
                yield marker, begin, stop
                marker, begin = None, stop
        yield marker, begin, end

    def _marker_start(self, begin: int, at: int) -> int:
        """Where the bullet or list number that ends at `at`, inside a line, starts; or -1 if there is none."""
        text = self._text
        if not (text[at - 1].isdigit() and text[at] in ".)"):
            return at if text[at] == "\u2022" else -1
        number = _NUMBER_BEFORE.search(text, max(begin, at - 3), at)
        if not number or int(number[2]) not in (1, self._number + 1) or text[at + 1].isdigit():
            return -1
        before = text[max(begin, number.start() - _LONGEST_LABEL) : number.start()]
        set_off = before.rstrip()[-1:] in (":;," if number[2] != "1" else ":")
        if before[-1:] in (".", ":", ",") and before[-2:-1].isdigit():
            return -1
        if text[at] == ")":
            bracketed = not number[1] or text[max(0, begin - 2) : begin].rstrip().endswith(")")  # as the item before is
            if before.count("(") > before.count(")") or not (set_off or (number[2] != "1" and bracketed)):
                return -1
        elif not (set_off and before.rstrip()[-1:] != ",") and not (text[at + 1].isalpha() and number[2] != "1"):
            return -1
        self._number = int(number[2])
        return number.start()

    def _stop(self, begin: int, at: int, end: int) -> int:
        """Where the sentence ends, if the stop at `at` ends it, or else 0."""
        text, words = self._text, self._words
        stop = closers.end() if (closers := _CLOSERS.match(text, at, end)) else end
        if (
            stop == end or at == begin or text[at - 1] in ".?!" or text.startswith(".....", at)
        ):  # dots lead to an answer
            return 0
        spaced = text[stop].isspace()
        before = text[max(begin, at - 24) : at].split()
        word = before[-1].lower() if before and not text[at - 1].isspace() else ""
        if not word.isalpha() and (tail := _TAIL.search(word)):
            word = tail[0]
        if spaced and text[at] == "." and len(word) > 6 and word.isalpha():
            return stop
        following = self._word_after(stop, end)
        if text[at] == "!":
            return stop
        if text.startswith("...", at) and following.lower() in words.answers:  # "Stroke...no"
            return 0
        if text[at] != ".":  # "?PE" is a doubt, and "Fever? No" a question with its answer
            return stop if spaced and text[at - 1] not in " (," and following.lower() not in words.answers else 0
        if not spaced and not self._lacks_a_space(word, before, stop, following):
            return 0
        shortened = word in words.titles or word in words.abbreviations or word == "no" or _DOTTED.fullmatch(word)
        return stop if not shortened or self._ends_despite(word, before, stop, end) else 0

    def _ends_despite(self, word: str, before: list[str], stop: int, end: int) -> bool:
        """Whether a sentence ends at the stop of an abbreviation, an initial or a title. `before` ends with it."""
        text, words, following = self._text, self._words, self._word_after(stop, end)
        previous = before[-2].lower() if len(before) > 1 else ""
        opens, wide = following.lower() in words.openers, text.startswith("  ", stop)
        if word == "no":
            return wide or ":" in previous or not following.isdigit()
        if word in words.titles:
            disease = word in ("mr", "ms") and before[-1].isupper()
            return disease and (
                opens or previous in words.grades or previous.endswith(("+", ")")) or following[1:].islower()
            )
        if (following.islower() and not opens) or (len(following) == 1 and "." in word):
            return False
        initial = len(word) == 1 and before[-1][-2:-1] in ("", "(")
        if len(word) == 1 and before[-1][-3:-2].isalpha() and before[-1][-2] in "/&" and following.isupper():
            return before[-1].lower() not in ("s/p.", "h/o.", "r/o.", "c/o.", "w/o.", "y/o.")  # "NO N/V. STOOL SENT"
        if previous in ("and", "or") and len(before) > 2 and len(before[-3].rstrip(",")) == 1:  # "B and C."
            return True
        if initial and previous.rstrip(".") in words.titles:  # "Ms. A. has gout"
            return wide or (opens and following.lower() not in words.binding)
        if wide or (opens and word not in ("pt", "pts")) or LABEL.match(text, stop + 1, min(end, stop + 25)):
            return True
        return previous in words.lettered or previous[-1:].isdigit() if initial else following.istitle()

    def _word_after(self, offset: int, end: int) -> str:
        match = _WORD_AFTER.match(self._text, offset, end)
        return match[1] if match else ""

    def _lacks_a_space(self, word: str, before: list[str], stop: int, following: str) -> bool:
        """As in "fever.Cough" and "stones.2.Fatty liver", but not in "2.5", "p.o" or "example.org"."""
        if len(word) < 2:  # "(ever).Cough", "hepatitis B.Cirrhosis"
            ends = self._text[stop - 2] == ")" or (len(before) > 1 and before[-2].lower() in self._words.lettered)
            return ends and len(following) > 2 and following.isalpha()
        if "." in word or word == "www" or _ADDRESS.match(self._text, stop):
            return False
        if following.isdigit():
            return word.isalpha() and bool(BULLET.match(self._text, stop))
        return following[:2].isalpha() and (len(following) > 1 or self._text[stop + 1 : stop + 2] == " ")

    def _label_start(self, begin: int, colon: int, at: int, end: int) -> int:
        """Where a label starts that ends at `at` and does not open its sentence, or 0. `colon` is the one before."""
        text, words = self._text, self._words
        start = max(colon + 1 if colon else begin, at - _LONGEST_LABEL)
        between = text[start:at]
        found = between.lower().split()
        if colon and between.startswith("   ") and words.is_heading(between):  # the section before is empty
            return start
        if len(found) < 2:
            return 0
        if colon:
            answered = self._word_after(at + 1, end).lower() in words.answers
            in_section = words.is_heading(text[begin : min(colon, begin + _LONGEST_LABEL)])
            answer = found[0].rstrip(",;")
            whole = answered or not (
                answer in words.binding or answer in words.leaning
            )  # "no" may go with what follows
            divide = _LAST_DIVIDE.match(between.rstrip())
            if divide and divide[0].strip():
                label = between[divide.end() :]
                if label.count(" ") < 4 and LABEL.match(text, start + divide.end()) and not words.is_part(label):
                    return start + divide.end()
            elif (capital := _LAST_CAPITAL.match(between)) and text[begin].isupper() and not in_section:
                return start + capital.end()
            elif start == colon + 1 and answer in words.answers and (len(found) == 2 or (whole and len(found) < 6)):
                return at - len(between.lstrip()) + len(found[0])
        if start == begin and words.is_heading(between):
            return 0
        for size in range(min(4, len(found) - 1), 0, -1):
            if words.is_phrase(found[-size:]) and found[-size - 1] not in words.binding | words.leaning:
                cut = start + len(between.rsplit(None, size)[0])
                shouted = text[cut:at].isupper() and not between.isupper()
                return cut if shouted or (size > 1 and bool(colon or len(found) > size + 1)) else 0
        return 0
