"""A note's text with its layout worked out. Each part is computed when it is first asked for."""

import re
from bisect import bisect_right
from functools import cached_property, lru_cache

from cas_annotators.note import Span
from cas_annotators.text.fields import Field, find_field
from cas_annotators.text.items import ListItem, find_items
from cas_annotators.text.lines import true_lines
from cas_annotators.text.marks import BULLET
from cas_annotators.text.sections import Section, find_sections
from cas_annotators.text.sentences import Cutter, Piece
from cas_annotators.text.tokens import PLACEHOLDER, Tokens, may_hide
from cas_annotators.text.vocabulary import WordLists, layout_words

_BREAK = re.compile("[\n\r\f\v\x1c-\x1e\x85\u2028\u2029]")


class Analysis:
    """The lines, sentences, sections, lists, fields and tokens of one text. All offsets are those of `text`."""

    def __init__(self, text: str, knowledge: WordLists) -> None:
        self.text = text
        self._words = layout_words(knowledge)
        self._paragraph_ends: dict[int, int] = {}

    @cached_property
    def placeholders(self) -> list[Span]:
        """What de-identification left: "[**Last Name 88**]", "___", "XXXX"."""
        return [match.span() for match in PLACEHOLDER.finditer(self.text)] if may_hide(self.text) else []

    @cached_property
    def _masked(self) -> str:
        """The text with a plain word over each bracketed placeholder, whose marks are not the note's."""
        if "**" not in self.text:
            return self.text
        return PLACEHOLDER.sub(lambda match: "X" * len(match[0]) if "*" in match[0] else match[0], self.text)

    @cached_property
    def lines(self) -> list[Span]:
        """The lines as their author ended them, wrapped ones joined. A blank line is an empty span."""
        return true_lines(self._masked.replace("\ufeff", " "), self._words)

    @cached_property
    def unwrapped(self) -> str:
        """The text, of the same length, with a space for each line break that only wraps a line."""
        return self._unwrap(self.text)

    def _unwrap(self, text: str) -> str:
        parts, done = list[str](), 0
        for begin, end in self.lines:
            parts += text[done:begin], _BREAK.sub(" ", text[begin:end])
            done = end
        return "".join(parts) + text[done:]

    @cached_property
    def _flat(self) -> str:
        return self.unwrapped if self._masked is self.text else self._unwrap(self._masked)

    @cached_property
    def _pieces(self) -> list[Piece]:
        return Cutter(self._flat, self._words).pieces(self.lines)

    @cached_property
    def sentences(self) -> list[Span]:
        """The sentences. Each list item and each field of a form is one; bullets and checkboxes are in none."""
        return [(piece.begin, piece.end) for piece in self._pieces]

    @cached_property
    def _sentence_starts(self) -> list[int]:
        return [piece.begin for piece in self._pieces]

    def sentence_at(self, offset: int) -> int:
        """The number of the last sentence that starts at or before `offset`, or -1."""
        return bisect_right(self._sentence_starts, offset) - 1

    @cached_property
    def sections(self) -> list[Section]:
        """The sections, in order. They cover the text."""
        return find_sections(self._flat, self.lines, self._pieces, self._words)

    @cached_property
    def _section_starts(self) -> list[int]:
        return [section.begin for section in self.sections]

    def section_at(self, offset: int) -> Section:
        """The section that holds `offset`."""
        return self.sections[max(0, bisect_right(self._section_starts, offset) - 1)]

    def paragraph_end(self, section: Section) -> int:
        """Where a section's first paragraph ends: with its heading's line if it starts there, or at a blank line."""
        if section.begin not in self._paragraph_ends:
            line = self._pieces[self.sentence_at(section.begin)].line + (not section.inline)
            while line < len(self.lines) - 1 and self.lines[line][0] == self.lines[line][1]:
                line += 1
            while line < len(self.lines) - 1 and self._goes_on(line + 1, section):
                line += 1
            self._paragraph_ends[section.begin] = min(section.end, self.lines[min(line, len(self.lines) - 1)][1])
        return self._paragraph_ends[section.begin]

    def _goes_on(self, line: int, section: Section) -> bool:
        begin, end = self.lines[line]
        return begin < min(end, section.end) and (not section.inline or bool(BULLET.match(self.text, begin, end)))

    @cached_property
    def headings(self) -> list[Span]:
        """The heading of each section that has one, with its colon."""
        return [(section.begin, section.body) for section in self.sections if section.heading]

    def in_heading(self, offset: int) -> bool:
        """Whether `offset` lies in a heading that `sections.txt` knows. An unknown one may name a problem."""
        section = self.section_at(offset)
        return offset < section.body and self._words.is_heading(section.heading)

    @cached_property
    def labels(self) -> list[Span]:
        """The words before a colon at the start of a sentence, whether they are a heading or not: "Abdomen"."""
        return [(piece.begin, piece.label) for piece in self._pieces if piece.label]

    @cached_property
    def items(self) -> list[ListItem]:
        """The items of all lists, in order."""
        return find_items(self._flat, self.lines, self._pieces, self._words)

    @cached_property
    def _item_starts(self) -> list[int]:
        return [item.begin for item in self.items]

    def item_at(self, offset: int) -> ListItem | None:
        """The list item that holds `offset`."""
        i = bisect_right(self._item_starts, offset) - 1
        return self.items[i] if i >= 0 and offset < self.items[i].end else None

    def field(self, sentence: int) -> Field | None:
        """The label and the answer of the sentence with this number, if it has them."""
        piece, *following = self._pieces[sentence : sentence + 2]
        return find_field(self._flat, piece, following[0] if following else None, self._words)

    @cached_property
    def tokens(self) -> Tokens:
        """The tokens of the whole text."""
        return Tokens(self.text)


@lru_cache(maxsize=2)
def analyse(text: str, knowledge: WordLists) -> Analysis:
    """The analysis of `text`. The latest is kept, so that every step that works on a note gets the same one."""
    return Analysis(text, knowledge)
