"""Settle what a cue with several senses means where it stands, and which way it looks."""

from cas_annotators.lexicon.status.roles import LOOKS_BACK, Role
from cas_annotators.lexicon.status.sentence import Sentence

_BOTH_WAYS = (frozenset({Role.NEGATED, Role.NEGATED_AFTER}), frozenset({Role.UNCERTAIN, Role.UNCERTAIN_AFTER}))
_STARTS_AN_ITEM = frozenset({Role.SEPARATOR, Role.COLON, Role.STOP, Role.OPEN, Role.WITH, Role.HAS})
_ENDS_A_HEDGE = frozenset({Role.SEPARATOR, Role.STOP, Role.COLON, Role.SUBJECT, Role.CAUSE})
_AMBIGUOUS = LOOKS_BACK | {
    Role.EXCLUDES,
    Role.EXCLUDED,
    Role.NEGATED_NEXT,
    Role.MARK,
    Role.TRIGGER,
    Role.SIGN,
    Role.OPENS_ITEM,
    Role.WATCHES,
    Role.HOLDS,
}
_NOTHING = frozenset({Role.PLAIN})
_MINUS = frozenset({Role.NEGATED, Role.SHORT, Role.SIGN})
_TRAILING_MINUS = frozenset({Role.NEGATIVE_RESULT, Role.SIGN})
_TRAILING_PLUS = frozenset({Role.AFFIRMED_AFTER, Role.COURSE, Role.SIGN})
_HAPPENS = frozenset({"develop", "occur", "arise", "recur", "worsen", "persist", "appear", "ensue"})
_NEAR, _LONGEST_OBJECT = 9, 3  # words


def settle_senses(sentence: Sentence, announced: Role | None = None) -> None:
    """Leave each cue with the roles that fit. `announced` is what the sentence before makes of a list in this one."""
    if Role.VERBAL in sentence.roles and not sentence.roles.isdisjoint((Role.PHRASAL, Role.WHOLE_LIST)):
        _cancel_double_negations(sentence)
    if Role.MODAL in sentence.roles and "should" in sentence.words:
        _read_inversions(sentence)
    if _AMBIGUOUS.isdisjoint(sentence.roles):
        return
    for i, cue in enumerate(sentence.cues):
        if cue.has(Role.WARNS, Role.WEIGHS) and not _has_happened(sentence, i):
            announced = Role.CONDITIONAL if Role.WARNS in cue.roles else Role.UNCERTAIN
        if _AMBIGUOUS.isdisjoint(cue.roles):
            continue
        if Role.MARK in cue.roles:
            _read_mark(sentence, i)
        elif cue.has(Role.WATCHES, Role.HOLDS):
            _read_watch(sentence, i)
        elif Role.OPENS_ITEM in cue.roles:  # "fever, question abscess", but not "the question arose"
            cue.roles = cue.roles if _opens_bare_item(sentence, i) and not cue.closing else _NOTHING
        elif Role.TRIGGER in cue.roles and announced:  # "call the office for any fever"
            cue.roles = frozenset({announced})
        elif cue.has(Role.NEGATED_NEXT, Role.LACK) and _is_a_lead_in(sentence, i):
            cue.roles = frozenset({Role.NEGATED, Role.WHOLE_LIST})  # "Negative: fever, chills"
        elif Role.NEGATED_NEXT in cue.roles and sentence.word(cue.first - 1) in ("a", "an") and not cue.closing:
            cue.roles = _NOTHING  # "a negative test"
        elif (
            Role.NEGATED_NEXT in cue.roles
            and _opens_item(sentence, i)
            and not cue.closing
            and not _is_a_size(sentence, i)
        ):
            takes_a_list = sentence.touches(i, {Role.COLON}) and sentence.word(cue.first).isalpha()  # "ROS: neg a, b"
            cue.roles = frozenset({Role.NEGATED, Role.NEGATED_NEXT} | (set() if takes_a_list else {Role.SHORT}))
        elif not (cue.has(Role.EXCLUDES, Role.EXCLUDED) and _doubt_exclusion(sentence, i)):
            _choose_direction(sentence, i)
    if Role.SIGN in sentence.roles:
        _turn_signs(sentence)
    sentence.gather_roles()


def _cancel_double_negations(sentence: Sentence) -> None:
    """There is angina in "cannot walk a block without angina", and in "denies cough but not angina"."""
    unable = denied = False
    for i, cue in enumerate(sentence.cues):
        denied = Role.WHOLE_LIST in cue.roles or (denied and not cue.has(Role.AFFIRMED, Role.HAS, Role.BE))
        if denied and Role.VERBAL in cue.roles and sentence.touches(i, {Role.CONTRAST}):
            names = sentence.names_a_problem(cue.stop)
            cue.roles = frozenset({Role.PSEUDO}) if names else cue.roles
        elif Role.VERBAL in cue.roles:
            unable = sentence.word(cue.first - 1) in ("can", "could") or sentence.word(cue.stop) == "able"
            unable = unable or sentence.text[cue.begin : cue.end].lower().startswith(("can", "could", "never"))
        elif unable and Role.PHRASAL in cue.roles and sentence.words[cue.first] == "without":
            cue.roles = frozenset({Role.STOP, Role.VOUCHES})
        elif cue.has(Role.SEPARATOR, Role.STOP):
            unable = False
    sentence.gather_roles()


def _read_inversions(sentence: Sentence) -> None:
    """In "should fever develop", "should" means "if"."""
    for cue in sentence.cues:
        after = sentence.words[cue.stop : cue.stop + _NEAR] if sentence.words[cue.stop - 1] == "should" else []
        verb = next((n for n, word in enumerate(after) if word in _HAPPENS), 0)
        if verb and sentence.names_a_problem(cue.stop + verb - 1):
            cue.roles = frozenset({Role.IF, Role.CONDITIONAL})
    sentence.gather_roles()


def _read_watch(sentence: Sentence, i: int) -> None:
    """In "watch the incision for redness" and "hold the drug for sedation", "for" starts what may happen."""
    for cue in sentence.cues[i + 1 : i + 2]:
        fits = Role.WATCHES in sentence.cues[i].roles or sentence.is_a(cue.stop, Role.THRESHOLD)
        if (
            fits
            and sentence.words[cue.first] == "for"
            and cue.gap <= _LONGEST_OBJECT
            and sentence.word(cue.stop) != "an"
        ):
            cue.roles = frozenset({Role.CONDITIONAL})


def _has_happened(sentence: Sentence, i: int) -> bool:
    """As in "she had side effects", which warns of none."""
    return sentence.touches(i, {Role.HAS}) and sentence.word(sentence.cues[i - 1].first).endswith(("ad", "ed"))


def _is_a_size(sentence: Sentence, i: int) -> bool:
    """As in "closed with 0 Vicryl"."""
    return sentence.words[sentence.cues[i].first].isdigit() and sentence.touches(i, {Role.WITH})


def _opens_item(sentence: Sentence, i: int) -> bool:
    return not sentence.cues[i].gap and (not i or sentence.touches(i, _STARTS_AN_ITEM))


def _is_a_lead_in(sentence: Sentence, i: int) -> bool:
    cue = sentence.cues[i]
    return _opens_item(sentence, i) and (sentence.word(cue.stop) == ":" or (not i and sentence.word(cue.stop) == "-"))


def _opens_bare_item(sentence: Sentence, i: int) -> bool:
    return _opens_item(sentence, i) and not sentence.is_a(sentence.cues[i].first - 1, Role.DETERMINER)


def _read_mark(sentence: Sentence, i: int) -> None:
    """A lone "+" or "-" is a sign, as in "+cough, -fever", a dash, or a part of a name or a number."""
    cue = sentence.cues[i]
    before, following = sentence.word(cue.first - 1), sentence.word(cue.stop)
    trails = sentence.is_joined(cue.first) and before[-1].isalnum()
    leads = not trails and following[0].isalpha() and sentence.is_joined(cue.stop)
    if sentence.words[cue.first] == "+":
        is_sign = leads or (following[0].isalpha() and _opens_item(sentence, i))
        cue.roles = frozenset({Role.AFFIRMED, Role.SHORT, Role.SIGN}) if is_sign else _NOTHING
    elif sentence.words[cue.first] != "-":  # "°fever", but not "38 °C"
        cue.roles = _MINUS if leads and len(following) > 1 else _NOTHING
    elif (leads and (_opens_item(sentence, i) or _has_other_sign(sentence, cue.first))) or _is_spaced_sign(sentence, i):
        cue.roles = _MINUS
    elif trails and "+" in sentence.words[max(0, cue.first - _NEAR) : cue.first + _NEAR] and following != "and":
        cue.roles = frozenset({Role.NEGATED_LAST})  # "cough+ fever-"
    elif (before[0].isdigit() and following[0].isdigit()) or (trails and following in ("and", "or", ",", "/")):
        cue.roles = _NOTHING


def _is_spaced_sign(sentence: Sentence, i: int) -> bool:
    """As in "- cough, - wheeze, + fever"."""
    near = range(max(0, sentence.cues[i].first - 1), sentence.cues[i].first + _NEAR)
    return _opens_item(sentence, i) and any(
        sentence.word(j) == "," and sentence.word(j + 1) in ("+", "-") for j in near
    )


def _has_other_sign(sentence: Sentence, own: int) -> bool:
    near = (i for i in range(max(0, own - _NEAR), own + _NEAR) if i != own and sentence.word(i) in ("+", "-"))
    return any(sentence.is_joined(i + 1) and sentence.word(i + 1).isalpha() for i in near)


def _turn_signs(sentence: Sentence) -> None:
    """Signs follow their findings in "fever (-) cough (+)", and lead them in "(-) fever (+) cough"."""
    signs = [cue for cue in sentence.cues if Role.SIGN in cue.roles and Role.SHORT not in cue.roles]
    trailing = bool(signs) and signs[-1].closing and signs[0].gap > 0
    for cue in signs:
        if trailing or (cue.closing and cue.gap):
            cue.roles = _TRAILING_MINUS if Role.NEGATED in cue.roles else _TRAILING_PLUS


def _choose_direction(sentence: Sentence, i: int) -> None:
    """Keep the roles that fit: "denied" looks ahead in "denied fever" and back in "fever was denied"."""
    cue = sentence.cues[i]
    if cue.has(Role.TWO_SIDED, Role.PREDICATE):
        return
    word, following = sentence.words[cue.stop - 1], sentence.word(cue.stop)
    if (word == "?" and sentence.is_a(2 * (sentence.word(1) == ":"), Role.QUESTION)) or (
        Role.NEGATED_AFTER in cue.roles and _is_awaited(sentence, i)
    ):
        cue.roles = _NOTHING
        return
    both = next((pair for pair in _BOTH_WAYS if pair <= cue.roles), None)
    after_be = sentence.touches(i, {Role.BE})
    passive = after_be and Role.NEGATED in cue.roles and word.endswith("ed") and following != "to"
    if word == "no" and cue.gap and sentence.words[-1] in ("no", "yes") and sentence.text.startswith("  ", cue.end):
        following = "."  # "Cough No  Rash Yes"
    if (
        word == "no"
        and sentence.word(cue.first - 1) == "="
        and (sentence.word(cue.stop + 1) == "=" or "yes" in sentence.words)
    ):
        following = "."  # "cough=no rash=yes"
    closing = following in ".,;)" if word == "no" else cue.closing or passive or (word, following) == ("?", ":")
    if both and closing and not sentence.touches(i, {Role.SUBJECT, Role.AND}):
        # "denies at this time any fever" and "has never in his life had gout" look both ways
        if after_be or Role.UNCERTAIN in both or Role.SHORT in cue.roles or following in ".,;)":
            cue.roles -= both - LOOKS_BACK
    elif both and sentence.touches(i, {Role.AND}) and following == ".":  # "was considered and excluded"
        cue.roles -= both - LOOKS_BACK
    elif both or not (
        closing or sentence.touches(i, {Role.IS}) or Role.NEGATED_NEXT in cue.roles or following[:1] == "x"
    ):
        cue.roles -= LOOKS_BACK


def _is_awaited(sentence: Sentence, i: int) -> bool:
    """As in "until the fever has resolved"."""
    if sentence.words[sentence.cues[i].first] in ("no", "not", "never"):
        return False
    for other in reversed(sentence.cues[max(0, i - 3) : i]):
        if not other.has(Role.IS, Role.THAT) or Role.AWAITS in other.roles:
            return Role.AWAITS in other.roles
    return False


def _doubt_exclusion(sentence: Sentence, i: int) -> bool:
    """A verb of exclusion leaves a doubt if anything before it denies or hedges it: "too limited to exclude"."""
    cues, cue = sentence.cues, sentence.cues[i]
    hedge = i
    for j in range(i - 1, -1, -1):
        if cue.first - cues[j].stop > _NEAR or not _ENDS_A_HEDGE.isdisjoint(cues[j].roles):
            break
        if cues[j].has(Role.HEDGE, Role.VERBAL) or (
            Role.NEGATED in cues[j].roles and sentence.touches(i, {Role.MODAL})
        ):
            hedge = j
    neither = sentence.words[cues[hedge].first] in ("neither", "nor")
    if Role.EXCLUDED in cue.roles and not neither:  # the hedge must be in the same verb phrase
        while hedge < i and (
            any(later.gap for later in cues[hedge + 1 : i + 1]) or not cues[hedge].has(Role.HEDGE, Role.VERBAL)
        ):
            hedge += 1
    if hedge == i:
        return False
    passive = cue.closing or sentence.word(cue.first - 1) == "be"
    for between in cues[hedge:i]:
        between.roles = between.roles & {Role.OR} or frozenset({Role.IS if passive else Role.PLAIN})
    cue.roles = frozenset({Role.UNCERTAIN_AFTER if passive else Role.UNCERTAIN})
    cue.begin = cue.begin if neither else cues[hedge].begin
    return True
