"""Tell how well a concept fits a phrase and its kind."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.mapping.rewording import rewording_of
from cas_annotators.mapping.terms import key, words
from cas_annotators.note import Concept, Kind

_KINDS = {kind.value: kind for kind in Kind}
# Kinds that the tools and the terminologies do not tell apart in the same way.
_FAMILIES = (
    {Kind.DISORDER, Kind.FINDING},
    {Kind.TEST, Kind.TREATMENT, Kind.PROCEDURE},
    {Kind.TEST, Kind.LAB, Kind.PROCEDURE},
    {Kind.TREATMENT, Kind.DRUG},
    {Kind.LAB, Kind.FINDING, Kind.DISORDER},  # "low blood sugar"
    {Kind.TEST, Kind.FINDING},  # "heart rate"
)


def agree(kind: Kind, other: Kind) -> bool:
    """Whether one thing can be of both kinds: a disorder and a finding, but not a finding and a body part."""
    return kind is other or any({kind, other} <= family for family in _FAMILIES)


def kinds_of(concepts: Iterable[Concept], knowledge: Knowledge) -> list[Kind]:
    """The kinds of the concepts' semantic types, in the order of `semantic_types.txt`."""
    types = _semantic_types(knowledge)
    return [kind for _, kind in sorted(types[tui] for concept in concepts for tui in concept.tuis if tui in types)]


def by_fit(concepts: Sequence[Concept], phrase: str, kind: Kind, knowledge: Knowledge) -> tuple[Concept, ...]:
    """The concepts of a mention with the words `phrase`, the best first: for "fever", Fever before Forced expiration.

    They are ordered by whether their type agrees with `kind`, then by how near their name is to the phrase, then by
    the order of `semantic_types.txt`. Equals keep their order.
    """
    return tuple(concepts) if len(concepts) < 2 else _ordered(tuple(concepts), phrase, kind, knowledge)


@lru_cache(maxsize=5_000)
def _ordered(concepts: tuple[Concept, ...], phrase: str, kind: Kind, knowledge: Knowledge) -> tuple[Concept, ...]:
    types, own = _semantic_types(knowledge), words(phrase)
    levels = [{key(form) for form in level} for level in rewording_of(knowledge).synonyms(own)]
    related = {word for level in levels for form in level for word in form.split()}

    def distance(concept: Concept) -> tuple[bool, int, float, int]:
        kinds, name = kinds_of([concept], knowledge), key([w for w in words(concept.name) if w != "structure"])
        shared = sum(word in related for word in name.split())
        return (
            bool(kinds) and kind is not Kind.OTHER and not any(agree(kind, other) for other in kinds),
            next((swaps for swaps, level in enumerate(levels) if name in level), len(levels)),
            -shared / len(name.split()) if shared else 0,
            min((types[tui][0] for tui in concept.tuis if tui in types), default=len(types)),
        )

    return tuple(sorted(concepts, key=distance))


@cache
def _semantic_types(knowledge: Knowledge) -> dict[str, tuple[int, Kind]]:
    """The place in the list, and the kind, of each TUI."""
    listed = [(tui, _KINDS[kind]) for kind, *tuis in knowledge.rows("semantic_types") if kind in _KINDS for tui in tuis]
    return {tui.upper(): (place, kind) for place, (tui, kind) in enumerate(listed)}
