"""Tie a note's chains to the entries that count, and find the clearest mention of each."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from cas_annotators.facts.entries import Entry, Linked, Reason, holds
from cas_annotators.note import Kind, Member
from cas_annotators.text.tokens import HIDDEN, split
from cas_annotators.text.vocabulary import WordLists
from cas_annotators.text.words import singular

# A mention that one of these rules linked says less than what it was linked to, however long it is.
_BACK_REFERENCES = frozenset({"general-mention", "broader-term", "shortened", "pronoun", "relative-pronoun"})
_DIAGNOSIS = "narrower-term"
_NAME, _INTRODUCTION, _ROLE, _DESCRIPTION, _PRONOUN = range(5)


class Link(NamedTuple):
    """An entry's place in a chain."""

    chain: int
    member: Member
    best: Entry  # the chain's clearest mention
    coded: Entry  # the clearest that has a concept, if any has


class ChainNamer:
    """Ranks the members of a chain by how well each would name it."""

    def __init__(self, knowledge: WordLists, pronouns: Iterable[str]) -> None:
        def words(name: str, skipped: int = 1) -> set[str]:
            return {word for row in knowledge.rows(name) for entry in row[skipped:] for word in split(entry)}

        self._grammar = words("function_words").union(pronouns)
        self._vague = self._grammar | {noun for row in knowledge.rows("general_mentions") for noun in row[2:]}
        self._titles, self._roles = words("titles"), words("roles") | words("relatives")
        self._person_rank = lru_cache(maxsize=10_000)(self._rank_person)

    def link(self, chains: Sequence[Sequence[Linked]]) -> dict[Entry, Link]:
        """The links by entry. Chains are numbered from 1, and an entry stays in the first that names it."""
        own = {entry for chain in chains for _, entry in chain}
        links: dict[Entry, Link] = {}
        for number, chain in enumerate(chains, 1):
            members = [(member, _heir(member, entry, own)) for member, entry in chain]
            ranked = [entry for _, entry in sorted(members, key=self._rank)]
            coded = next((entry for entry in ranked if entry.concepts), ranked[0])
            for member, entry in (*members, *chain):
                if entry not in links:
                    links[entry] = Link(number, member, ranked[0], coded)
        return links

    def _rank(self, linked: Linked) -> tuple[int, ...]:
        """Lowest for a name with a concept of its own and many words. Of equals the first wins."""
        member, entry = linked
        if entry.mention.kind is Kind.PERSON:
            return False, *self._person_rank(entry.words)
        words = sum(self._vague.isdisjoint((word, singular(word))) for word in entry.words.lower().split())
        return (
            entry.mention.kind is Kind.PRONOUN,
            not words,
            bool(entry.reason),
            member.rule in _BACK_REFERENCES,
            all(concept.broader for concept in entry.concepts),
            member.rule != _DIAGNOSIS,
            "," in entry.words,
            -words,
        )

    def _rank_person(self, phrase: str) -> tuple[int, int]:
        """A name; then "a 58-year-old woman"; then "the patient" or "her father"; then the shortest description."""
        tokens = split(phrase)
        words = [word for word in tokens if word not in self._grammar and (word[0].isalnum() or word == HIDDEN)]
        others = [word for word in words if self._roles.isdisjoint((word, singular(word)))]
        if not words:
            return _PRONOUN, 0
        if not others:
            return _ROLE, 0
        if any(word[0].isdigit() for word in tokens[:2]) and "," not in tokens:
            return _INTRODUCTION, 0
        is_titled = not self._titles.isdisjoint((words[0], words[-1]))
        is_proper = others == words and tokens[0] == words[0] != HIDDEN and phrase[0].isupper()
        return (_NAME, -len(words)) if is_titled or is_proper else (_DESCRIPTION, len(tokens))


def _heir(member: Member, entry: Entry, chained: set[Entry]) -> Entry:
    """The row that takes a superseded member's place: only one that the linked phrase itself names."""
    if len(entry.successors) != 1 or entry.successors[0] in chained or entry.reason is Reason.REPLACED:
        return entry
    heir = entry.successors[0]
    return heir if heir.span[1] == entry.span[1] or holds((member.begin, member.end), heir.span) else entry
