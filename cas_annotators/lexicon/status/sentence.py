"""A sentence as status sees it: its words, and the listed phrases among them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Set
from dataclasses import dataclass

from cas_annotators.lexicon.status.claims import Claim
from cas_annotators.lexicon.status.cuelist import SPELLINGS, Branch, CueList
from cas_annotators.lexicon.status.roles import Role
from cas_annotators.note import Kind, Span
from cas_annotators.text import Analysis

Roles = frozenset[Role]

_CLOSING_MARKS = frozenset(".,;()[]!?-/=|")
_ANY_NUMBER = "anynumber"  # in a listed phrase
_MARKER = re.compile(r"[#*]|\d\d?-[A-Z]|[A-Z]\.[A-Z][A-Za-z]")  # of a list's item


@dataclass(slots=True)
class Cue:
    """A listed phrase in a sentence."""

    begin: int
    end: int
    first: int  # its words are sentence.words[first:stop]
    stop: int
    roles: Roles
    gap: int  # the words since the cue before, determiners not counted
    closing: bool  # nothing follows that could be its object

    def claim(self, value: bool | str) -> Claim:
        """That this cue gives an attribute the value."""
        return Claim(value, self.begin, self.end, Role.WEAK in self.roles)

    def has(self, *roles: Role) -> bool:
        """Whether the cue has any of the roles."""
        return not self.roles.isdisjoint(roles)


class Sentence:
    """The words of a sentence, fillers left out, and the longest listed phrase at each.

    With n cues it has n + 1 stretches, each of one status: stretch i ends with cue i.
    """

    def __init__(self, note: Analysis, span: Span, listed: CueList, guess: Callable[[str], Kind]) -> None:
        self.text, self.listed, self.guess = note.text, listed, guess
        tokens, skipped = note.tokens, listed.skipped
        first, stop = tokens.covering(*span)
        words, begins, ends = tokens.words[first:stop], tokens.begins[first:stop], tokens.ends[first:stop]
        if not skipped.isdisjoint(words) or "." in words[:-1]:
            shortened = {i for i in range(1, len(words) - 1) if words[i] == "." and len(words[i - 1]) > 2}  # "neg. for"
            for i in [i for i in shortened if _MARKER.match(note.text, ends[i])]:
                words[i] = ";"  # "no mass.2-Gallstones"
                shortened.remove(i)
            kept = [i for i, word in enumerate(words) if word not in skipped and i not in shortened]
            words, begins, ends = [words[i] for i in kept], [begins[i] for i in kept], [ends[i] for i in kept]
        self.words = words if SPELLINGS.keys().isdisjoint(words) else [SPELLINGS.get(word, word) for word in words]
        self.begins, self.ends = begins, ends
        self.cues = self._find_cues()
        self.roles: Roles = frozenset()
        self.gather_roles()
        self._counts: dict[Role, int] = {}
        self._with: dict[Roles, list[Cue]] = {}
        self._cue_ends = [cue.end for cue in self.cues]

    def count(self, role: Role) -> int:
        """How many words of a class the sentence has."""
        if role not in self._counts:
            self._counts[role] = sum(map(self.listed.words[role].__contains__, self.words))
        return self._counts[role]

    def cues_with(self, roles: Roles) -> list[Cue]:
        """The cues that have one of `roles`. Ask only once their senses are settled."""
        if roles not in self._with:
            self._with[roles] = [cue for cue in self.cues if not roles.isdisjoint(cue.roles)]
        return self._with[roles]

    def gather_roles(self) -> None:
        """Bring `roles`, those of all cues together, up to date."""
        self.roles = frozenset().union(*[cue.roles for cue in self.cues])

    def word(self, i: int) -> str:
        """Word number `i`, or "." beyond the sentence."""
        return self.words[i] if 0 <= i < len(self.words) else "."

    def is_a(self, i: int, role: Role) -> bool:
        """Whether word number `i` is of a class of words."""
        return self.word(i) in self.listed.words[role]

    def names_a_disorder(self, i: int) -> bool:
        """Whether word number `i` is the head of a disease's name."""
        return self.guess(self.word(i)) is Kind.DISORDER

    def names_a_problem(self, i: int) -> bool:
        """Whether word number `i` is the head of the name of a disease or a finding."""
        return self.guess(self.word(i)) in (Kind.DISORDER, Kind.FINDING)

    def is_joined(self, i: int) -> bool:
        """Whether word number `i` follows the one before with no space."""
        return 0 < i < len(self.words) and self.ends[i - 1] == self.begins[i]

    def covering(self, begin: int, end: int) -> Span:
        """The range of the words that overlap the characters."""
        return bisect_right(self.ends, begin), bisect_left(self.begins, end)

    def stretch(self, offset: int) -> int:
        """The number of the stretch that holds `offset`."""
        return bisect_right(self._cue_ends, offset)

    def roles_of(self, claim: Claim) -> Roles:
        """The roles of the cue that made a claim; none if it is no cue of this sentence."""
        i = self.stretch(claim.end - 1)
        return self.cues[i].roles if i < len(self.cues) and self.cues[i].end == claim.end else frozenset()

    def touches(self, i: int, roles: Set[Role]) -> bool:
        """Whether the cue before cue `i` has one of `roles`, with no word between them."""
        return 0 < i < len(self.cues) and not self.cues[i].gap and not roles.isdisjoint(self.cues[i - 1].roles)

    def _find_cues(self) -> list[Cue]:
        words, tree, cues = [*self.words, "", ""], self.listed.tree, []
        determiners, closers = self.listed.words[Role.DETERMINER], self.listed.words[Role.CLOSING]
        gap = resume = 0
        for first, word in enumerate(self.words):
            if first < resume:
                continue
            if word in tree:
                stop, roles = _longest(tree, words, first)
                if roles:
                    if word in determiners and _longest(tree, words, first + 1)[0] > stop:
                        continue  # "a possibility" gives way to "possibility of"
                    following = words[stop] or "."
                    closing = following in _CLOSING_MARKS or following in closers
                    closing = closing or (following == "prior" and words[stop + 1] == "to")
                    cues.append(Cue(self.begins[first], self.ends[stop - 1], first, stop, roles, gap, closing))
                    gap, resume = 0, stop
                    continue
            if word not in determiners and (gap or word != "of"):  # "two of her sisters"
                gap += 1
        return cues


def _longest(branch: Branch, words: list[str], at: int) -> tuple[int, Roles | None]:
    """The end and the roles of the longest listed phrase at a word. `words` ends in an empty one."""
    stop, roles = 0, None
    while (word := words[at]) in branch or (word[:1].isdigit() and (word := _ANY_NUMBER) in branch):
        branch = branch[word]
        at += 1
        if branch.roles:
            stop, roles = at, branch.roles
    return stop, roles
