"""The facts of a thing that veto a link to a cluster which says otherwise. `table.Veto` words them."""

from collections.abc import Iterable

from cas_annotators.coreference.mentions.context import Thing
from cas_annotators.coreference.mentions.items import Type
from cas_annotators.coreference.passes.table import Veto

Facts = dict[object, object]


def facts(thing: Thing) -> Facts:
    """By veto, or by a veto and the scope within which its values can be compared."""
    item, meaning, label = thing.item, thing.meaning, thing.label
    if item.type is Type.PRONOUN or thing.alias:
        return {}
    found: Facts = {Veto.SUBJECT: thing.subject}
    if not thing.definite or item.type is not Type.PROBLEM:
        found[Veto.NEGATION] = thing.negated
    if meaning.labels:
        found[Veto.LEVEL] = meaning.labels
    if item.type is Type.PROBLEM and not thing.definite:
        found[Veto.WARNING] = thing.hypothetical
        if thing.sizes:
            found[Veto.SIZE] = max(thing.sizes)
        if any(label.place) and not meaning.sites:
            found[Veto.SUB_HEADING, label.section] = label.place
    if item.type is Type.TREATMENT:
        found[Veto.ALLERGEN] = item.section == "allergies"
    if thing.value:
        found[Veto.RESULT] = thing.value
    if thing.time and _is_dated(thing):
        found[Veto.TIME, thing.time.kind] = thing.time.value
    if thing.episode in ("past", "present"):
        found[Veto.EPISODE] = thing.episode
    return found


def _is_dated(thing: Thing) -> bool:
    """A test or an operation happens once. A problem has a time only if one follows it: "a stroke in 2004"."""
    if thing.item.type is Type.TEST or "operation" in thing.meaning.classes:
        return True
    attached = thing.time is not None and thing.time.word == thing.item.stop
    return attached and not thing.definite and thing.after[0] in ("in", "on")


def takes_over(later: Thing, newest: Thing) -> bool:
    """`Veto.NEWER`: right after "right knee pain" is brought in, "the knee pain" is not the left one of before."""
    brought_in = not (newest.definite or newest.negated) and later.item.sentence - newest.item.sentence <= 1
    return later.definite and brought_in and later.meaning.said < newest.meaning.said


def starts_anew(later: Thing, earlier: Thing) -> bool:
    """`Veto.EPISODE` where the order matters: "a repeat CT", or a drug that is begun after a course of it has ended."""
    if later.definite or later.alias or later.item.type is Type.PRONOUN:
        return False
    return (later.another and not earlier.another) or (earlier.episode, later.episode) == ("ended", "present")


def picks_from_a_list(later: Thing, earlier: Thing, rivals: Iterable[Thing]) -> bool:
    """`Veto.LISTED`: "the antibiotic" after "vancomycin and cefepime" may be either."""
    return _fits_vaguely(later, earlier) and any(
        _are_joined(earlier, rival) and _fits_vaguely(later, rival) for rival in rivals
    )


def _fits_vaguely(later: Thing, earlier: Thing) -> bool:
    meaning = later.meaning
    if later.item.type is Type.PRONOUN:
        return later.item.words == ("it",)
    is_broader = bool(meaning.general) or not meaning.names.isdisjoint(earlier.meaning.broader)
    return later.definite and is_broader and meaning.said.isdisjoint(earlier.meaning.said)


def _are_joined(one: Thing, other: Thing) -> bool:
    first, second = (one, other) if one.item.first < other.item.first else (other, one)
    alike = first.item.type is second.item.type
    return alike and first.item.stop + 1 == second.item.first and first.after[:1] == ["and"]
