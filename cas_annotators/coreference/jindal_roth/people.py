"""The paper's two layers for people: sort mentions into patient, doctors and the rest, then link within each."""

from collections.abc import Sequence
from itertools import pairwise

from cas_annotators.coreference.mentions.items import Item
from cas_annotators.coreference.mentions.lists import Phrases, classes, stems
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.passes.clusters import Clusters
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.text.words import singular

_PATIENT, _DOCTOR, _REST = "patient", "doctor", "rest"
_MARGIN = 2  # words
_CONTEXT = 6  # words
_PRONOUNS = {
    word: person
    for person, words in {
        "first": "i me my mine myself we us our ours ourselves",
        "second": "you your yours yourself",
        "third": "he him his himself she her hers herself",
        "plural": "they them their themselves",
        "who": "who whom whose",
    }.items()
    for word in words.split()
}
# The list to which each class of roles.txt belongs.
_LISTS = {"clinician": _DOCTOR, "service": _DOCTOR} | dict.fromkeys(("patient", "female", "male", "young"), _PATIENT)


class PeopleRules:
    """One patient, several doctors and a few family members."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._cues = classes(knowledge, "jindal_roth")
        titles = classes(knowledge, "titles")
        self._doctor_titles = titles["doctor"] | titles["degree"]
        self._ignored = frozenset().union(*titles.values(), *classes(knowledge, "function_words").values())
        rows = (row for row in knowledge.rows("roles") if row[0] in _LISTS)
        self._roles = Phrases((stems(term), _LISTS[row[0]]) for row in rows for term in row[1:])

    def link(self, document: NoteWords, items: Sequence[Item], clusters: Clusters) -> None:
        """`items` are the note's people, in text order."""
        lists = self._sort_nouns(document, [item for item in items if not _pronoun(item)])
        self._sort_pronouns(document, items, lists)
        first: dict[tuple[str, str], Item] = {}
        for item in items:
            if lists[item] == _PATIENT:
                clusters.link(first.setdefault((_PATIENT, ""), item), item, "patient")
            elif (person := _pronoun(item)) in ("first", "second"):
                clusters.link(first.setdefault(("", person), item), item, "doctor-pronoun")
            elif not person:
                for token in self._tokens(item):
                    clusters.link(first.setdefault((lists[item], token), item), item, "lexical-match")
        for earlier, later in pairwise(item for item in items if lists[item] == _DOCTOR):
            if self._has_role(earlier) and not self._has_role(later) and _near(document, earlier, later):
                clusters.link(earlier, later, "role")

    def _tokens(self, item: Item) -> list[str]:
        """The words by which two mentions are similar: no title, stop word, punctuation or possessor."""
        return [word for word in _own_words(item) if word[0].isalnum() and word not in self._ignored]

    def _listed(self, item: Item) -> set[str]:
        return {name for _, _, name in self._roles.find([singular(word) for word in _own_words(item)])}

    def _has_role(self, item: Item) -> bool:
        return _DOCTOR in self._listed(item)

    def _sort_nouns(self, document: NoteWords, items: Sequence[Item]) -> dict[Item, str]:
        """By surface form, then by context, then by similarity to a mention that those two sorted."""
        lists = {item: self._by_surface(item) or self._by_context(document, item, "{} context") for item in items}
        by_token = {token: lists[item] for item in reversed(items) if lists[item] for token in self._tokens(item)}
        for item in items:
            lists[item] = lists[item] or next((by_token[t] for t in self._tokens(item) if t in by_token), _REST)
        return lists

    def _by_surface(self, item: Item) -> str:
        if self._has_role(item) or not self._doctor_titles.isdisjoint(_own_words(item)):
            return _DOCTOR
        return _PATIENT if self._listed(item) else ""

    def _by_context(self, document: NoteWords, item: Item, cue: str) -> str:
        """The list one of whose contexts, such as "seen by _", the item stands in. Punctuation is ignored."""
        before, after = document.words[max(0, item.first - _CONTEXT) : item.first], document.after(item, _CONTEXT)
        around = " ".join(word for word in ("", *before, "_", *after, "") if word not in (",", ":", "."))
        fits = (name for name in (_PATIENT, _DOCTOR) if any(f" {c} " in around for c in self._cues[cue.format(name)]))
        return next(fits, "")

    def _sort_pronouns(self, document: NoteWords, items: Sequence[Item], lists: dict[Item, str]) -> None:
        """A second person whose context is unclear follows the last clear one or, before any, the first."""
        clear = {item: self._by_context(document, item, "you {}") for item in items if _pronoun(item) == "second"}
        addressed = next(filter(None, clear.values()), _PATIENT)
        for previous, item in zip([None, *items], items, strict=False):
            person = _pronoun(item)
            if person == "second":
                lists[item] = addressed = clear[item] or addressed
            elif person == "who":
                follows_doctor = previous and lists[previous] == _DOCTOR and _near(document, previous, item)
                lists[item] = _DOCTOR if follows_doctor else _PATIENT
            elif person:
                lists[item] = {"first": _DOCTOR, "third": _PATIENT, "plural": _REST}[person]


def _pronoun(item: Item) -> str:
    return _PRONOUNS.get(item.words[0], "") if len(item.words) == 1 else ""


def _own_words(item: Item) -> Sequence[str]:
    """The words after a possessor: "the patient's mother" is not the patient."""
    return item.words[item.words.index("'s") + 1 :] if "'s" in item.words[:-1] else item.words


def _near(document: NoteWords, earlier: Item, later: Item) -> bool:
    return document.gap(earlier, later, _MARGIN) is not None
