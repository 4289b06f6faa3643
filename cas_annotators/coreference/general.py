"""The default method's passes over mentions that lean on another: "the procedure", "the mass", "the antibiotic"."""

from collections.abc import Iterator, Sequence

from cas_annotators.coreference.clusters import Clusters
from cas_annotators.coreference.context import Concept
from cas_annotators.coreference.document import Document
from cas_annotators.coreference.resources import Resources

_LOOK_BACK = 60  # mentions
_NEAR = 2  # sentences


class GeneralLinker:
    """Links a general or broad mention to the earlier one that it stands for."""

    def __init__(self, document: Document, resources: Resources, clusters: Clusters) -> None:
        self._document = document
        self._resources = resources
        self._clusters = clusters

    def link(self, concepts: Sequence[Concept]) -> None:
        """Link the concepts, which are in text order."""
        for position, concept in enumerate(concepts):
            if concept.item in self._clusters.rules or concept.another:
                continue
            earlier = (c for c in reversed(concepts[max(0, position - _LOOK_BACK) : position]))
            alike = (c for c in earlier if c.item.type is concept.item.type and not c.item.facts["negated"])
            if concept.general:
                self._link_general(concept, alike)
            elif concept.definite and " ".join(concept.parse.rest) in self._resources.narrower:
                narrower = (c.item for c in alike if self._is_narrower(c, concept))
                self._clusters.link_first(concept.item, narrower, "broader-term")
            elif concept.definite and len(concept.parse.rest) == 1:
                hypernyms = self._resources.parser.hypernyms
                narrower = (c.item for c in alike if hypernyms.get(c.parse.head) == concept.parse.head != c.parse.head)
                self._clusters.link_first(concept.item, narrower, "broader-term")

    def _is_narrower(self, earlier: Concept, broad: Concept) -> bool:
        terms = self._resources.narrower[" ".join(broad.parse.rest)]
        head = earlier.parse.head
        if head in terms or " ".join(earlier.parse.rest) in terms:
            return True
        return any(term[0] == "*" and head.endswith(term[1:]) for term in terms)

    def _link_general(self, concept: Concept, earlier: Iterator[Concept]) -> None:
        item = concept.item
        if not concept.definite and concept.general != "operation":
            return
        if item.words[-1].endswith("s") and not item.words[-1].endswith("ss"):
            return
        for candidate in earlier:
            if concept.general != "operation" and item.sentence - candidate.item.sentence > _NEAR:
                return
            if self._fits(candidate, concept):
                self._clusters.link(candidate.item, item, "general-mention")
                return

    def _fits(self, candidate: Concept, general: Concept) -> bool:
        if general.general == "operation":
            return candidate.operation and candidate.item.section != "past"
        if general.general == "drug":
            return candidate.parse.head in self._resources.parser.drugs
        if general.general == "image":
            return " ".join(candidate.parse.rest) in self._resources.cues["image"]
        return True
