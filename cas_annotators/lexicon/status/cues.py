"""Find the words of a sentence that bear on status, and settle which way each one looks."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from cas_annotators.lexicon.status.claims import Claim
from cas_annotators.lexicon.status.cuelist import SPELLINGS, CueList
from cas_annotators.lexicon.status.roles import LOOKS_BACK, Role
from cas_annotators.note import Span
from cas_annotators.text import Analysis

Roles = frozenset[Role]

_BOTH_WAYS = (
    frozenset({Role.NEGATED, Role.NEGATED_AFTER}),
    frozenset({Role.UNCERTAIN, Role.UNCERTAIN_AFTER}),
)
_STARTS_AN_ITEM = frozenset({Role.SEPARATOR, Role.COLON, Role.STOP, Role.OPEN, Role.WITH, Role.HAS})
_NEEDS_CONTEXT = LOOKS_BACK | {Role.EXCLUDES, Role.EXCLUDED, Role.NEGATED_NEXT, Role.NEGATED_LAST}
_MINUS = frozenset({Role.NEGATED, Role.SHORT, Role.SIGN})
_PLUS = frozenset({Role.AFFIRMED, Role.SHORT, Role.SIGN})
_ENDS_A_HEDGE = frozenset({Role.SEPARATOR, Role.STOP, Role.COLON, Role.SUBJECT, Role.ASIDE})
_FARTHEST_HEDGE = 9  # words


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


class Sentence:
    """The words of a sentence, fillers left out, and the longest listed phrase at each."""

    def __init__(self, note: Analysis, span: Span, listed: CueList) -> None:
        self.text, self.listed = note.text, listed
        tokens, skipped = note.tokens, listed.skipped
        first, stop = tokens.covering(*span)
        words, self.begins, self.ends = tokens.words[first:stop], tokens.begins[first:stop], tokens.ends[first:stop]
        if not skipped.isdisjoint(words):
            kept = [i for i, word in enumerate(words) if word not in skipped]
            words, self.begins, self.ends = ([values[i] for i in kept] for values in (words, self.begins, self.ends))  # type: ignore[assignment]
        self.words = words if SPELLINGS.keys().isdisjoint(words) else [SPELLINGS.get(word, word) for word in words]
        self.cues: list[Cue] = []
        self._find_cues()
        self.roles: Roles = frozenset().union(*(cue.roles for cue in self.cues))
        if Role.SIGN in self.roles:
            self._turn_signs()
        self._cue_ends = [cue.end for cue in self.cues]

    def word(self, i: int) -> str:
        """Word number `i`, or "." beyond the sentence."""
        return self.words[i] if 0 <= i < len(self.words) else "."

    def covering(self, begin: int, end: int) -> Span:
        """The range of the words that overlap the characters."""
        return bisect_right(self.ends, begin), bisect_left(self.begins, end)

    def stretch(self, offset: int) -> int:
        """The number of the stretch that holds `offset`. With n cues there are n + 1; stretch i ends with cue i."""
        return bisect_right(self._cue_ends, offset)

    def touches(self, i: int, roles: Roles | set[Role]) -> bool:
        """Whether the cue before cue `i` has one of `roles`, with no word between them."""
        return 0 < i < len(self.cues) and not self.cues[i].gap and not roles.isdisjoint(self.cues[i - 1].roles)

    def _find_cues(self) -> None:
        listed, words = self.listed, self.words
        starts, determiners, closers = listed.starts, listed.words[Role.DETERMINER], listed.words[Role.CLOSING]
        gap = resume = 0
        for first, word in enumerate(words):
            if first < resume:
                continue
            stop, roles = self._longest(first) if word in starts else (0, None)
            if roles and word in "+-":
                roles = self._sign(first, gap) if stop == first + 1 else roles
            if not roles:
                gap += word not in determiners and (word != "of" or gap > 0)  # "two of her sisters"
                continue
            following = self.word(stop)
            closing = following in closers or not (following[0].isalnum() or following in ":'s")
            self.cues.append(Cue(self.begins[first], self.ends[stop - 1], first, stop, roles, gap, closing))
            if not _NEEDS_CONTEXT.isdisjoint(roles):
                self._choose_direction(len(self.cues) - 1)
            gap, resume = 0, stop

    def _longest(self, first: int) -> tuple[int, Roles | None]:
        words, listed = self.words, self.listed.roles
        best: tuple[int, Roles | None] = (0, None)
        for stop in range(first + 1, len(words) + 1):
            roles = listed.get(tuple(words[first:stop]))
            if roles is None:
                break
            if roles:
                best = stop, roles
        return best

    def _sign(self, i: int, gap: int) -> Roles | None:
        """What a lone "+" or "-" is: a sign, as in "+cough, -fever", a dash, or a part of a name or a number."""
        word, following = self.words[i], self.word(i + 1)
        joined_before = i > 0 and self.ends[i - 1] == self.begins[i] and self.words[i - 1][-1].isalnum()
        joined_after = following[0].isalpha() and self.begins[i + 1] == self.ends[i]
        opens = not gap and (not self.cues or self.touches_last(_STARTS_AN_ITEM))
        if word == "+":
            return _PLUS if not joined_before and (joined_after or (opens and following[0].isalpha())) else None
        if joined_after and not joined_before and (opens or self._has_other_sign(i)):
            return _MINUS
        if following[0].isdigit() and self.word(i - 1)[0].isdigit():
            return None
        return None if joined_before and following in ("and", "or", ",", "/") else self.listed.roles["-",]

    def touches_last(self, roles: Roles) -> bool:
        """Whether the last cue has one of `roles`."""
        return not roles.isdisjoint(self.cues[-1].roles)

    def _has_other_sign(self, i: int) -> bool:
        near = range(max(0, i - 8), min(len(self.words) - 1, i + 8))
        return any(
            j != i and self.words[j] in "+-" and self.begins[j + 1] == self.ends[j] and self.words[j + 1].isalpha()
            for j in near
        )

    def _turn_signs(self) -> None:
        """Signs follow their findings in "fever (-) cough (+)", and lead them in "(-) fever (+) cough"."""
        signs = [cue for cue in self.cues if Role.SIGN in cue.roles and Role.SHORT not in cue.roles]
        trailing = bool(signs) and signs[-1].closing and signs[0].gap > 0
        for cue in signs:
            if trailing or (cue.closing and cue.gap):
                after = Role.NEGATED_AFTER if Role.NEGATED in cue.roles else Role.AFFIRMED_AFTER
                cue.roles = frozenset({after, Role.SIGN})
                self.roles |= cue.roles

    def _choose_direction(self, i: int) -> None:
        """Keep the roles that fit: "denied" looks ahead in "denied fever" and back in "fever was denied"."""
        cue = self.cues[i]
        before = self.cues[i - 1].roles if i and not cue.gap else frozenset()
        following = self.word(cue.stop)
        if (Role.EXCLUDES in cue.roles or Role.EXCLUDED in cue.roles) and self._weigh_exclusion(i):
            return
        if Role.NEGATED_NEXT in cue.roles and not cue.closing and not cue.gap and (not i or before & _STARTS_AN_ITEM):
            labelled = (
                Role.COLON in before
                and Role.NEGATIVE_RESULT in cue.roles
                and following in self.listed.words[Role.TEST_WORD]
            )
            cue.roles = (
                frozenset({Role.PLAIN}) if labelled else frozenset({Role.NEGATED, Role.SHORT, Role.NEGATED_NEXT})
            )
            return
        if Role.TWO_SIDED in cue.roles or Role.PREDICATE in cue.roles:
            return
        both = next((pair for pair in _BOTH_WAYS if pair <= cue.roles), None)
        passive = Role.BE in before and Role.SUBJECT not in before and self.words[cue.stop - 1].endswith("ed")
        if (
            both
            and (cue.closing or (passive and Role.NEGATED in both and following != "to"))
            and before.isdisjoint((Role.SUBJECT, Role.AND))
        ):
            # "denies at this time any fever" and "has never in his life had gout" look both ways
            if Role.BE in before or Role.UNCERTAIN in both or not following.isalpha():
                cue.roles -= both - LOOKS_BACK
        elif both or not (cue.closing or Role.IS in before or Role.NEGATIVE_RESULT in cue.roles):
            cue.roles -= LOOKS_BACK

    def _weigh_exclusion(self, i: int) -> bool:
        """A verb of exclusion leaves a doubt if anything before it denies or hedges it: "too limited to exclude"."""
        cue = self.cues[i]
        for j in range(i - 1, -1, -1):
            other = self.cues[j]
            if cue.first - other.stop > _FARTHEST_HEDGE or not _ENDS_A_HEDGE.isdisjoint(other.roles):
                break
            if Role.HEDGE in other.roles or Role.VERBAL in other.roles:
                if Role.EXCLUDED in cue.roles and any(later.gap for later in self.cues[j + 1 : i + 1]):
                    break
                passive = Role.EXCLUDED in cue.roles and (cue.closing or self.word(cue.first - 1) == "be")
                for between in self.cues[j:i]:
                    between.roles = frozenset({Role.IS if passive else Role.PLAIN})
                cue.roles = frozenset({Role.UNCERTAIN_AFTER if passive else Role.UNCERTAIN})
                cue.begin = other.begin
                return True
        return False
