"""How far a cue reaches forwards in its clause."""

import re
from collections.abc import Iterator

from cas_annotators.lexicon.status.claims import NEGATED, Claims, holds
from cas_annotators.lexicon.status.list_items import is_a_statement, seems_a_statement
from cas_annotators.lexicon.status.roles import ASSERTS, Role
from cas_annotators.lexicon.status.sentence import Cue, Roles, Sentence
from cas_annotators.note import Kind

_RESTARTS_ANY = frozenset({Role.WITH, Role.UNCERTAIN})
_RESTARTS = _RESTARTS_ANY | frozenset({Role.CERTAIN, Role.HISTORICAL, Role.CURRENT})
_TAKES_A_LIST = ASSERTS | {Role.VOUCHES, Role.PLAIN, Role.UNCERTAIN, Role.CERTAIN, Role.THAT, Role.COLON}
_SEPARATOR = frozenset({Role.SEPARATOR})
_UNTIL_A_COMMA = frozenset({Role.COMMA})
_UNTIL_AN_ITEM = frozenset({Role.COMMA, Role.OR})
_WITHHELD = (Kind.TEST, Kind.DRUG)
_NOW = re.compile(r"\b(?:currently|presently)\s+\Z", re.IGNORECASE)  # as fillers, they are not among the words
_FARTHEST = 200  # cues that are looked over for the end of a list


class _Scope:
    """The reach of one cue, followed from each later cue to the next."""

    def __init__(self, sentence: Sentence, clause: range, role: Role, start: int) -> None:
        self._sentence, self._clause, self._role, self._start = sentence, clause, role, start
        self.cue = sentence.cues[start]
        self.listed = False  # a separator has been passed
        self._takes_a_list = Role.VERBAL not in self.cue.roles
        self._last_or = self._last_and = self._first_comma = -1
        for i in range(start + 1, min(clause.stop, start + _FARTHEST)):
            roles = sentence.cues[i].roles
            if Role.OR in roles:
                self._last_or = i
            elif role in roles and (role is Role.NEGATED or Role.SHORT in self.cue.roles):
                break
            elif Role.AND in roles:
                self._last_and = i
            elif Role.COMMA in roles and self._first_comma < 0:
                self._first_comma = i

    def ends_at(self, i: int) -> bool:
        """Whether the scope plainly ends at cue `i`."""
        cue, role = self._sentence.cues[i], self._role
        if Role.SHORT in self.cue.roles and self._leaves_phrase(i):
            return True
        if role is Role.NEGATED:
            return self._ends_negation(i)
        if role is Role.HISTORICAL:
            return Role.CURRENT in cue.roles or self._ends_history(i)
        if role is Role.FAMILY:
            return Role.CURRENT in cue.roles
        if role is Role.ALLERGY:
            asserts = cue.has(*ASSERTS) and not self._sentence.is_a(cue.first, Role.REACTS)
            return cue.has(Role.HISTORICAL, Role.CURRENT) or (asserts and self._follows_separator(i))
        acts = Role.COMMA in cue.roles and any(self._sentence.is_a(cue.stop, verb) for verb in (Role.ACTION, Role.TASK))
        if Role.IF in self.cue.roles:  # "extubate if stable, treat the anemia"; not "if unstable, treat the anemia"
            return acts and self.cue.gap > 0
        if cue.has(Role.HISTORICAL, Role.FAMILY) and self._sentence.touches(i, _UNTIL_A_COMMA):
            return True  # "rule out angina, history of gout"
        if role is Role.CONDITIONAL:  # "screening for depression was positive for anhedonia"
            if self.listed and cue.gap == 1 and self._is_a_remedy(cue):
                return True
            return acts or (Role.AFFIRMED in cue.roles and self._sentence.touches(i, {Role.BE}))
        negates = Role.NEGATED in cue.roles and (cue.gap > 0 or self.listed)
        ends = Role.CONDITIONAL in cue.roles or (Role.EFFECT in cue.roles and cue.gap > 0)
        return negates or acts or ends or (self.listed and Role.VERB in cue.roles)

    def _is_a_remedy(self, cue: Cue) -> bool:
        """As in "monitor for bleeding, iron for anemia"."""
        sentence = self._sentence
        is_for = sentence.words[cue.first : cue.stop] == ["for"] and sentence.word(cue.first - 2) == ","
        return is_for and not sentence.names_a_problem(cue.first - 1) and sentence.word(cue.stop) != "more"

    def _follows_separator(self, i: int) -> bool:
        return self._sentence.touches(i, _SEPARATOR)

    def _leaves_phrase(self, i: int) -> bool:
        cue = self._sentence.cues[i]
        if Role.COMMA in cue.roles:
            return i > self._last_or
        return Role.ASIDE in cue.roles or (cue.has(Role.WITH, Role.VERB, Role.TRIGGER, Role.COLON) and cue.gap > 0)

    def _ends_history(self, i: int) -> bool:
        """As in "a man with a history of gout who fell", "... reports a fall", or "..., currently with a cough"."""
        cue = self._sentence.cues[i]
        if cue.has(Role.WITH, Role.HAS, Role.AFFIRMED) and _NOW.search(
            self._sentence.text, max(0, cue.begin - 12), cue.begin
        ):
            return True
        if Role.THAT in cue.roles:
            return self.listed or self._sentence.words[cue.first] == "who"
        return Role.VERB in cue.roles and cue.gap > 0 and self._sentence.touches(self._start, {Role.WITH})

    def _ends_negation(self, i: int) -> bool:
        sentence, cue = self._sentence, self._sentence.cues[i]
        roles = cue.roles
        if not self.listed and not _TAKES_A_LIST.isdisjoint(roles):
            self._takes_a_list = True
        if Role.NEGATED not in roles:
            if Role.SIGN in roles or (Role.IF in roles and cue.gap > 0) or self._turns_to_the_visit(i):
                return True
            if not ASSERTS.isdisjoint(roles):
                governed = sentence.touches(i, {Role.THAT, Role.OR})
                asserts_anew = cue.has(Role.AFFIRMED, Role.TELLS) or sentence.words[cue.first] == "has"
                if asserts_anew and cue.gap and sentence.names_a_problem(cue.first - 1):
                    return True  # "denies fever reports cough"
                return not governed and (self.listed or self.cue.has(Role.PHRASAL, Role.SIGN))
        if i < self._last_or:
            return False
        if Role.OPEN in roles and cue.gap and sentence.guess(sentence.word(cue.first - 1)) in _WITHHELD:
            return sentence.names_a_problem(cue.stop)  # "no NSAIDs (ulcer)"
        if Role.WITH in roles and cue.gap and sentence.is_a(cue.stop, Role.FRESH):
            return True  # "no fracture with mild swelling"
        if Role.SEPARATOR in roles:
            return is_a_statement(sentence, i, of_nouns=not self.cue.has(Role.VERBAL, Role.WHOLE_LIST, Role.SIGN))
        restarts = _RESTARTS_ANY if self.cue.has(Role.WHOLE_LIST, Role.VERBAL) else _RESTARTS
        return self._follows_separator(i) and not restarts.isdisjoint(roles)

    def _turns_to_the_visit(self, i: int) -> bool:
        """As in "no past history presents with a cough", and "no prenatal care, born with a cleft"."""
        sentence, cue = self._sentence, self._sentence.cues[i]
        if Role.VERBAL in self.cue.roles or sentence.touches(i, {Role.THAT, Role.OR}):
            return False
        takes_a_problem = sentence.words[cue.stop - 1] in ("for", "with")
        if Role.CURRENT in cue.roles:
            return Role.VERB in cue.roles or takes_a_problem
        return Role.VOUCHES in cue.roles and takes_a_problem and self._follows_separator(i)

    def fades_at(self, i: int) -> bool:
        """Whether a negation seems to be over at cue `i`, though nothing plainly affirms what follows."""
        cue = self._sentence.cues[i]
        if self._role is not Role.NEGATED or i < self._last_or:
            return False
        if not self._takes_a_list:  # "could not straighten his leg, pain in the knee", "never smoker with cancer"
            return Role.SEPARATOR in cue.roles or (Role.WITH in cue.roles and cue.gap > 0)
        if Role.SEPARATOR not in cue.roles or self.cue.has(Role.WHOLE_LIST, Role.VERBAL, Role.SIGN):
            return False
        opens = not self.cue.first or self._sentence.touches(self._start, {Role.COLON, Role.SUBJECT})
        if opens and self._sentence.cues[self._start + 1].roles >= {Role.HISTORICAL, Role.VOUCHES}:
            return False  # "no history of gout, high cholesterol"
        is_part_of_a_finding = self.cue.roles >= {Role.LACK, Role.SHORT}
        if is_part_of_a_finding or seems_a_statement(self._sentence, i, second=not self.listed, opens=opens):
            return True
        return i == self._first_comma and self._last_or < 0 and self._is_inside_a_list()

    def _is_inside_a_list(self) -> bool:
        """As in "ptosis but no squint, low ears and a small jaw", whose "and" closes the affirmed list."""
        sentence, start = self._sentence, self._start
        earlier = sentence.cues[max(0, start - 8) : start]
        if Role.PHRASAL in self.cue.roles and self.cue.gap and sentence.names_a_disorder(self.cue.first - 1):
            return True  # "diabetes without complications, gout"
        if any(Role.NEGATED in cue.roles for cue in earlier):
            return False
        if self._last_and < self._first_comma:  # "history of gout, asthma, no diabetes, obesity"
            is_third = sentence.touches(start, {Role.COMMA}) and sum(Role.COMMA in cue.roles for cue in earlier) > 1
            opens_a_list = sentence.cues[start + 1].roles >= {Role.HISTORICAL, Role.VOUCHES}  # "no history of"
            return is_third and not opens_a_list and any(Role.HISTORICAL in cue.roles for cue in earlier)
        if Role.PHRASAL in self.cue.roles and self.cue.gap:
            return any(cue.has(Role.HAS, Role.HISTORICAL, Role.AFFIRMED) for cue in earlier)
        return sentence.touches(start, {Role.CONTRAST, Role.COMMA}) and self.cue.first > 2


def reach_ahead(sentence: Sentence, clause: range, role: Role, stretches: list[Claims]) -> Iterator[tuple[Claims, Cue]]:
    """The stretches that the cues of `role` reach, each with its cue. What a negation plainly skips is affirmed."""
    scope: _Scope | None = None
    suspended: Roles = frozenset()  # the roles that end an aside
    depth = 0
    for i in clause:
        cue = sentence.cues[i]
        roles = cue.roles
        if scope:
            depth += (Role.OPEN in roles) - (Role.CLOSE in roles)
            if depth < 0 or scope.ends_at(i):
                scope = None
                if role is Role.NEGATED:
                    stretches[i + 1].setdefault(NEGATED, cue.claim(False))
            elif scope.fades_at(i):
                scope = None
        if role in roles and _opens(sentence, clause, role, i, stretches):
            if (
                not scope
                or suspended
                or scope.cue.has(Role.SHORT, Role.WEAK)
                or (role is Role.NEGATED and scope.listed)
            ):
                scope, depth = _Scope(sentence, clause, role, i), 0
            suspended = frozenset()
        elif not scope:
            continue
        elif aside := _aside(cue, role):
            suspended = aside
        elif not roles.isdisjoint(suspended):
            suspended = frozenset()
        scope.listed = scope.listed or Role.SEPARATOR in roles
        if not suspended:
            yield stretches[i + 1], scope.cue
        elif role is Role.NEGATED and (suspended is _UNTIL_A_COMMA or Role.CAUSE in roles):
            stretches[i + 1][NEGATED] = cue.claim(False)


def _opens(sentence: Sentence, clause: range, role: Role, i: int, stretches: list[Claims]) -> bool:
    cues = sentence.cues
    if Role.SHORT in cues[i].roles and i + 1 in clause and not cues[i + 1].gap and Role.OR in cues[i + 1].roles:
        return False  # one of two modifiers: "absent or reduced reflexes"
    under_negation = holds(stretches[i], NEGATED) and holds(stretches[i + 1], NEGATED)
    return not (role is Role.UNCERTAIN and under_negation)  # "no findings to suggest"


def _aside(cue: Cue, role: Role) -> Roles | None:
    """If `cue` puts what follows outside the scope of `role`, the roles with which the scope resumes."""
    if role is Role.CONDITIONAL:  # "at risk of falls due to neuropathy"
        return _UNTIL_AN_ITEM if Role.CAUSE in cue.roles or (Role.GROUNDS in cue.roles and cue.gap) else None
    if Role.PERSISTS in cue.roles and role in (Role.NEGATED, Role.UNCERTAIN):
        return _UNTIL_A_COMMA
    if Role.ASIDE not in cue.roles or role in (Role.HISTORICAL, Role.FAMILY, Role.ALLERGY):
        return None
    return None if role is Role.UNCERTAIN and Role.CAUSE in cue.roles else _UNTIL_AN_ITEM
