"""Work out how far each cue of a sentence reaches.

A sentence with n cues has n + 1 stretches: stretch i ends with cue i. What the cues settle about a stretch is kept
under the names of the fields of `Status`; a field that is missing is left to the upstream tool.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from cas_annotators.lexicon.status.cues import Cue

Settled = dict[str, Any]

NEGATIVE_RESULT = "negative_result"  # not a field: whether it negates depends on what the mention names

_AHEAD: dict[str, Settled] = {
    "negated": {"negated": True, "uncertain": False},
    "uncertain": {"uncertain": True},
    "conditional": {"conditional": True},
    "historical": {"historical": True},
    "family": {"historical": True},
    "current": {"historical": False},
}
_BEHIND: dict[str, Settled] = {
    "negated-after": {"negated": True, "uncertain": False},
    "uncertain-after": {"uncertain": True},
    "conditional-after": {"conditional": True},
    "historical-after": {"historical": True},
    "negative-result": {NEGATIVE_RESULT: True},
}
_VOUCHED: dict[str, Settled] = {
    "affirmed": {"negated": False},
    "pseudo": {"negated": False},
    "certain": {"negated": False, "uncertain": False},
}
_VOUCHED_BEHIND = ("affirmed-after", "pseudo", "phrasal")
_SCOPED = frozenset({*_AHEAD, *_BEHIND, *_VOUCHED, *_VOUCHED_BEHIND})
_LOOKS_BACK = frozenset(_BEHIND)
_ASSERTS = frozenset({"affirmed", "has", "verb"})
_INTRODUCES = frozenset({*_AHEAD, "affirmed", "plain"})
_RESTARTS = frozenset({"fresh", "with", "uncertain", "certain", "historical"})
_BOUNDS = _ASSERTS | _LOOKS_BACK | {"stop", "colon", "negated", "open", *_VOUCHED_BEHIND}
_PASS_ASIDES = ("historical", "family", "conditional", "historical-after", "negative-result")
_LONGEST_LIST = 30
_LINKS = frozenset({"is", "colon", "that", "separator", "open"})


def clauses(cues: list[Cue]) -> list[range]:
    """The indexes of the cues of each clause. A clause after the first starts with the cue that divides the two."""
    starts, separators, has_verb = [0], list[int](), False
    for i, cue in enumerate(cues):
        roles = cue.roles
        if "stop" in roles or ("colon" in roles and _colon_divides(cues, i)):
            starts.append(i)
            separators, has_verb = [], False
        elif "separator" in roles:
            separators.append(i)
        elif "subject" in roles and separators and separators[-1] == i - 1 and not cue.gap:
            starts.append(i - 1)
            separators, has_verb = [], "verb" in roles
        elif "that" in roles or ("or" in roles and not has_verb):
            separators = []
        elif "verb" in roles:
            if separators and (start := _subject_start(cues, separators, i, has_verb)) is not None:
                starts.append(start)
            separators, has_verb = [], True
    return [range(*pair) for pair in pairwise([*starts, len(cues)])]


def _colon_divides(cues: list[Cue], i: int) -> bool:
    """Not in "denies: fever", nor in "fever: denied"."""
    introduced = i and not cues[i].gap and not _INTRODUCES.isdisjoint(cues[i - 1].roles)
    answered = any(not _LOOKS_BACK.isdisjoint(cue.roles) and (cue is cues[i] or not cue.gap) for cue in cues[i : i + 2])
    return not (introduced or answered)


def _subject_start(cues: list[Cue], separators: list[int], verb: int, has_verb: bool) -> int | None:
    """The separator at which the clause of `verb` starts, if it has a clause of its own."""
    doubled = [i for i, j in pairwise(separators) if j == i + 1 and not cues[j].gap]  # ", and"
    if not has_verb:
        return separators[0] if doubled[:1] == separators[:1] else None
    if separators[-1] == verb - 1 and not cues[verb].gap:
        return separators[-1]
    # "no fever or chills and the wound is dry": a list ends with its "or", so the new subject starts after that
    last_or = max((i for i in range(separators[0], verb) if "or" in cues[i].roles), default=-1)
    later = [i for i in separators if i > last_or] or [i for i in separators if i != last_or - 1 or cues[last_or].gap]
    if not later or (later[-1] < last_or and len(separators) > 1 and not doubled):
        return None
    return (doubled or [i for i in later if "comma" in cues[i].roles] or later[:1])[-1]


def settle(cues: list[Cue], parts: list[range]) -> list[Settled]:
    """What the cues say of each stretch, its subject aside."""
    stretches: list[Settled] = [{} for _ in range(len(cues) + 1)]
    for clause in parts:
        present = _SCOPED & frozenset().union(*(cues[i].roles for i in clause))
        if present:
            _Clause(cues, clause, stretches).settle(present)
    if len(parts) > 1 and any("negated" in cue.roles for cue in cues):
        _affirm_other_clauses(cues, parts, stretches)
    for stretch in stretches:
        if stretch.get("uncertain"):
            stretch.setdefault("negated", False)
    return stretches


def _affirm_other_clauses(cues: list[Cue], parts: list[range], stretches: list[Settled]) -> None:
    """In "no fever but chills", an upstream negation of the chills is the cue of the fever, carried too far."""
    for n, clause in enumerate(parts):
        roles = frozenset[str]().union(*(cues[i].roles for i in clause))
        if "negated" not in roles and not roles.isdisjoint(_ASSERTS | {"contrast"}):  # else it may be an item of a list
            for stretch in stretches[clause.start + bool(n) : clause.stop + 1]:
                stretch.setdefault("negated", False)


def _sets_aside(cue: Cue, role: str) -> bool:
    return "aside" in cue.roles and role not in _PASS_ASIDES and (role != "uncertain" or "cause" not in cue.roles)


class _Clause:
    """Spreads the cues of one clause over its stretches."""

    def __init__(self, cues: list[Cue], indexes: range, stretches: list[Settled]) -> None:
        self._cues, self._indexes, self._stretches = cues, indexes, stretches
        self._last_or = max((i for i in indexes if "or" in cues[i].roles), default=-1)

    def settle(self, present: frozenset[str]) -> None:
        for role, settled in _AHEAD.items():
            for stretch in self._ahead(role) if role in present else ():
                stretch.update(settled)
        for role, settled in _BEHIND.items():
            for stretch in self._behind(role) if role in present else ():
                stretch.update(settled)
        for role, settled in _VOUCHED.items():
            for stretch in self._ahead(role) if role in present else ():
                stretch.update(settled | stretch)
        for role in _VOUCHED_BEHIND:
            for stretch in self._behind(role) if role in present else ():
                stretch.setdefault("negated", False)

    def _ahead(self, role: str) -> Iterator[Settled]:
        """The stretches that the cues of `role` reach forwards."""
        opener: Cue | None = None
        suspended: tuple[str, ...] = ()  # the roles that end an aside
        listed, depth = False, 0
        for i in self._indexes:
            cue = self._cues[i]
            depth += ("open" in cue.roles) - ("close" in cue.roles)
            if opener and (depth < 0 or self._ends(role, opener, i, listed)):
                opener = None
                if role == "negated":
                    self._stretches[i + 1].setdefault("negated", False)
            if role in cue.roles and self._opens(role, i):
                if not opener or suspended or "short" in opener.roles:
                    opener, listed, depth = cue, False, 0
                suspended = ()
            elif not opener:
                continue
            elif "persists" in cue.roles and role == "negated":
                suspended = ("comma",)
            elif _sets_aside(cue, role):
                suspended = ("comma", "or")
            elif not cue.roles.isdisjoint(suspended):
                suspended = ()
            listed = listed or "separator" in cue.roles
            if not suspended:
                yield self._stretches[i + 1]
            elif role == "negated" and (suspended == ("comma",) or "cause" in cue.roles):
                self._stretches[i + 1]["negated"] = False

    def _opens(self, role: str, i: int) -> bool:
        following = self._cues[i + 1] if i + 1 in self._indexes else None
        if following and not following.gap and "short" in self._cues[i].roles and "or" in following.roles:
            return False  # one of two modifiers: "absent or reduced reflexes"
        under_negation = self._stretches[i].get("negated") and self._stretches[i + 1].get("negated")
        return not (role == "uncertain" and under_negation)  # "no findings to suggest"

    def _ends(self, role: str, opener: Cue, i: int, listed: bool) -> bool:
        cue, before = self._cues[i], self._cues[i - 1]
        roles, after_separator = cue.roles, "separator" in before.roles and not cue.gap
        if "short" in opener.roles:
            comma = "comma" in roles and i > self._last_or
            if comma or "with" in roles or "aside" in roles or ("verb" in roles and cue.gap > 0):
                return True
        if role in ("historical", "family"):
            return "current" in roles or (role == "historical" and "that" in roles and listed)
        if role == "conditional":
            return False
        if role != "negated":
            return ("negated" in roles and cue.gap > 0) or "conditional" in roles or (listed and "verb" in roles)
        if not _ASSERTS.isdisjoint(roles) and "negated" not in roles:
            governed = not cue.gap and not {"that", "or"}.isdisjoint(before.roles)
            return not governed and (listed or "phrasal" in opener.roles)
        return after_separator and i > self._last_or and not _RESTARTS.isdisjoint(roles)

    def _behind(self, role: str) -> Iterator[Settled]:
        """The stretches that the cues of `role` reach backwards: the subject of what they say."""
        for i in self._indexes:
            if role in self._cues[i].roles:
                reached = list(self._subject_of(i))
                whole = role in _PASS_ASIDES or "two-sided" in self._cues[i].roles
                for j in reversed(reached):
                    if not whole and j > reached[-1] and "aside" in self._cues[j - 1].roles:
                        break  # "the scan for gout was not done"
                    yield self._stretches[j]

    def _subject_of(self, i: int) -> Iterator[int]:
        cues, first = self._cues, self._indexes.start
        short, linked = "two-sided" in cues[i].roles, False
        while i > first and not cues[i].gap and not _LINKS.isdisjoint(cues[i - 1].roles):
            i, linked = i - 1, True
        yield i
        for j in range(i - 1, first - 1, -1):
            roles = cues[j].roles
            divides = j == first and j > 0
            if divides or not _BOUNDS.isdisjoint(roles):
                return
            if short and not {"aside", "with"}.isdisjoint(roles):
                return
            if not linked and "comma" in roles and not self._in_list(j, i):
                return  # "mild cough, fever resolved"
            yield j

    def _in_list(self, comma: int, end: int) -> bool:
        later = self._cues[comma + 1 : min(end, comma + _LONGEST_LIST)]
        return any("or" in cue.roles or "and" in cue.roles for cue in later)
