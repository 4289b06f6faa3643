"""The default method's passes over mentions that lean on another: "the procedure", "the mass", "the antibiotic"."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile

from cas_annotators.coreference.mentions.context import Concept, Setting
from cas_annotators.coreference.mentions.items import Item, Type
from cas_annotators.coreference.passes.clusters import Clusters
from cas_annotators.coreference.passes.thing_pronouns import is_plural
from cas_annotators.note import Kind

_LOOK_BACK = 60  # mentions
_NEAR = 2  # sentences
_AROUND_AN_OPERATION = frozenset({"after", "at", "before", "during", "following", "post", "since", "to", "from", "of"})


class GeneralLinker:
    """Links a general or broad mention to the earlier one that it stands for."""

    def __init__(self, setting: Setting, clusters: Clusters) -> None:
        self._document = setting.document
        self._resources = setting.resources
        self._cues = setting.resources.cues
        self._clusters = clusters

    def link(self, concepts: Sequence[Concept]) -> None:
        """Link the concepts, which are in text order."""
        narrower = self._resources.narrower
        for broad, named in pairwise(concepts):
            if broad.meaning.name in narrower and self._is_named_at_once(broad, named):
                self._clusters.link(broad.item, named.item, "broader-term")
        for position, concept in enumerate(concepts):
            meaning = concept.meaning
            leans = meaning.general or (meaning.name in narrower and concept.definite)
            if leans and not meaning.another and concept.item not in self._clusters.rules:
                earlier = concepts[max(0, position - _LOOK_BACK) : position][::-1]
                if not meaning.general:
                    self._link_broad(concept, earlier)
                elif not is_plural(concept.item):
                    self._link_general(concept, earlier)

    def _is_named_at_once(self, broad: Concept, named: Concept) -> bool:
        """As in "antibiotic therapy with levofloxacin", if no second one follows."""
        alone = self._document.next(named.item) not in (",", "and", "plus")
        return alone and self._document.gap(broad.item, named.item) in ("with", "(") and self._is_narrower(named, broad)

    def _link_broad(self, broad: Concept, earlier: Sequence[Concept]) -> None:
        """To the one thing that the note has named of that kind."""
        narrower = (concept.item for concept in earlier if self._is_narrower(concept, broad))
        fitting = [item for item in narrower if self._clusters.compatible(item, broad.item)]
        if fitting and is_plural(fitting[0]) == is_plural(broad.item):
            self._link_if_one(broad.item, fitting, "broader-term")

    def _link_if_one(self, item: Item, candidates: Sequence[Item], rule: str) -> None:
        if all(self._clusters.together(candidates[0], other) for other in candidates):
            self._clusters.link(candidates[0], item, rule)

    def _is_narrower(self, named: Concept, broad: Concept) -> bool:
        head = named.parse.head
        if named.item.type is not broad.item.type or head == broad.parse.head:
            return False
        terms, endings = self._resources.narrower[broad.meaning.name]
        return head in terms or named.meaning.name in terms or head.endswith(endings)

    def _link_general(self, general: Concept, earlier: Iterable[Concept]) -> None:
        """To what the last sentence with a fitting mention names, if it names just one such thing."""
        item = general.item
        operation = general.meaning.general == "operation"
        if not (general.definite or (operation and self._is_known_operation(item))):
            return
        if not operation:
            earlier = takewhile(lambda concept: self._is_near(concept.item, item), earlier)
        fitting = (c.item for c in earlier if self._fits(c, general) and not c.negated and not c.hypothetical)
        if last := next(fitting, None):
            beside = takewhile(lambda other: other.sentence == last.sentence, fitting)
            self._link_if_one(item, [last, *beside], "general-mention")

    def _is_known_operation(self, item: Item) -> bool:
        """As in "after surgery"."""
        return item.words[0] not in ("a", "an") and self._document.previous(item) in _AROUND_AN_OPERATION

    def _is_near(self, earlier: Item, later: Item) -> bool:
        return later.sentence - earlier.sentence <= _NEAR and earlier.section == later.section

    def _fits(self, candidate: Concept, general: Concept) -> bool:
        kind = general.meaning.general
        if kind == "operation":
            return self._fits_operation(candidate, general)
        if candidate.item.type is not general.item.type:
            return False
        if kind == "drug":
            return candidate.parse.head in self._resources.parser.drugs or candidate.item.mention.kind is Kind.DRUG
        if kind in ("image", "event"):
            return candidate.parse.head in self._cues[kind] or candidate.meaning.name in self._cues[kind]
        return candidate.item.type is not Type.PROBLEM or general.item.words[0] in ("this", "the")

    def _fits_operation(self, candidate: Concept, general: Concept) -> bool:
        """A scope or an injection is a procedure if it has just been done, but it is no surgery."""
        if not candidate.meaning.operation or candidate.facts.get("past", False) != general.facts.get("past", False):
            return False
        if candidate.item.type is Type.TEST or candidate.parse.head in self._cues["minor operation"]:
            return "procedure" in general.item.words and general.item.sentence - candidate.item.sentence <= 2 * _NEAR
        return True
