"""The default method: its passes in their order."""

from collections.abc import Sequence
from itertools import zip_longest

from cas_annotators.coreference.mentions import abbreviations
from cas_annotators.coreference.mentions.context import Concept, Owner, Setting
from cas_annotators.coreference.mentions.items import CONCEPTS, Item, Type
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.resources import Resources
from cas_annotators.coreference.passes.clusters import Clusters
from cas_annotators.coreference.passes.concepts import ConceptLinker
from cas_annotators.coreference.passes.general import GeneralLinker
from cas_annotators.coreference.passes.named_people import CLINICIAN, PATIENT, SERVICE, NamedPeopleLinker
from cas_annotators.coreference.passes.personal_pronouns import PersonalPronounLinker
from cas_annotators.coreference.passes.thing_pronouns import PronounLinker

_HAVING = frozenset({"has", "had", "received", "takes", "died"})


def link(document: NoteWords, items: Sequence[Item], resources: Resources, clusters: Clusters) -> None:
    """Link the items, which are in text order. People come first: they tell whose problem a problem is."""
    people = NamedPeopleLinker(document, resources, clusters, [item for item in items if item.type not in CONCEPTS])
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


def _owners(document: NoteWords, items: Sequence[Item], clusters: Clusters) -> dict[Item, Owner]:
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
