"""The default method: its passes in their order."""

from collections.abc import Iterator, Sequence

from cas_annotators.coreference import abbreviations
from cas_annotators.coreference.clusters import Clusters
from cas_annotators.coreference.concepts import ConceptLinker
from cas_annotators.coreference.context import Concept, ContextReader
from cas_annotators.coreference.document import CONCEPTS, Document, Item, Type
from cas_annotators.coreference.general import GeneralLinker
from cas_annotators.coreference.people import PeopleLinker
from cas_annotators.coreference.pronouns import PronounLinker
from cas_annotators.coreference.resources import Resources


def link(document: Document, items: Sequence[Item], resources: Resources, clusters: Clusters) -> None:
    """Link the items, which are in text order. People come first: they tell whose problem a problem is."""
    PeopleLinker(document, resources, clusters).link([item for item in items if item.type not in CONCEPTS])
    named = [item for item in items if item.type in CONCEPTS]
    defined = abbreviations.defined(document, resources)
    reader = ContextReader(document, resources, abbreviations.inferred(document, named, resources) | defined)
    concepts = list(_read(items, reader, clusters))
    ConceptLinker(document, resources, clusters, defined).link(concepts)
    GeneralLinker(document, resources, clusters).link(concepts)
    PronounLinker(document, resources.cues, clusters).link([item for item in items if item.type is not Type.PERSON])


def _read(items: Sequence[Item], reader: ContextReader, clusters: Clusters) -> Iterator[Concept]:
    named = [item for item in items if item.type in CONCEPTS]
    following = dict(zip(named, named[1:], strict=False))
    owner = ""
    for item in items:
        if item.type is Type.PERSON:
            who = clusters.fact(item, "who")
            owner = who if isinstance(who, str) and who not in ("patient", "clinician", "service") else owner
        elif item.type in CONCEPTS:
            yield reader.read(item, following.get(item), owner)
