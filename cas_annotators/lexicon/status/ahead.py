"""How far a cue reaches forwards in its clause."""

from collections.abc import Iterator

from cas_annotators.lexicon.status.claims import NEGATED, Claims, holds
from cas_annotators.lexicon.status.cues import Cue, Sentence
from cas_annotators.lexicon.status.roles import ASSERTS, Role

_PASS_ASIDES = frozenset({Role.HISTORICAL, Role.FAMILY, Role.CONDITIONAL, Role.ALLERGY})
_RESTARTS = frozenset({Role.WITH, Role.UNCERTAIN, Role.CERTAIN, Role.HISTORICAL, Role.CURRENT})
_TAKES_A_LIST = frozenset(
    {Role.HAS, Role.AFFIRMED, Role.VOUCHES, Role.PLAIN, Role.WITH, Role.UNCERTAIN, Role.CERTAIN, Role.THAT, Role.COLON}
)
_UNTIL_A_COMMA = frozenset({Role.COMMA})
_UNTIL_AN_ITEM = frozenset({Role.COMMA, Role.OR})


class Scope:
    """The reach of one cue, followed from one later cue to the next."""

    def __init__(self, sentence: Sentence, clause: range, role: Role, start: int) -> None:
        self._sentence, self._clause, self._role, self._start = sentence, clause, role, start
        cues = sentence.cues
        self.cue = cues[start]
        self.listed = False  # a separator has been passed
        self._takes_a_list = Role.VERBAL not in self.cue.roles
        self._last_or = self._last_and = self._first_comma = -1
        for i in range(start + 1, clause.stop):
            roles = cues[i].roles
            if role in roles and (Role.SHORT in self.cue.roles or role is Role.NEGATED) and Role.OR not in roles:
                break
            if Role.OR in roles:
                self._last_or = i
            elif Role.AND in roles:
                self._last_and = i
            elif Role.COMMA in roles and self._first_comma < 0:
                self._first_comma = i

    def ends_at(self, i: int) -> bool:
        """Whether the scope ends at cue `i`."""
        cue, role = self._sentence.cues[i], self._role
        roles = cue.roles
        if Role.SHORT in self.cue.roles:
            comma = Role.COMMA in roles and i > self._last_or
            if comma or Role.WITH in roles or Role.ASIDE in roles or (Role.VERB in roles and cue.gap > 0):
                return True
        if role is Role.NEGATED:
            return self._ends_negation(i)
        if role in (Role.HISTORICAL, Role.FAMILY):
            return Role.CURRENT in roles or (role is Role.HISTORICAL and self._ends_history(i))
        if role is Role.CONDITIONAL:
            return False
        if role is Role.ALLERGY:
            return Role.HISTORICAL in roles or (
                self._sentence.touches(i, {Role.SEPARATOR}) and not ASSERTS.isdisjoint(roles)
            )
        if Role.SEPARATOR in roles and role is Role.UNCERTAIN:
            return (
                i > self._last_or
                and self._sentence.word(cue.stop) in self._sentence.listed.words[Role.FRESH]
                and Role.COMMA in roles
                and self._sentence.word(cue.stop).endswith(("ed", "ing", "ue"))
            )
        return (
            (Role.NEGATED in roles and cue.gap > 0) or Role.CONDITIONAL in roles or (self.listed and Role.VERB in roles)
        )

    def _ends_history(self, i: int) -> bool:
        cue = self._sentence.cues[i]
        if Role.THAT in cue.roles:
            return self.listed or self._sentence.words[cue.first] == "who"
        return (
            Role.VERB in cue.roles
            and cue.gap > 0
            and self._start > 0
            and self._sentence.touches(self._start, {Role.WITH})
        )

    def _ends_negation(self, i: int) -> bool:
        sentence = self._sentence
        cue = sentence.cues[i]
        roles = cue.roles
        if not self.listed and not _TAKES_A_LIST.isdisjoint(roles):
            self._takes_a_list = True
        if Role.SIGN in roles and Role.NEGATED not in roles:
            return True
        if not ASSERTS.isdisjoint(roles) and Role.NEGATED not in roles:
            governed = sentence.touches(i, {Role.THAT, Role.OR})
            return not governed and (self.listed or Role.PHRASAL in self.cue.roles or Role.SIGN in self.cue.roles)
        if i < self._last_or:
            return False
        if Role.SEPARATOR in roles:
            word, words = sentence.word(cue.stop), sentence.listed.words
            return (
                word in words[Role.FRESH]
                or word in words[Role.DEFINITE]
                or word[0].isdigit()
                or self._is_affirmed_item(i)
            )
        return sentence.touches(i, {Role.SEPARATOR}) and not _RESTARTS.isdisjoint(roles)

    def _is_affirmed_item(self, i: int) -> bool:
        """As in "no fever, cough improving"."""
        cues = self._sentence.cues
        return (
            i + 1 < self._clause.stop
            and Role.AFFIRMED_AFTER in cues[i + 1].roles
            and Role.COMMA in cues[i].roles
            and cues[i + 1].gap > 0
            and self._sentence.words[cues[i + 1].first] != "present"
        )

    def fades_at(self, i: int) -> bool:
        """Whether a negation seems to be over at separator `i`, though nothing plainly affirms what follows."""
        sentence, cue = self._sentence, self._sentence.cues[i]
        if self._role is not Role.NEGATED or Role.SEPARATOR not in cue.roles or i < self._last_or:
            return False
        if not self._takes_a_list:  # "could not straighten his leg, pain in the knee"
            return Role.COMMA in cue.roles
        if Role.VERB in self.cue.roles or Role.VERBAL in self.cue.roles or Role.SIGN in self.cue.roles:
            return False
        if sentence.word(cue.stop) in sentence.listed.words[Role.DESCRIPTIVE]:
            return True
        return i == self._first_comma < self._last_and and self._last_or < 0 and self._is_inside_a_list()

    def _is_inside_a_list(self) -> bool:
        """As in "she has ptosis but no squint, low ears and a small jaw", whose "and" closes the affirmed list."""
        sentence, start = self._sentence, self._start
        earlier = sentence.cues[max(0, start - 8) : start]
        if not any(
            Role.HAS in cue.roles or Role.HISTORICAL in cue.roles or Role.AFFIRMED in cue.roles for cue in earlier
        ):
            return False
        return sentence.touches(start, {Role.CONTRAST, Role.COMMA}) or (
            Role.PHRASAL in self.cue.roles and self.cue.gap > 0
        )


def reach_ahead(sentence: Sentence, clause: range, role: Role, stretches: list[Claims]) -> Iterator[tuple[Claims, Cue]]:
    """The stretches that the cues of `role` reach, each with its cue. What a negation plainly leaves out is affirmed."""
    scope: Scope | None = None
    suspended: frozenset[Role] = frozenset()  # the roles that end an aside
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
            if not scope or suspended or Role.SHORT in scope.cue.roles or (role is Role.NEGATED and scope.listed):
                scope, depth = Scope(sentence, clause, role, i), 0
            suspended = frozenset()
        elif not scope:
            continue
        elif Role.PERSISTS in roles and role in (Role.NEGATED, Role.UNCERTAIN):
            suspended = _UNTIL_A_COMMA
        elif _sets_aside(cue, role):
            suspended = _UNTIL_AN_ITEM
        elif not roles.isdisjoint(suspended):
            suspended = frozenset()
        scope.listed = scope.listed or Role.SEPARATOR in roles
        if not suspended:
            yield stretches[i + 1], scope.cue
        elif role is Role.NEGATED and (Role.PERSISTS in roles or Role.CAUSE in roles):
            stretches[i + 1][NEGATED] = cue.claim(False)


def _opens(sentence: Sentence, clause: range, role: Role, i: int, stretches: list[Claims]) -> bool:
    cues = sentence.cues
    if Role.SHORT in cues[i].roles and i + 1 in clause and not cues[i + 1].gap and Role.OR in cues[i + 1].roles:
        return False  # one of two modifiers: "absent or reduced reflexes"
    under_negation = holds(stretches[i], NEGATED) and holds(stretches[i + 1], NEGATED)
    return not (role is Role.UNCERTAIN and under_negation)  # "no findings to suggest"


def _sets_aside(cue: Cue, role: Role) -> bool:
    return (
        Role.ASIDE in cue.roles
        and role not in _PASS_ASIDES
        and (role is not Role.UNCERTAIN or Role.CAUSE not in cue.roles)
    )
