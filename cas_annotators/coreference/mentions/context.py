"""Read what the text around a problem, test or treatment says of it: status, owner, time, place, size and result."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cas_annotators.coreference.mentions import abbreviations
from cas_annotators.coreference.mentions.items import KINDS, Item, Type
from cas_annotators.coreference.mentions.meaning import Meaning
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.places import NO_LABEL, NOWHERE, Label, Place, Places
from cas_annotators.coreference.mentions.resources import Resources
from cas_annotators.coreference.mentions.times import Time, Times
from cas_annotators.note import Reading, Span, Status

ConceptIds = Callable[[str], Iterable[str]]  # of a phrase, in the user's dictionary
WINDOW = 6  # words on each side
_DETERMINERS = {
    word: name
    for name, words in {
        "the": ("the",),
        "this": ("this", "that", "these", "those", "both", "said", "above", "same"),
        "his": ("his", "her", "your", "their", "my", "its", "'s"),
        "a": ("a", "an", "one"),
        "any": ("any", "no"),
        "some": ("some", "several", "multiple"),
    }.items()
    for word in words
}
_VALUE = re.compile(r"\d+(?:[.,]\d+)*(?:/\d+)?(?![\d/]|-\d+-|\s(?:day|week|month|year|hour))", re.IGNORECASE)
_CONTRASTS = frozenset({"acute", "chronic", "left", "right"})
_AS_NEEDED = frozenset({"prn", "p.r.n", "needed"})
_WARNINGS = frozenset({"return", "call"})
_NO_STATUS = Status()


class Owner(NamedTuple):
    """The relative named nearest to a mention. If not `certain`, the mention's status says whether it is theirs."""

    role: str
    certain: bool


@dataclass(slots=True, eq=False)
class Thing:
    """A problem, test or treatment, or a pronoun for one, with all that its note says of it."""

    item: Item
    meaning: Meaning
    before: list[str]  # the words around it, in its sentence
    after: list[str]
    determiner: str  # a value of _DETERMINERS, or ""
    definite: bool  # "the", "this" or a possessor presents it as known
    status: Status = _NO_STATUS
    label: Label = NO_LABEL
    defined: bool = False  # it holds an abbreviation that the note defines
    alias: bool = False  # it names the thing just before it again
    renamed: bool = False  # it has the meaning of another name of its concept
    subject: str = ""
    negated: bool = False
    hypothetical: bool = False  # "call for any fever"
    planned: bool = False  # "will check a CBC"
    another: bool = False  # "a repeat CT", "a second course of amoxicillin"
    value: str = ""  # the result that follows a test's name
    time: Time | None = None
    episode: str = ""  # "past" if it is over, "present" if it is new
    traits: frozenset[str] = frozenset()  # those of its meaning, and "chronic" if its sentence says so
    near: Place = NOWHERE
    sizes: frozenset[int] = frozenset()
    concepts: frozenset[str] = frozenset()  # ids, from upstream and from the user's dictionary


class ContextReader:
    """Makes a `Thing` of each item of one note. Many are never candidates, so their context is read only on demand."""

    def __init__(
        self, document: NoteWords, resources: Resources, owners: Mapping[Item, Owner], ids: ConceptIds | None = None
    ) -> None:
        self.document = document
        self.resources = resources
        self._cues = resources.cues
        self._owners = owners
        self._ids = ids
        self._times = Times(document)
        self._places = Places(document, resources)
        self._first_names: dict[tuple[Type, str], Meaning] = {}  # of each concept
        self._unread: dict[Thing, Span] = {}  # with the words that lie between its neighbours

    def things(self, items: Sequence[Item]) -> list[Thing]:
        """What the words of each item say. The items are in text order, and none is a person."""
        document = self.document
        named = [item for item in items if item.type is not Type.PRONOUN]
        defined = abbreviations.defined(document, self.resources)
        senses = abbreviations.inferred(document, named, self.resources) | defined
        things = {item: self._start(item, senses) for item in items}
        for previous, item, following in zip([None, *named], named, [*named[1:], None], strict=False):
            thing = things[item]
            self._unread[thing] = (
                previous.stop if previous else 0,
                following.first if following else len(document.words),
            )
            if following and self._takes_object(thing, following):
                thing.meaning = self.resources.meanings.read((*item.words, "of", *following.words), item.type, senses)
            thing.alias = previous is not None and self._names_again(things[previous], thing)
            if defined:
                thing.defined = not defined.keys().isdisjoint(item.words)
            if item.mention.concepts or self._ids:
                self._read_concepts(thing)
        return list(things.values())

    def _names_again(self, earlier: Thing, later: Thing) -> bool:
        """As in "C-reactive protein (CRP)", "Zetia (ezetimibe)" and "antibiotic therapy with cefepime"."""
        if later.item.first - earlier.item.stop > 1:
            return False
        gap, following = self.document.gap(earlier.item, later.item), "".join(later.after[:1])
        if earlier.item.type is later.item.type is Type.TREATMENT:
            if gap == "(" and following == ")" and len(earlier.item.words) == len(later.item.words) == 1:
                return True
            if gap == "with" and following not in (",", "and", "plus", "or", "/"):
                return not later.meaning.broader.isdisjoint(earlier.meaning.names)
        return abbreviations.is_alias(self.document, earlier.item, later.item)

    def complete(self, thing: Thing) -> None:
        """Read a thing's status, time, place, size and result, once."""
        if between := self._unread.pop(thing, None):
            item = thing.item
            self._read_status(thing, self._owners[item])
            self._read_time(thing)
            if not thing.alias:
                item.traits, item.parts = thing.traits, thing.meaning.sites
            thing.label = self._places.label(item)
            thing.near, thing.sizes = self._places.near(item, *between), self._places.sizes(item, *between)
            if item.type is Type.TEST:
                thing.value = self._value(thing)

    def _read_concepts(self, thing: Thing) -> None:
        """A phrase that is all a name of a concept means what the first such name in the note does."""
        item, meaning = thing.item, thing.meaning
        upstream = [concept.id for concept in item.mention.concepts if concept.id and not concept.broader]
        whole = list(self._ids(" ".join(meaning.words))) if self._ids else []
        if upstream and set(self.document.marked(item)).issuperset(meaning.words):
            whole += upstream
        thing.concepts = frozenset(upstream + whole)
        for concept in whole:
            first = self._first_names.setdefault((item.type, concept), meaning)
            if not (first.said <= meaning.said or first.said >= meaning.said):
                thing.meaning, thing.renamed = first._replace(classes=meaning.classes), True
                break

    def _start(self, item: Item, senses: Mapping[str, tuple[str, ...]]) -> Thing:
        document = self.document
        before, after = document.before(item, WINDOW), document.after(item, WINDOW)
        meaning = self.resources.meanings.read(item.words, item.type, senses)
        determiner = _DETERMINERS.get(item.words[0]) or ("his" if "'s" in before[-1:] else "")
        if not determiner and before and before[-1] != "that":
            determiner = _DETERMINERS.get(before[-1], "")
        return Thing(item, meaning, before, after, determiner, determiner in ("the", "this", "his"))

    def _takes_object(self, thing: Thing, following: Item) -> bool:
        """A bare "repair" says too little without the "of the hernia" that follows it."""
        bare = thing.item.type is not Type.PROBLEM and len(thing.meaning.said) == 1
        return bare and self.document.gap(thing.item, following, 2) in ("of", "of the")

    def _read_status(self, thing: Thing, owner: Owner) -> None:
        """What has resolved is still the problem that it was, and "the catheter" exists under any "not"."""
        item, before = thing.item, thing.before
        status = item.mention.status
        if not isinstance(item.mention, Reading):
            text = self.document.analysis.text
            status = self.resources.status.read(text, [(item.begin, item.end)], status, kind=KINDS[item.type])
        thing.status = status
        thing.subject = (owner.role or status.subject) if owner.certain or status.subject != "patient" else "patient"
        if item.type is Type.PROBLEM:
            thing.negated = status.negated and self._cues["resolved"].isdisjoint((*before, *thing.after))
            warned = _AS_NEEDED.isdisjoint(before) or not _WARNINGS.isdisjoint(before)
            thing.hypothetical = status.conditional and not thing.definite and warned
        else:
            thing.negated = status.negated and not thing.definite and before[-1:] != ["with"]
            thing.planned = not self._cues["plan verb"].isdisjoint(before) or item.section in ("plan", "instructions")

    def _read_time(self, thing: Thing) -> None:
        cues, item, before, after = self._cues, thing.item, thing.before, thing.after
        time = thing.time = self._times.of(item)
        counted = len(before) > 2 and before[-1] == "of" and before[-2] in cues["series"]
        thing.another = "another" in thing.meaning.classes or (counted and not cues["again"].isdisjoint(before[-5:]))
        thing.traits = thing.meaning.traits
        if item.type is Type.PROBLEM and self._is_lasting(thing):
            thing.traits |= {"chronic"}
        elif before and before[-1] in _CONTRASTS:  # a given mention may leave it out
            thing.traits |= {before[-1]}
        around = (*before, *after)
        if "operation" in thing.meaning.classes and item.section in ("past", "procedures") and not thing.definite:
            thing.episode = "past" if item.section == "past" else "" if thing.status.historical else "present"
        elif time and time.is_remote:
            thing.episode = "past" if cues["onset"].isdisjoint(around) else ""
        elif item.type is Type.TREATMENT and not cues["ended"].isdisjoint(before):
            thing.episode = "ended"
        elif not thing.definite and not thing.status.historical:
            new = not cues["present"].isdisjoint(around) or (time is not None and time.value == "today")
            begun = item.type is Type.TREATMENT and not cues["begun"].isdisjoint(before[-3:])
            thing.episode = "present" if new or begun else ""

    def _is_lasting(self, thing: Thing) -> bool:
        """As in "a chronic problem with back pain" and "back pain for 20 years"."""
        before, after = thing.before, thing.after
        called = not self._cues["lasting"].isdisjoint(before[-3:]) and before[-1] in ("of", "with")
        return called or ("for" in after and "years" in after[after.index("for") :] and "acute" not in thing.traits)

    def _value(self, thing: Thing) -> str:
        skipped = self._cues["before a value"]
        for word, spelled in enumerate(thing.after, thing.item.stop):
            if spelled not in skipped:
                match = _VALUE.match(self.document.text, self.document.begins[word])
                return match[0] if match else ""
        return ""
