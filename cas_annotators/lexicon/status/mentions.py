"""What depends on the mention itself: its own words, the words that touch it, and the kind of thing that it names."""

from collections.abc import Callable, Sequence
from functools import cached_property

from cas_annotators.lexicon.status.claims import (
    CONDITIONAL,
    FAMILY,
    HISTORICAL,
    NEGATED,
    SUBJECT,
    UNCERTAIN,
    Claim,
    Claims,
    holds,
)
from cas_annotators.lexicon.status.cues import Cue, Sentence
from cas_annotators.lexicon.status.forms import PERHAPS_FAMILY
from cas_annotators.lexicon.status.roles import Role
from cas_annotators.lexicon.status.scopes import ALLERGY, NEGATIVE_RESULT
from cas_annotators.note import Kind, Span

_PROBLEMS = (Kind.DISORDER, Kind.FINDING)
_TESTS = (Kind.TEST, Kind.LAB, Kind.PROCEDURE)
_JOINS = frozenset({"and", "or", "/", "&"})
_TRAILING = {Role.NEGATED_LAST: NEGATED, Role.CONDITIONAL_LAST: CONDITIONAL, Role.HISTORICAL_LAST: HISTORICAL}
_BEFORE_AN_OBJECT = frozenset({"of", "or", "nor", ",", "and", "for", ":"})
_GOVERNS = frozenset({Role.HAS, Role.NEGATED, Role.UNCERTAIN, Role.CONDITIONAL, Role.OWNS})
_ALLERGY_WORDS = ("allerg", "intoleran", "hypersensitiv", "nkda", "nka")
_NEAR = 3  # words


class Context:
    """A mention in its sentence."""

    def __init__(
        self, sentence: Sentence, fragments: Sequence[Span], kind: Kind | None, guess: Callable[[str], Kind]
    ) -> None:
        self._sentence, self._fragments, self._given, self._guess = sentence, fragments, kind, guess
        self._begin, self._end = fragments[0][0], fragments[-1][1]
        self._first, self._stop = sentence.covering(self._begin, self._end)
        self._stretch = sentence.stretch(self._begin)

    @cached_property
    def _named(self) -> Kind:
        return self._guess(" ".join(self._sentence.text[begin:end] for begin, end in self._fragments))

    @property
    def _is_a_test(self) -> bool:
        return self._named in _TESTS or (self._named not in _PROBLEMS and self._given not in _PROBLEMS)

    def refine(self, claims: Claims) -> Claims:
        """The claims of the mention's stretch, made true of the mention. `claims` is changed."""
        if claims:
            self._drop_what_misses(claims)
        self._heed_words_before(claims)
        self._heed_own_words(claims)
        self._heed_words_after(claims)
        if (result := claims.pop(NEGATIVE_RESULT, None)) and self._takes_result(result):
            claims |= {NEGATED: result, UNCERTAIN: result._replace(value=False)}
        if (allergy := claims.pop(ALLERGY, None)) and not holds(claims, NEGATED) and not self._names_an_allergy():
            claims[CONDITIONAL] = allergy
        if (family := claims.pop(PERHAPS_FAMILY, None)) and self._may_be_a_relatives():
            claims.setdefault(SUBJECT, family)
        return claims

    def _drop_what_misses(self, claims: Claims) -> None:
        """What is "the" or "his" is taken for known: "cannot recall the fall", "no pain with this tic"."""
        sentence, cues = self._sentence, self._sentence.cues
        for attribute in (NEGATED, UNCERTAIN, CONDITIONAL):
            if not holds(claims, attribute):
                continue
            claim = claims[attribute]
            i = sentence.stretch(claim.begin)
            roles = (
                cues[i].roles
                if i < len(cues) and cues[i].begin <= claim.begin and claim.begin >= sentence.begins[0]
                else frozenset()
            )
            if not roles:
                continue
            if claim.end <= self._begin:
                recurs = attribute == CONDITIONAL and Role.RECURS in sentence.roles
                if (not recurs and self._is_presupposed(claim)) or (
                    Role.NEGATED_NEXT in roles and self._named in _TESTS
                ):
                    del claims[attribute]
            elif Role.LACK in roles and claim.end <= self._end:  # "bowel sounds are absent" is a finding
                claims[attribute] = claim._replace(value=False)

    def _is_presupposed(self, claim: Claim) -> bool:
        sentence = self._sentence
        definite = sentence.listed.words[Role.DEFINITE]
        floor = sentence.cues[self._stretch - 1].stop if self._stretch else 0
        for i in range(self._first, max(floor, self._first - _NEAR) - 1, -1):
            if sentence.word(i) in definite:
                governed = (
                    i == floor and self._stretch and not _GOVERNS.isdisjoint(sentence.cues[self._stretch - 1].roles)
                )
                is_if = (
                    governed
                    and not sentence.cues[self._stretch - 1].roles.isdisjoint((Role.IF, Role.THAT, Role.TELLS))
                    and Role.HAS not in sentence.cues[self._stretch - 1].roles
                    and Role.NEGATED not in sentence.cues[self._stretch - 1].roles
                )
                return bool(is_if) or not (governed or sentence.word(i - 1) in _BEFORE_AN_OBJECT)
            if i < self._first and sentence.word(i) == "of":
                break
        return False

    def _heed_words_before(self, claims: Claims) -> None:
        sentence = self._sentence
        for cue in sentence.cues[max(0, self._stretch - 2) : self._stretch]:
            if (
                Role.VOUCHES in cue.roles
                and self._first - cue.stop < _NEAR
                and all(word.isalnum() for word in sentence.words[cue.stop : self._first])
            ):
                claims.setdefault(NEGATED, cue.claim(False))
        if sentence.word(self._first - 1) == "non":
            claims[NEGATED] = Claim(True, sentence.begins[self._first - 1], sentence.ends[self._first - 1])

    def _heed_own_words(self, claims: Claims) -> None:
        """A mention may hold its own cue: "possible pneumonia", "no guarding", "afebrile"."""
        sentence, first = self._sentence, self._first
        word = sentence.word(first)
        own = "".join(sentence.words[first : first + 2]) if word == "non" else word
        if own in sentence.listed.words[Role.SELF_NEGATED] and self._stop - first <= 2:
            claims[NEGATED] = Claim(not holds(claims, NEGATED), self._begin, sentence.ends[first + (word == "non")])
        if word in ("maternal", "paternal") and self._stop - first > 1:
            parent = "mother" if word == "maternal" else "father"
            claims.setdefault(SUBJECT, Claim(FAMILY, self._begin, sentence.ends[first], weak=True, relative=parent))
        if self._stretch == len(sentence.cues):
            return
        cue = sentence.cues[self._stretch]
        if cue.begin != self._begin or cue.end >= self._end:
            return
        if Role.NEGATED in cue.roles and cue.roles.isdisjoint((Role.LACK, Role.NEGATED_NEXT)) and word != "not":
            claims[NEGATED] = cue.claim(True)
        if Role.UNCERTAIN in cue.roles and not holds(claims, NEGATED):
            claims |= {UNCERTAIN: cue.claim(True), NEGATED: cue.claim(False)}
        if Role.HISTORICAL in cue.roles or Role.FAMILY in cue.roles:
            claims[HISTORICAL] = cue.claim(True)
        if Role.FAMILY in cue.roles:
            claims[SUBJECT] = cue.claim(FAMILY)

    def _heed_words_after(self, claims: Claims) -> None:
        """A cue may end the mention's own phrase: "seizure-free", "DVT/PE prophylaxis", "penicillin allergy"."""
        cue = self._next_cue()
        if not cue:
            return
        for role, attribute in _TRAILING.items():
            if role in cue.roles and (role is not Role.NEGATED_LAST or cue.first == self._stop or cue.closing):
                claims[attribute] = cue.claim(True)
        if (
            cue.first == self._stop
            and self._sentence.words[cue.first].startswith(_ALLERGY_WORDS)
            and Kind.DRUG in (self._given, self._named)
        ):
            claims[ALLERGY] = cue.claim(True)

    def _next_cue(self) -> Cue | None:
        """The cue right after the mention, or after a few more words that are joined to it."""
        sentence, stop = self._sentence, self._stop
        i = sentence.stretch(self._end)
        joined = sentence.word(stop) in _JOINS
        for cue in sentence.cues[i : i + 3]:
            if cue.first < stop:
                continue
            if cue.roles.isdisjoint((Role.AND, Role.OR)):
                near = cue.first == stop or (
                    joined and cue.gap > 0 and cue.first - stop <= _NEAR and Role.HISTORICAL_LAST not in cue.roles
                )
                return cue if near else None
        return None

    def _takes_result(self, result: Claim) -> bool:
        """Whether "negative" speaks of this problem, and not of a marker after it: "breast cancer, HER2 negative"."""
        if self._is_a_test:
            return False
        sentence, classes = self._sentence, self._sentence.listed.words
        words = sentence.words[self._stop : sentence.covering(result.begin, result.end)[0]]
        if not words or (words[0] in (":", "?", "-") and len(words) == 1):
            return True
        if not classes[Role.MARKER].isdisjoint(words):
            return False
        rest = [
            word for word in words if word not in classes[Role.TEST_WORD] and word not in classes[Role.ANSWER_FILLER]
        ]
        while rest and not rest[-1].isalnum():
            rest.pop()
        if not rest:
            return words[0] not in (",", "(") or (words[-1] in (",", "(") and len(words) == 1)
        if rest[0] in _JOINS or (rest[0] == "," and not _JOINS.isdisjoint(rest)):
            return True
        return "for" in sentence.words[max(0, self._first - _NEAR) : self._first] and "," not in rest  # "workup for"

    def _names_an_allergy(self) -> bool:
        return any(word.startswith(_ALLERGY_WORDS) for word in self._sentence.words[self._first : self._stop])

    def _may_be_a_relatives(self) -> bool:
        sentence = self._sentence
        own = Role.SUBJECT in sentence.roles and not {"there", "it"} & set(sentence.words)
        return self._named is Kind.DISORDER and not own and sentence.listed.words[Role.HABIT].isdisjoint(sentence.words)
