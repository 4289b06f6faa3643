"""Tell whose problem, test or treatment a mention is, once the people are linked."""

from collections.abc import Sequence

from cas_annotators.coreference.mentions.context import Owner
from cas_annotators.coreference.mentions.items import CONCEPTS, Item, Type
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.passes.clusters import Clusters
from cas_annotators.coreference.passes.named_people import CLINICIAN, PATIENT, SERVICE

_HAVING = frozenset({"has", "had", "received", "takes", "died"})


def find_owners(document: NoteWords, items: Sequence[Item], clusters: Clusters) -> dict[Item, Owner]:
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
