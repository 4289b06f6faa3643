"""Tie a note's chains to the entries that count, and find the mention that says most in each."""

from collections.abc import Sequence
from dataclasses import dataclass

from cas_annotators.facts.counter import Entry, Reason, holds
from cas_annotators.note import Concept, Kind, Member
from cas_annotators.text.words import singular

# A mention that one of these rules linked says less than what it was linked to, however long it is.
_BACK_REFERENCES = frozenset({"general-mention", "broader-term", "shortened", "pronoun", "relative-pronoun"})

Linked = tuple[Member, Entry]


@dataclass(frozen=True, slots=True)
class Link:
    """An entry's place in a chain."""

    chain: int
    rule: str
    best: Entry  # the chain's most informative mention
    concepts: tuple[Concept, ...]  # of the most informative one that has any


def link(text: str, chains: Sequence[Sequence[Linked]], vague_words: frozenset[str]) -> dict[Entry, Link]:
    """The links by entry. Chains are numbered from 1, and an entry stays in the first that names it."""
    own = {entry for chain in chains for _, entry in chain}
    links: dict[Entry, Link] = {}
    for number, chain in enumerate(chains, 1):
        members = [(member, _heir(member, entry, own)) for member, entry in chain]
        ranked = [entry for _, entry in sorted(members, key=lambda pair: _rank(text, pair, vague_words))]
        concepts = next((entry.concepts for entry in ranked if entry.concepts), ())
        for member, entry in (*members, *chain):
            links.setdefault(entry, Link(number, member.rule, ranked[0], concepts))
    return links


def _heir(member: Member, entry: Entry, chained: set[Entry]) -> Entry:
    """The row that takes a superseded member's place: only one that the linked phrase itself names."""
    if len(entry.successors) != 1 or entry.successors[0] in chained:
        return entry
    heir = entry.successors[0]
    is_named = holds((member.begin, member.end), heir.span) or heir.mention.end == entry.mention.end
    return heir if is_named and entry.reason is not Reason.REPLACED else entry


def _rank(text: str, linked: Linked, vague_words: frozenset[str]) -> tuple[int, ...]:
    """Lowest for a name with a concept of its own and many words. Of equals the first wins."""
    member, entry = linked
    words = sum(vague_words.isdisjoint((word, singular(word))) for word in entry.words(text).lower().split())
    is_pronoun = entry.mention.kind is Kind.PRONOUN
    is_coded = any(not concept.broader for concept in entry.concepts)
    return is_pronoun, not words, bool(entry.reason), member.rule in _BACK_REFERENCES, not is_coded, -words
