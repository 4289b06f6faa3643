"""Read what the text around a problem, test or treatment says of it: status, owner, time and result."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from cas_annotators.coreference.mentions.items import Item, Type
from cas_annotators.coreference.mentions.lists import Words
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.resources import Resources
from cas_annotators.coreference.mentions.times import time_of
from cas_annotators.note import Reading, Status

_DEFINITE = frozenset({"the", "this", "that", "these", "those", "his", "her", "your", "their", "'s"})
_VALUE = re.compile(r"\d+(?:[.,]\d+)*(?:/\d+)?(?![\d/]|-\d+-|\s(?:day|week|month|year|hour))")
_RESOLVED = frozenset({"resolved", "resolution", "subsided"})
_AS_NEEDED = frozenset({"prn", "p.r.n", "needed"})
_WARNINGS = frozenset({"return", "call"})
_EARLIER = frozenset({"previous", "prior", "remote"})


class Owner(NamedTuple):
    """The relative named nearest to a mention. If not `certain`, the mention's status says whether it is theirs."""

    role: str
    certain: bool


@dataclass(frozen=True)
class Setting:
    """What the concepts of one note share."""

    document: NoteWords
    resources: Resources
    senses: Mapping[str, Words]  # of the note's abbreviations


class Concept:
    """A problem, test or treatment in its note. Its context is read only if a link is considered, as few are."""

    def __init__(self, item: Item, setting: Setting, owner: Owner, following: Item | None) -> None:
        """`following` is the next problem, test or treatment."""
        self.item = item
        self._document = setting.document
        self._resources = setting.resources
        self._owner = owner
        read = setting.resources.meanings.read
        self.meaning = read(item.words, item.type, setting.senses)
        if following and self._takes_object(following):
            self.meaning = read((*item.words, "of", *following.words), item.type, setting.senses)
        self.parse = self.meaning.parse
        item.traits, item.parts = self.meaning.traits, self.meaning.sites

    def _takes_object(self, following: Item) -> bool:
        """A bare "repair" says too little without the "of the hernia" that follows it."""
        bare = self.item.type is not Type.PROBLEM and len(self.meaning.said) == 1
        return bare and self._document.gap(self.item, following, 2) in ("of", "of the")

    @cached_property
    def definite(self) -> bool:
        """Whether "the", "this" or a possessor presents it as known."""
        return not _DEFINITE.isdisjoint(self.item.words[:3]) or self._document.previous(self.item) in _DEFINITE

    @cached_property
    def _before(self) -> list[str]:
        return self._document.before(self.item, 5)

    @cached_property
    def _status(self) -> Status:
        item = self.item
        if isinstance(item.mention, Reading):
            return item.mention.status
        return self._resources.status.read(self._document.text, [(item.begin, item.end)], item.mention.status)

    @cached_property
    def negated(self) -> bool:
        """What has resolved is still the problem that it was, and "the catheter" exists under any "not"."""
        if not self._status.negated:
            return False
        if self.item.type is Type.PROBLEM:
            return _RESOLVED.isdisjoint((*self._before, *self._document.after(self.item, 4)))
        return not self.definite and self._before[-1:] != ["with"]

    @cached_property
    def hypothetical(self) -> bool:
        """As in "call for any fever", but not in "as needed for pain"."""
        if self.item.type is not Type.PROBLEM or not self._status.conditional or self.definite:
            return False
        return _AS_NEEDED.isdisjoint(self._before) or not _WARNINGS.isdisjoint(self._before)

    @cached_property
    def planned(self) -> bool:
        """As in "will check a CBC"."""
        verb = not self._resources.cues["plan verb"].isdisjoint(self._before)
        return verb or self.item.section in ("plan", "instructions")

    @cached_property
    def value(self) -> str:
        """The result that follows a test's name, or ""."""
        document, skipped = self._document, self._resources.cues["before a value"]
        after = document.after(self.item, 6)
        start = next((i for i, word in enumerate(after) if word not in skipped), None)
        match = None if start is None else _VALUE.match(document.text, document.begins[self.item.stop + start])
        return match[0] if match else ""

    @cached_property
    def facts(self) -> dict[object, object]:
        """All that vetoes a link to a cluster that says otherwise."""
        item, owner = self.item, self._owner
        theirs = owner.certain or self._status.subject != "patient"
        facts: dict[object, object] = {
            "negated": self.negated,
            "subject": (owner.role or self._status.subject) if theirs else "patient",
        }
        if self.meaning.general != "operation":  # "the procedure" may be a test
            facts["type"] = item.type
        if self.meaning.labels:
            facts["labels"] = self.meaning.labels
        if item.type is Type.TREATMENT:
            facts["allergen"] = item.section == "allergies"
        if item.type is Type.TEST and self.value:
            facts["value"] = self.value
        return facts | self._occasion()

    def _occasion(self) -> dict[object, object]:
        """When a test or an operation was done; for a problem, only a date that follows it: "a stroke in 2004"."""
        item = self.item
        if item.type is Type.PROBLEM:
            dated = self._document.next(item) in ("in", "on")
            return time_of(self._document, item, attached=True) if dated else {}
        if item.type is not Type.TEST and not self.meaning.operation:
            return {}
        facts = time_of(self._document, item, attached=False)
        if self._is_past(facts):
            facts["past"] = True
        elif item.section == "procedures" or (item.type is Type.TEST and self.planned and not self.definite):
            facts["past"] = False
        return facts

    def _is_past(self, time: Mapping[object, object]) -> bool:
        """Whether a test or an operation belongs to the patient's history."""
        return (
            str(time.get("relative")).endswith(("years ago", "year ago"))
            or self.item.section == "past"
            or not _EARLIER.isdisjoint(self.parse.modifiers)
            or (self.item.type is Type.TEST and self._before[-2:] == ["history", "of"])
        )
