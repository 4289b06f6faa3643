"""Read what the text around a problem, test or treatment says of it: status, owner, time and result."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from cas_annotators.coreference.document import Document, Item, Type
from cas_annotators.coreference.lists import Words
from cas_annotators.coreference.parsing import Parse, is_label
from cas_annotators.coreference.resources import Resources
from cas_annotators.note import Reading

DEFINITE = frozenset({"the", "this", "that", "these", "those", "his", "her", "your", "their", "'s"})
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_TIME = re.compile(
    rf"""\b(?:
      (?P<date>\d\d?/\d\d?(?=/\d\d)|(?<=\bon\s)\d\d?/\d\d?\b|\d{{4}}-\d\d-\d\d|{_MONTH}\s\d\d?\b)
    | (?:in|of|from)\s(?:{_MONTH}\s(?:of\s)?)?(?P<year>(?:19|20)\d\d)\b
    | (?:day|pod)\s(?:\#\s?|number\s)?(?P<day>\d+)\b
    | (?:on|at|upon|of|to)\s(?P<stay>admission|discharge)\b
    | (?P<relative>today|yesterday|tomorrow|last\s(?:week|month|year)|\w+\s(?:days?|weeks?|months?|years?)\sago)\b
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_TIME_REACH = 120  # characters
_BEFORE_A_VALUE = frozenset(
    {
        "is",
        "was",
        "were",
        "of",
        ":",
        "at",
        "=",
        "to",
        "now",
        "about",
        "level",
        "today",
        "back",
        "up",
        "down",
        "on",
        "admission",
        "discharge",
    }
)
_VALUE = re.compile(r"\d+(?:[.,]\d+)*(?:/\d+)?(?![\d/]|-\d+-|\s(?:day|week|month|year|hour))")
_RESOLVED = frozenset({"resolved", "resolution", "subsided"})
_AS_NEEDED = frozenset({"prn", "p.r.n", "needed"})
_WARNINGS = frozenset({"return", "call"})
_EARLIER = frozenset({"previous", "prior", "remote"})
_PLANS = frozenset({"plan", "instructions"})
_OPERATION = re.compile(r".{2,}(?:ectomy|otomy|ostomy|plasty|scopy|pexy|rrhaphy|desis|centesis|tripsy)")


@dataclass(slots=True, eq=False)
class Concept:
    """A problem, test or treatment with its parse."""

    item: Item
    spelled: Words
    parse: Parse
    said: frozenset[str]  # its remaining words, body parts and locations
    definite: bool
    another: bool  # "a repeat CT", "other tumors"
    general: str  # the class of a general mention, or ""
    operation: bool
    hypothetical: bool = False  # "call for any fever"
    planned: bool = False  # "will check a CBC"


class Owner(NamedTuple):
    """The relative named nearest to a mention. If not `certain`, the mention's status says whether it is theirs."""

    role: str
    certain: bool


class ContextReader:
    """Parses items, and records on each the facts that veto a link."""

    def __init__(self, document: Document, resources: Resources, senses: Mapping[str, Words]) -> None:
        self._document = document
        self._resources = resources
        self._parser = resources.parser
        self._senses = senses

    def read(self, item: Item, following: Item | None, owner: Owner) -> Concept:
        """`following` is the next problem, test or treatment."""
        spelled = self._parser.spell(item.words, self._senses)
        parse = self._parser.parse(spelled)
        general = self._general(item, parse)
        if following and self._takes_object(item, parse, following):
            spelled += ("of", *self._parser.spell(following.words, self._senses))
            parse, general = self._parser.parse(spelled), ""
        opposites = self._resources.opposites
        item.parts = parse.parts
        item.traits = frozenset(term for term in (*parse.locations, *parse.modifiers, *parse.rest) if term in opposites)
        concept = Concept(
            item,
            spelled,
            parse,
            said=parse.parts.union(parse.rest, parse.locations),
            definite=not DEFINITE.isdisjoint((*item.words[:3], self._document.previous(item))),
            another=not parse.modifiers.isdisjoint(self._parser.modifiers["another"]),
            general=general,
            operation=item.type is not Type.PROBLEM and self._is_operation(spelled, parse),
        )
        if general != "operation":  # "the procedure" may be a test
            item.facts["type"] = item.type
        self._read_status(concept, owner)
        self._read_occasion(concept)
        if labels := frozenset(word for word in parse.rest if is_label(word)):
            item.facts["labels"] = labels
        return concept

    def _general(self, item: Item, parse: Parse) -> str:
        type_, class_ = self._resources.general.get(parse.rest, ("", ""))
        bare = not (parse.parts or parse.locations or parse.modifiers - {"surgical", "operative", "current", "present"})
        return class_ if bare and (type_ == item.type or class_ == "operation") else ""

    def _takes_object(self, item: Item, parse: Parse, following: Item) -> bool:
        """ "Repair" says too little without the "of the hernia" that follows it."""
        gap = self._document.gap(item, following, 2)
        return item.type is not Type.PROBLEM and len(parse.rest) == 1 and not parse.parts and gap in ("of", "of the")

    def _is_operation(self, spelled: Words, parse: Parse) -> bool:
        listed = self._resources.cues["operation"]
        return parse.head in listed or spelled[-1] in ("surgery", "procedure") or bool(_OPERATION.fullmatch(parse.head))

    def _read_status(self, concept: Concept, owner: Owner) -> None:
        item, document = concept.item, self._document
        status = item.mention.status
        if not isinstance(item.mention, Reading):
            status = self._resources.status.read(document.text, [(item.begin, item.end)], status)
        before = document.before(item, 5)
        if item.type is Type.PROBLEM:
            # What has resolved is no longer there, but is the problem that was.
            item.facts["negated"] = status.negated and _RESOLVED.isdisjoint((*before, *document.after(item, 4)))
            as_needed = not _AS_NEEDED.isdisjoint(before) and _WARNINGS.isdisjoint(before)
            concept.hypothetical = status.conditional and not concept.definite and not as_needed
        else:
            item.facts["negated"] = status.negated and not concept.definite and before[-1:] != ["with"]
            item.facts["allergen"] = item.section == "allergies"
            if item.type is Type.TEST and before[-2:] == ["history", "of"]:
                item.facts["past"] = True
            concept.planned = not self._resources.cues["plan verb"].isdisjoint(before) or item.section in _PLANS
        theirs = owner.certain or status.subject != "patient"
        item.facts["subject"] = (owner.role or status.subject) if theirs else "patient"

    def _read_occasion(self, concept: Concept) -> None:
        item = concept.item
        if item.type is Type.TEST and (value := self._value(item)):
            item.facts["value"] = value
        if item.type is Type.TEST or concept.operation:
            item.facts.update(self._time(item, _TIME_REACH))
            if (past := self._is_past(concept)) or item.section == "procedures" or self._is_ordered(concept):
                item.facts.setdefault("past", past)
        elif item.type is Type.PROBLEM and self._document.next(item) in ("in", "on"):
            item.facts.update(self._time(item, 0))

    def _is_past(self, concept: Concept) -> bool:
        """Whether an operation or a test belongs to the patient's history."""
        ago = str(concept.item.facts.get("relative")).endswith(("years ago", "year ago"))
        return ago or concept.item.section == "past" or not _EARLIER.isdisjoint(concept.parse.modifiers)

    def _is_ordered(self, concept: Concept) -> bool:
        return concept.item.type is Type.TEST and concept.planned and not concept.definite

    def _value(self, item: Item) -> str:
        """The result that follows a test's name."""
        after = self._document.after(item, 6)
        start = next((i for i, word in enumerate(after) if word not in _BEFORE_A_VALUE), len(after))
        match = _VALUE.match(self._document.text, self._document.begins[item.stop + start]) if after[start:] else None
        return match[0] if match else ""

    def _time(self, item: Item, reach: int) -> dict[object, object]:
        """The time that is named right after an item or, failing that, last before it in its sentence."""
        document = self._document
        low, high = document.bounds(item.sentence)
        stop = min(high, item.stop + 8)
        match = _TIME.search(document.text, item.end, document.ends[stop - 1]) if stop > item.stop else None
        if match and document.text.count(" ", item.end, match.start()) > (4 if reach else 2):
            match = None
        if not match and reach:
            earlier = _TIME.finditer(document.text, max(document.begins[low], item.begin - reach), item.begin)
            match = next(reversed(list(earlier)), None)
        if not match or not match.lastgroup or (not reach and match.lastgroup not in ("date", "year")):
            return {}
        return {match.lastgroup: _day(match[match.lastgroup].lower())}


def _day(text: str) -> str:
    """One spelling for "July 3", "07/03" and "2008-07-03"."""
    months = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
    numbers = [str(int(number)) for number in re.findall(r"\d{1,9}", text)][-2:]
    month = [str(months.index(text[:3]) + 1)] if text[:3] in months else []
    return "/".join(month + numbers) if numbers and "ago" not in text else text
