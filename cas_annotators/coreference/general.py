"""The default method's passes over mentions that lean on another: "the procedure", "the mass", "the antibiotic"."""

from collections.abc import Sequence
from itertools import pairwise

from cas_annotators.coreference.clusters import Clusters
from cas_annotators.coreference.context import Concept
from cas_annotators.coreference.document import Document, Item, Type
from cas_annotators.coreference.pronouns import is_plural
from cas_annotators.coreference.resources import Resources
from cas_annotators.note import Kind

_LOOK_BACK = 60  # mentions
_NEAR = 2  # sentences
_AROUND_AN_OPERATION = frozenset({"after", "at", "before", "during", "following", "post", "since", "to", "from", "of"})


class GeneralLinker:
    """Links a general or broad mention to the earlier one that it stands for."""

    def __init__(self, document: Document, resources: Resources, clusters: Clusters) -> None:
        self._document = document
        self._resources = resources
        self._cues = resources.cues
        self._clusters = clusters

    def link(self, concepts: Sequence[Concept]) -> None:
        """Link the concepts, which are in text order."""
        for broad, named in pairwise(concepts):  # "antibiotic therapy with levofloxacin"
            alone = self._document.next(named.item) not in (",", "and", "plus")
            if (
                self._document.gap(broad.item, named.item) in ("with", "(")
                and alone
                and self._is_narrower(named, broad)
            ):
                self._clusters.link(broad.item, named.item, "broader-term")
        for position, concept in enumerate(concepts):
            if concept.item in self._clusters.rules or concept.another or not (concept.general or concept.definite):
                continue
            earlier = concepts[max(0, position - _LOOK_BACK) : position][::-1]
            if not concept.general:
                self._link_broad(concept, earlier)
            elif not is_plural(concept.item):
                self._link_general(concept, [c for c in earlier if not c.item.facts["negated"] and not c.hypothetical])

    def _link_broad(self, broad: Concept, earlier: Sequence[Concept]) -> None:
        """To the one thing that the note has named of that kind."""
        if " ".join(broad.parse.rest) in self._resources.narrower or broad.parse.head in self._resources.hypernyms:
            narrower = [c.item for c in earlier if self._is_narrower(c, broad)]
            fitting = [item for item in narrower if self._clusters.compatible(item, broad.item)]
            if fitting and is_plural(fitting[0]) == is_plural(broad.item):
                self._link_if_one(broad.item, fitting, "broader-term")

    def _link_if_one(self, item: Item, candidates: Sequence[Item], rule: str) -> None:
        if candidates and all(self._clusters.together(candidates[0], other) for other in candidates):
            self._clusters.link(candidates[0], item, rule)

    def _is_narrower(self, named: Concept, broad: Concept) -> bool:
        name, head = " ".join(broad.parse.rest), named.parse.head
        if named.item.type is not broad.item.type or head == broad.parse.head:
            return False
        terms = self._resources.narrower.get(name, frozenset())
        if head in terms or " ".join(named.parse.rest) in terms or self._resources.parser.hypernyms.get(head) == name:
            return True
        return any(term[0] == "*" and head.endswith(term[1:]) for term in terms)

    def _link_general(self, general: Concept, earlier: Sequence[Concept]) -> None:
        """To what the last sentence with a fitting mention names, if it names just one such thing."""
        item = general.item
        operation = general.general == "operation"
        if not (general.definite or (operation and self._is_known_operation(item))):
            return
        fitting = [c for c in earlier if self._fits(c, general) and (operation or self._is_near(c.item, item))]
        last = [c for c in fitting if c.item.sentence == fitting[0].item.sentence]
        self._link_if_one(item, [c.item for c in last], "general-mention")

    def _is_known_operation(self, item: Item) -> bool:
        """As in "after surgery"."""
        return item.words[0] not in ("a", "an") and self._document.previous(item) in _AROUND_AN_OPERATION

    def _is_near(self, earlier: Item, later: Item) -> bool:
        return later.sentence - earlier.sentence <= _NEAR and earlier.section == later.section

    def _fits(self, candidate: Concept, general: Concept) -> bool:
        if general.general == "operation":
            return self._fits_operation(candidate, general)
        if candidate.item.type is not general.item.type:
            return False
        if general.general == "drug":
            return candidate.parse.head in self._resources.parser.drugs or candidate.item.mention.kind is Kind.DRUG
        if general.general in ("image", "event"):
            listed = self._cues[general.general]
            return candidate.parse.head in listed or " ".join(candidate.parse.rest) in listed
        return candidate.item.type is not Type.PROBLEM or general.item.words[0] in ("this", "the")

    def _fits_operation(self, candidate: Concept, general: Concept) -> bool:
        """A scope or an injection is a procedure if it has just been done, but it is no surgery."""
        if not candidate.operation or candidate.item.facts.get("past", False) != general.item.facts.get("past", False):
            return False
        if candidate.item.type is Type.TEST or candidate.parse.head in self._cues["minor operation"]:
            return "procedure" in general.spelled and general.item.sentence - candidate.item.sentence <= 2 * _NEAR
        return True
