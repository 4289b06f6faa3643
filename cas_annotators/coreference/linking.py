"""The default method: its passes in their order."""

from collections.abc import Sequence
from itertools import zip_longest

from cas_annotators.coreference import abbreviations
from cas_annotators.coreference.clusters import Clusters
from cas_annotators.coreference.concepts import ConceptLinker
from cas_annotators.coreference.context import Concept, Owner, Setting
from cas_annotators.coreference.document import CONCEPTS, Document, Item, Type
from cas_annotators.coreference.general import GeneralLinker
from cas_annotators.coreference.people import CLINICIAN, PATIENT, SERVICE, People
from cas_annotators.coreference.personal_pronouns import PersonalPronounLinker
from cas_annotators.coreference.pronouns import PronounLinker
from cas_annotators.coreference.resources import Resources

_HAVING = frozenset({"has", "had", "received", "takes", "died"})


def link(document: Document, items: Sequence[Item], resources: Resources, clusters: Clusters) -> None:
    """Link the items, which are in text order. People come first: they tell whose problem a problem is."""
    people = People(document, resources, clusters, [item for item in items if item.type not in CONCEPTS])
    people.link()
    PersonalPronounLinker(document, resources, clusters, people).link()

    named = [item for item in items if item.type in CONCEPTS]
    defined = abbreviations.defined(document, resources)
    setting = Setting(document, resources, abbreviations.inferred(document, named, resources) | defined)
    owners = _owners(document, items, clusters)
    concepts = {item: Concept(item, setting, owners[item], after) for item, after in zip_longest(named, named[1:])}
    clusters.learn_from(lambda item: concepts[item].facts if item in concepts else {})
    ConceptLinker(setting, clusters, defined).link(list(concepts.values()))
    GeneralLinker(setting, clusters).link(list(concepts.values()))
    PronounLinker(document, resources.cues, clusters).link([item for item in items if item.type is not Type.PERSON])


def _owners(document: Document, items: Sequence[Item], clusters: Clusters) -> dict[Item, Owner]:
    """For each problem, test and treatment, the relative that it belongs to if it is not the patient's."""
    owners = {}
    possible, last = Owner("", certain=False), None
    sentence_of_subject = None  # in which "he" or "she", standing for a relative, has something
    for item in items:
        if item.type in CONCEPTS:
            owners[item] = Owner(possible.role, certain=True) if item.sentence == sentence_of_subject else possible
            last = item
        elif item.type is Type.PERSON:
            who, sentence_of_subject = clusters.fact(item, "who"), None
            if who not in (None, PATIENT, CLINICIAN, SERVICE):
                possible = Owner(str(who), certain=False)
                if item.words[0] in ("he", "she") and document.next(item) in _HAVING:
                    sentence_of_subject = item.sentence
                if last and document.gap(last, item) in ("in", "in his", "in her", "("):  # "asthma in her son"
                    owners[last] = possible
    return owners
