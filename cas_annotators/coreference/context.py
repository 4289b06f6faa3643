"""Read what the text around a problem, test or treatment says of it: status, owner, time and result."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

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
_BEFORE_A_VALUE = frozenset({"is", "was", "were", "of", ":", "at", "=", "to", "now", "about", "level", "today"})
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
    hypothetical: bool = False


class ContextReader:
    """Parses items, and records on each the facts that veto a link."""

    def __init__(self, document: Document, resources: Resources, senses: Mapping[str, Words]) -> None:
        self._document = document
        self._resources = resources
        self._parser = resources.parser
        self._senses = senses

    def read(self, item: Item, following: Item | None, owner: str) -> Concept:
        """`following` is the next problem, test or treatment; `owner` the person other than the patient last named."""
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
            operation=item.type is Type.TREATMENT and self._is_operation(spelled, parse),
        )
        self._read_status(concept, owner)
        self._read_occasion(concept)
        if labels := frozenset(word for word in parse.rest if is_label(word)):
            item.facts["labels"] = labels
        return concept

    def _general(self, item: Item, parse: Parse) -> str:
        type_, class_ = self._resources.general.get(parse.rest, ("", ""))
        bare = not (parse.parts or parse.locations)
        return class_ if bare and (type_ == item.type or class_ == "operation") else ""

    def _takes_object(self, item: Item, parse: Parse, following: Item) -> bool:
        """ "Repair" says too little without the "of the hernia" that follows it."""
        gap = self._document.gap(item, following, 2)
        return item.type is not Type.PROBLEM and len(parse.rest) == 1 and not parse.parts and gap in ("of", "of the")

    def _is_operation(self, spelled: Words, parse: Parse) -> bool:
        listed = self._resources.cues["operation"]
        return parse.head in listed or spelled[-1] in listed or bool(_OPERATION.fullmatch(parse.head))

    def _read_status(self, concept: Concept, owner: str) -> None:
        item = concept.item
        status = item.mention.status
        if not isinstance(item.mention, Reading):
            status = self._resources.status.read(self._document.text, [(item.begin, item.end)], status)
        if item.type is Type.PROBLEM:
            item.facts["negated"] = status.negated
            as_needed = not {"prn", "p.r.n", "needed"}.isdisjoint(self._document.before(item, 4))
            concept.hypothetical = status.conditional and not concept.definite and not as_needed
        else:
            item.facts["negated"] = status.negated and not concept.definite
            item.facts["allergen"] = item.section == "allergies"
        item.facts["subject"] = "patient" if status.subject == "patient" else owner or status.subject

    def _read_occasion(self, concept: Concept) -> None:
        item = concept.item
        if item.type is Type.TEST:
            after = self._document.after(item, 4)
            value = next((word for word in after if word not in _BEFORE_A_VALUE), "")
            if value[:1].isdigit() and "/" not in self._document.text[item.end : item.end + 16].partition("/")[2][:3]:
                item.facts["value"] = value
        if item.type is Type.TEST or concept.operation:
            item.facts.update(self._time(item, _TIME_REACH))
        elif item.type is Type.PROBLEM and self._document.next(item) in ("in", "on"):
            item.facts.update(self._time(item, 0))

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
