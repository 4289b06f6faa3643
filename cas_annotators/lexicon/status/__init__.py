"""Read from the text how a mention is asserted: a clear cue wins, and the upstream tool fills in the rest."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from cas_annotators.lexicon.kinds import KindGuesser
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.status.cues import Cue, CueFinder
from cas_annotators.lexicon.status.scopes import NEGATIVE_RESULT, Settled, clauses, settle
from cas_annotators.lexicon.status.subjects import FAMILY, PEOPLE, agrees, settle_subjects
from cas_annotators.note import Kind, Span, Status
from cas_annotators.text.sentences import sentences

_NOT_STATED = Status()
_HEADING = re.compile(
    r"(?:^|(?<=\r))[ \t#*]*([A-Za-z][A-Za-z /&,-]{1,60})\**(?::|(?=\r|$)) | (?<=[.,]\s)\s?([A-Z][A-Za-z /&]{1,40}):",
    re.MULTILINE | re.VERBOSE,
)
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_LONGEST_SECTION = 3000  # in characters
_REST_OF_LINE = re.compile(r"[ \t*]*[\r\n]\s*")
_SECTIONS: dict[str, Settled] = {
    "family": {"subject": FAMILY, "historical": True},
    "historical": {"historical": True},
    "negated": {"negated": True},
    "uncertain": {"uncertain": True},
    "conditional": {"conditional": True},
    "other": {},
}
_CONTRASTS = frozenset({"negated", "uncertain", "stop", "certain", "affirmed"})
_BEFORE_A_CONJUNCT = _CONTRASTS | {"separator", "or", "in", "beside"}
_LEADING: dict[str, Settled] = {
    "uncertain": {"uncertain": True, "negated": False},
    "historical": {"historical": True},
    "family": _SECTIONS["family"],
}
_DETERMINERS = re.compile(r"(?:\s+(?:of|an?|the|his|her|any|some))*\s*", re.IGNORECASE)
_AT_MOST_TWO_WORDS = re.compile(r"\s*(?:\w+\s+){0,2}")
_LONGEST_EXPRESSION = 60  # in cues


@dataclass(slots=True)
class _Sentence:
    cues: list[Cue]
    ends: list[int]
    stretches: list[Settled]
    person: Cue | None

    def stretch(self, offset: int) -> int:
        return bisect_right(self.ends, offset)


class StatusReader:
    """Reads negation, doubt, condition, history and subject. Each sentence of a note is analysed once."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge

    def read(
        self, text: str, fragments: Sequence[Span], upstream: Status = _NOT_STATED, expression: Span | None = None
    ) -> Status:
        """The status of the mention made of `fragments` of the note `text`.

        `expression` is the whole coordination that a reading comes from. Its readings share a status, unless a cue
        inside it sets one apart ("left but not right arm weakness").
        """
        settled = _note(text, self._knowledge).settled(fragments, expression)
        if settled.pop(NEGATIVE_RESULT, False):
            phrase = " ".join(text[begin:end] for begin, end in fragments)
            if KindGuesser(self._knowledge).guess(phrase) in (Kind.DISORDER, Kind.FINDING):
                settled |= {"negated": True, "uncertain": False}
        return replace(upstream, **settled) if settled else upstream


@cache
def _lists(knowledge: Knowledge) -> tuple[CueFinder, dict[str, Settled]]:
    rows = knowledge.rows("status_sections")
    return CueFinder(knowledge), {heading: _SECTIONS.get(row[0], {}) for row in rows for heading in row[1:]}


class _Note:
    """The sections of a note, and those of its sentences that have been asked about."""

    def __init__(self, text: str, knowledge: Knowledge) -> None:
        self._text = text
        self._finder, self._headings = _lists(knowledge)
        self._spans = sentences(text)
        self._starts = [begin for begin, _ in self._spans]
        self._analysed: dict[int, _Sentence] = {}
        self._section_starts: list[int] = [0]
        self._sections: list[Settled] = [{}]
        self._find_sections()

    def settled(self, fragments: Sequence[Span], expression: Span | None) -> Settled:
        number = bisect_right(self._starts, fragments[0][0]) - 1
        if number < 0:
            return {}
        sentence = self._analysed.get(number) or self._analyse(number)
        anchor = fragments[0][0]
        if expression or len(fragments) > 1:
            anchor = self._anchor(sentence, fragments, min(anchor, expression[0]) if expression else anchor)
        i = sentence.stretch(anchor)
        settled = self._section(anchor) | sentence.stretches[i]
        for cue in sentence.cues[max(0, i - 2) : i]:
            if "vouches" in cue.roles and _AT_MOST_TWO_WORDS.fullmatch(self._text, cue.end, anchor):
                settled.setdefault("negated", False)
        return self._with_leading_cue(sentence, fragments, settled)

    def _anchor(self, sentence: _Sentence, fragments: Sequence[Span], start: int) -> int:
        """Where to read the status: at the start of the expression, or at a conjunct that a cue sets apart."""
        anchor = start
        for begin, _ in fragments:
            last = sentence.stretch(begin)
            between = sentence.cues[max(sentence.stretch(start), last - _LONGEST_EXPRESSION) : last]
            foreign = [cue for cue in between if not any(b <= cue.begin < e for b, e in fragments)]
            if any(not _CONTRASTS.isdisjoint(cue.roles) for cue in foreign) and (
                begin == fragments[0][0] or self._opens_conjunct(between[-1], begin)
            ):
                anchor = begin
        return anchor

    def _opens_conjunct(self, cue: Cue, begin: int) -> bool:
        return not _BEFORE_A_CONJUNCT.isdisjoint(cue.roles) and bool(_DETERMINERS.fullmatch(self._text, cue.end, begin))

    def _with_leading_cue(self, sentence: _Sentence, fragments: Sequence[Span], settled: Settled) -> Settled:
        """A mention may hold its own cue: "possible pneumonia"."""
        begin = fragments[0][0]
        i = sentence.stretch(begin)
        if i == len(sentence.cues) or (cue := sentence.cues[i]).begin != begin or cue.end >= fragments[-1][1]:
            return settled
        if self._text[begin : cue.end].lower() == "no":
            return settled | {"negated": True}
        for role, implied in _LEADING.items():
            if role in cue.roles and not (role == "uncertain" and settled.get("negated")):
                settled |= implied
        return settled

    def _analyse(self, number: int, *, look_back: bool = True) -> _Sentence:
        span = self._spans[number]
        cues = self._finder.find(self._text, span)
        parts = clauses(cues)
        stretches = settle(cues, parts)
        person = settle_subjects(
            cues,
            parts,
            stretches,
            family_section="subject" in self._section(span[1] - 1),
            antecedent=self._antecedent(number, cues[0]) if cues and number and look_back else None,
        )
        sentence = _Sentence(cues, [cue.end for cue in cues], stretches, person)
        if look_back:
            self._analysed[number] = sentence
        return sentence

    def _antecedent(self, number: int, first: Cue) -> Cue | None:
        """The relative that an opening pronoun must stand for: "His mother is 80. She has gout."."""
        if first.gap or {"he", "she"}.isdisjoint(first.roles):
            return None
        possessive = "his " if "she" in first.roles else "her "
        begin = self._starts[number - 1]
        if self._text[begin : begin + len(possessive)].lower() != possessive:
            return None
        person = self._analyse(number - 1, look_back=False).person
        return person if person and agrees(first, person) else None

    def _section(self, offset: int) -> Settled:
        return self._sections[bisect_right(self._section_starts, offset) - 1]

    def _find_sections(self) -> None:
        limit = len(self._text)
        for match in _HEADING.finditer(self._text):
            heading = match[1] or match[2]
            listed = self._headings.get(" ".join(heading.lower().split()))
            if limit <= match.start():
                self._open_section(limit, {})
                limit = len(self._text)
            if listed is None and not (self._sections[-1] and self._ends_section(match)):
                continue
            self._open_section(match.start(), {})
            limit = len(self._text)
            if listed:
                self._open_section(match.end(), listed)
                limit = self._limit(match.end(), listed)
        self._open_section(limit, {})

    def _ends_section(self, heading: re.Match[str]) -> bool:
        """Whether an unlisted heading is one of the note's own, and not a label such as "Mother:"."""
        if not (heading[1] or heading[2]).isupper():
            return False
        cues = self._finder.find(self._text, heading.span())
        stands_out = (
            heading[0].endswith(":") or self._text.count("\n", max(0, heading.start() - 4), heading.start()) > 1
        )
        return stands_out and all(PEOPLE.isdisjoint(cue.roles) for cue in cues)

    def _limit(self, start: int, section: Settled) -> int:
        """A history under a heading of its own line runs to the next heading; anything else ends with its paragraph."""
        own_line = _REST_OF_LINE.match(self._text, start)
        if "historical" in section and own_line:
            return len(self._text)
        if "historical" not in section and not own_line:
            return self._spans[bisect_right(self._starts, start) - 1][1]
        end = _BLANK_LINE.search(self._text, start + len(own_line[0]) if own_line else start, start + _LONGEST_SECTION)
        return end.start() if end else min(len(self._text), start + _LONGEST_SECTION)

    def _open_section(self, offset: int, settled: Settled) -> None:
        self._section_starts.append(offset)
        self._sections.append(settled)


_note = lru_cache(maxsize=2)(_Note)
