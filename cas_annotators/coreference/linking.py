"""The default method: its passes in their order."""

from collections.abc import Sequence
from itertools import pairwise

from cas_annotators.coreference import abbreviations
from cas_annotators.coreference.clusters import Clusters
from cas_annotators.coreference.concepts import ConceptLinker
from cas_annotators.coreference.context import ContextReader, Owner
from cas_annotators.coreference.document import CONCEPTS, Document, Item, Type
from cas_annotators.coreference.general import GeneralLinker
from cas_annotators.coreference.people import CLINICIAN, PATIENT, SERVICE, People
from cas_annotators.coreference.personal_pronouns import PersonalPronounLinker
from cas_annotators.coreference.pronouns import PronounLinker
from cas_annotators.coreference.resources import Resources


def link(document: Document, items: Sequence[Item], resources: Resources, clusters: Clusters) -> None:
    """Link the items, which are in text order. People come first: they tell whose problem a problem is."""
    people = People(document, resources, clusters, [item for item in items if item.type not in CONCEPTS])
    people.link()
    PersonalPronounLinker(document, resources, clusters, people).link()
    named = [item for item in items if item.type in CONCEPTS]
    defined = abbreviations.defined(document, resources)
    reader = ContextReader(document, resources, abbreviations.inferred(document, named, resources) | defined)
    following = dict(pairwise(named))
    owners = _owners(document, items, clusters)
    concepts = [reader.read(item, following.get(item), owners[item]) for item in named]
    ConceptLinker(document, resources, clusters, defined).link(concepts)
    GeneralLinker(document, resources, clusters).link(concepts)
    PronounLinker(document, resources.cues, clusters).link([item for item in items if item.type is not Type.PERSON])


def _owners(document: Document, items: Sequence[Item], clusters: Clusters) -> dict[Item, Owner]:
    """For each problem, test and treatment, the relative that it belongs to if it is not the patient's."""
    owners = {}
    owner, sentence, last = Owner("", certain=False), -1, None
    for item in items:
        if item.type in CONCEPTS:
            owners[item], last = owner._replace(certain=owner.certain and item.sentence == sentence), item
        elif item.type is Type.PERSON:
            who = clusters.fact(item, "who")
            if who in (None, PATIENT, CLINICIAN, SERVICE):
                owner = owner._replace(certain=False)
                continue
            has = item.words[0] in ("he", "she") and document.next(item) in ("has", "had", "received", "takes", "died")
            owner, sentence = Owner(str(who), certain=has), item.sentence
            if last and document.gap(last, item) in ("in", "in his", "in her", "("):  # "asthma in her son"
                owners[last] = owner
    return owners
