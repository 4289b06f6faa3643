"""The whole method: people, then proper, general and pronominal mentions."""

from collections.abc import Sequence
from functools import cache

from cas_annotators.coreference.jindal_roth.concepts import ConceptRules
from cas_annotators.coreference.jindal_roth.people import PeopleRules
from cas_annotators.coreference.jindal_roth.pronouns import PronounRules
from cas_annotators.coreference.mentions.items import Item, Type
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.passes.clusters import Clusters
from cas_annotators.lexicon.knowledge import Knowledge


def link(document: NoteWords, items: Sequence[Item], knowledge: Knowledge, clusters: Clusters) -> None:
    """Link the items, which are in text order."""
    people, concepts, pronouns = _rules(knowledge)
    people.link(document, [item for item in items if item.type is Type.PERSON], clusters)
    things = [item for item in items if item.type is not Type.PERSON]
    concepts.link(document, [item for item in things if item.type is not Type.PRONOUN], clusters)
    pronouns.link(document, things, clusters)


@cache
def _rules(knowledge: Knowledge) -> tuple[PeopleRules, ConceptRules, PronounRules]:
    return PeopleRules(knowledge), ConceptRules(knowledge), PronounRules(knowledge)
