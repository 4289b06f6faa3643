"""Jindal and Roth's two layers for people: sort mentions into patient, doctors and the rest, then link within each."""

from collections.abc import Sequence
from itertools import pairwise

from cas_annotators.coreference.mentions.items import Item
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.person_reader import GENDERS, in_context
from cas_annotators.coreference.mentions.resources import Resources
from cas_annotators.coreference.passes.clusters import Clusters

PATIENT, DOCTOR, REST = "patient", "doctor", "rest"
_MARGIN = 2  # words


class PaperPeopleLinker:
    """One patient, several doctors and a few family members."""

    def __init__(self, document: NoteWords, resources: Resources, clusters: Clusters) -> None:
        self._document = document
        self._cues = resources.cues
        self._persons = resources.persons
        self._clusters = clusters

    def link(self, items: Sequence[Item]) -> None:
        """`items` are the note's people, in text order."""
        lists = self._sort_nouns([item for item in items if not self._pronoun(item)])
        self._sort_pronouns(items, lists)
        first: dict[tuple[str, str], Item] = {}
        for item in items:
            if lists[item] == PATIENT:
                self._clusters.link(first.setdefault((PATIENT, ""), item), item, "patient")
            elif (pronoun := self._pronoun(item)) in ("i", "we", "you"):
                key = (DOCTOR, "second person" if pronoun == "you" else "first person")
                self._clusters.link(first.setdefault(key, item), item, "doctor-pronoun")
            elif not pronoun:
                for token in self._tokens(item):
                    self._clusters.link(first.setdefault((lists[item], token), item), item, "lexical-match")
        doctors = [item for item in items if lists[item] == DOCTOR]
        for earlier, later in pairwise(doctors):
            roles = [bool(self._persons.read(item.words).role) for item in (earlier, later)]
            if roles == [True, False] and self._document.gap(earlier, later, _MARGIN) is not None:
                self._clusters.link(earlier, later, "role")

    def _pronoun(self, item: Item) -> str:
        return self._persons.read(item.words).pronoun

    def _tokens(self, item: Item) -> list[str]:
        """The words by which two mentions are similar: no title, stop word or punctuation."""
        ignored = self._cues.function_words
        return [w for w in item.words if w[0].isalnum() and w not in self._persons.titles and w not in ignored]

    def _sort_nouns(self, items: Sequence[Item]) -> dict[Item, str]:
        """By surface form, then by context, then by similarity to a mention that those two sorted."""
        lists = {item: self._by_surface(item) or self._by_context(item) for item in items}
        by_token = {token: lists[item] for item in reversed(items) if lists[item] for token in self._tokens(item)}
        for item in items:
            lists[item] = lists[item] or next((by_token[t] for t in self._tokens(item) if t in by_token), REST)
        return lists

    def _by_surface(self, item: Item) -> str:
        person = self._persons.read(item.words)
        if person.category in ("clinician", "service"):
            return DOCTOR
        if person.category == "relative":
            return REST
        return PATIENT if person.category in (PATIENT, "described") and not person.plural else ""

    def _by_context(self, item: Item) -> str:
        for name in (PATIENT, DOCTOR):
            if in_context(self._document, item, self._cues[f"{name} context"]):
                return name
        return ""

    def _sort_pronouns(self, items: Sequence[Item], lists: dict[Item, str]) -> None:
        addressed = self._sort_second_person([item for item in items if self._pronoun(item) == "you"])
        for previous, item in zip([None, *items], items, strict=False):
            pronoun = self._pronoun(item)
            if pronoun in ("i", "we"):
                lists[item] = DOCTOR
            elif pronoun == "you":
                lists[item] = addressed[item]
            elif pronoun == "who":
                near = (
                    previous and lists[previous] == DOCTOR and self._document.gap(previous, item, _MARGIN) is not None
                )
                lists[item] = DOCTOR if near else PATIENT
            elif pronoun:
                lists[item] = PATIENT if pronoun in GENDERS else REST

    def _sort_second_person(self, items: Sequence[Item]) -> dict[Item, str]:
        """One whose context is unclear follows the last clear one or, before any, the first."""
        clear = {
            item: name
            for item in items
            for name in (PATIENT, DOCTOR)
            if in_context(self._document, item, self._cues[f"you {name}"])
        }
        current = next(iter(clear.values()), PATIENT)
        return {item: (current := clear.get(item, current)) for item in items}
