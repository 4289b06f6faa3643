"""The sections of a note, from headings that are known by their words or by their form."""

import re
from dataclasses import dataclass
from itertools import zip_longest

from cas_annotators.note import Span
from cas_annotators.text.sentences import Piece
from cas_annotators.text.vocabulary import LayoutWords

_TITLE = re.compile(
    r"[^\W\d_](?:[^\W\d_]|[/&(),'-]| (?! )){1,60}?(?=[*\]]*(?: =++\Z| [-\u2013\u2014]+ |[-\u2013\u2014]+ |   |\t|\Z))"
)
_MADE_OF_LABELS = frozenset({"examination", "review", "results"})
_ONE_PARAGRAPH = frozenset({"family", "past", "allergies", "differential", "precautions", "mother", "social"})
_LONGEST_UNKNOWN = 5  # words
_NEAR = 40  # characters after a label that are looked at


@dataclass(slots=True)
class Section:
    """A stretch of a note, from its heading to the next. The sections of a note cover it without gaps."""

    begin: int
    end: int
    heading: str = ""  # as written, without its colon; empty where the text is under none
    kinds: tuple[str, ...] = ()  # of `sections.txt`; several for "FAMILY AND SOCIAL HISTORY", none if unlisted
    body: int = 0  # where the heading and its colon end
    inline: bool = False  # the body starts on the heading's line

    @property
    def kind(self) -> str:
        """The one kind that fits best, or "". It is "family" only if the whole section is about relatives."""
        kinds = self.kinds
        return kinds[kinds[0] == "family" and len(kinds) > 1] if kinds else ""


def find_sections(text: str, lines: list[Span], pieces: list[Piece], words: LayoutWords) -> list[Section]:
    """The sections of a text whose sentences are `pieces`."""
    return _Finder(text, lines, words).find(pieces)


class _Finder:
    def __init__(self, text: str, lines: list[Span], words: LayoutWords) -> None:
        self._text, self._lines, self._words = text, lines, words
        self._sections = [Section(0, len(text))]
        self._numbered = False  # the open section's heading is
        self._first: Piece | None = None  # sentence of the open section's body

    def find(self, pieces: list[Piece]) -> list[Section]:
        text, line = self._text, -1
        for piece, following in zip_longest(pieces, pieces[1:]):
            skipped, line = self._lines[line + 1 : piece.line], piece.line
            if end := self._heading_end(piece, following, apart=bool(skipped)):
                heading = " ".join(text[piece.begin : end].strip("*").split())
                body = end + text.startswith(":", end)
                inline = bool(text[body : min(body + _NEAR, self._lines[line][1])].strip("*=] "))
                self._open(Section(piece.begin, len(text), heading, self._words.kinds(heading), body, inline))
                self._numbered = piece.marker is not None and text[piece.marker[0]].isdigit()
                self._first = piece if inline else None
                continue
            if skipped and self._ends_at(skipped):
                self._open(Section(skipped[0][0], len(text), body=skipped[0][0]))
            self._first = self._first or piece
        return [section for section in self._sections if section.begin < section.end] or self._sections[:1]

    def _open(self, section: Section) -> None:
        self._sections[-1].end = section.begin
        self._sections.append(section)

    def _ends_at(self, skipped: list[Span]) -> bool:
        """Whether the open section ends at these blank lines and rule lines."""
        section = self._sections[-1]
        ruled = any(begin < end for begin, end in skipped)
        return bool(section.heading and self._first) and (ruled or (section.inline and section.kind in _ONE_PARAGRAPH))

    def _heading_end(self, piece: Piece, following: Piece | None, *, apart: bool) -> int:
        """Where the heading that starts this sentence ends, or 0. `apart` is whether a blank line lies before it."""
        text, words, section = self._text, self._words, self._sections[-1]
        ends_line = not following or following.opens_line
        end = piece.label
        if not end:
            title = _TITLE.match(text, piece.begin, piece.end) if piece.opens_line else None
            if not title or (title.end() == piece.end and not ends_line):
                return 0
            end = title.end()
        label, rest = text[piece.begin : end], text[end : min(end + _NEAR, piece.end)].strip("*:=] ")
        alone = piece.opens_line and ends_line and not rest
        marker = text[slice(*piece.marker)] if piece.marker else ""
        listed = (
            bool(marker)
            and marker != "**"
            and not (alone and (not marker.strip("#*=[") or (self._numbered and marker[0].isdigit())))
        )
        if words.is_heading(label):
            kind = words.kinds(label)[0]
            if listed and section.heading:
                return end if piece.label and kind in ("family", "past", "social") else 0
            if piece.label or alone:
                return end
            if text[end : end + 2].isspace():  # not the head of a table's column: "Diagnosis    Date"
                return end if " " in label and (self._first or not section.heading) else 0
            return end if kind != "story" else 0
        if listed or (section.heading and not self._first) or not self._may_head(label):
            return 0
        if not piece.label:  # like the heading before, it has no colon, and stands over a paragraph
            alike = not section.heading or text[section.body - 1] != ":" or bool(words.kinds(label))
            alike = alike or (" " in label and (label.istitle() or label.isupper()))
            return end if alone and apart and alike and following and following.line == piece.line + 1 else 0
        return end if self._label_heads(label, rest, alone=alone, apart=apart) else 0

    def _may_head(self, label: str) -> bool:
        found = label.lower().split()
        return (
            len(found) <= _LONGEST_UNKNOWN and found[-1] not in self._words.binding and not self._words.is_part(label)
        )

    def _label_heads(self, label: str, rest: str, *, alone: bool, apart: bool) -> bool:
        """Whether an unlisted label, with the start of what follows its colon, ends the open section."""
        section, first, kinds = self._sections[-1], self._first, self._words.kinds(label)
        if not _MADE_OF_LABELS.isdisjoint(section.kinds) or section.heading.lower() == "findings":
            return bool(kinds) and _MADE_OF_LABELS.isdisjoint(kinds)
        if alone:
            return True
        if kinds[:1] == ("family",):  # "Family history of gout: no"
            return False
        in_a_form = first and first.label and (not section.inline or ":" in self._text[section.body : first.end])
        if rest.lower().partition(" ")[0].rstrip(".") in self._words.answers and len(rest) < _NEAR // 2:
            return bool(section.kinds) and section.inline and not in_a_form  # "PMH: gout", then "Consults: none"
        return apart or bool(kinds) or (bool(section.heading) and not in_a_form)
