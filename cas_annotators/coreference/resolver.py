"""Find the coreference chains of a note."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path

from threadpoolctl import ThreadpoolController

from cas_annotators.coreference import linking
from cas_annotators.coreference.jindal_roth import method as paper
from cas_annotators.coreference.mentions.concept_finder import ConceptFinder
from cas_annotators.coreference.mentions.context import ConceptIds
from cas_annotators.coreference.mentions.items import Item, Type
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.people_finder import PeopleFinder
from cas_annotators.coreference.mentions.phrase_tagger import PhraseTagger
from cas_annotators.coreference.mentions.resources import Resources, resources
from cas_annotators.coreference.model import CoreferenceModel, load_model
from cas_annotators.coreference.passes.clusters import Clusters, position
from cas_annotators.coreference.scorer.network import candidates
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Chain, Member, Mention, Note
from cas_annotators.settings import CoreferenceMethod
from cas_annotators.text import analyse

_DIGITS = 2  # of a confidence
_SUREST = 0.99
_thread_pools = cache(ThreadpoolController)


class CoreferenceResolver:
    """Links the mentions of a note that name one thing.

    `model` is a folder written by `train coreference`. `concepts` gives the ids of a phrase in the user's dictionary;
    a shared id is evidence for a link. The paper's method uses neither.
    """

    def __init__(
        self,
        *,
        method: CoreferenceMethod = "default",
        knowledge: Knowledge | None = None,
        model: Path | None = None,
        concepts: ConceptIds | None = None,
    ) -> None:
        self._method = method
        self.knowledge = knowledge or Knowledge()
        self._resources = resources(self.knowledge)
        self._model = load_model(model) if method == "default" else None
        self._concepts = concepts

    def resolve(self, note: Note) -> tuple[Chain, ...]:
        """The chains of the note's mentions and readings, and of those we find. Stored chains play no part."""
        document = NoteWords(analyse(note.text, self.knowledge))
        tagger = self._model.tagger if self._model else None
        with _one_thread():
            return self._chains(document, find_items(document, note, self._resources, tagger))

    def link(self, text: str, mentions: Iterable[Mention]) -> tuple[Chain, ...]:
        """The chains of given mentions, each a whole phrase, as in the i2b2 task. No other mention is looked for."""
        document = NoteWords(analyse(text, self.knowledge))
        with _one_thread():
            return self._chains(document, given_items(document, mentions))

    def _chains(self, document: NoteWords, items: Sequence[Item]) -> tuple[Chain, ...]:
        clusters = Clusters(self._resources.parser.opposites, self._resources.neighbours)
        confidences: Mapping[Item, float] = {}
        if self._model:
            confidences = self._link_by_default(document, items, clusters, self._model)
        else:
            paper.link(document, items, self.knowledge, clusters)
        return tuple(
            Chain(
                tuple(Member(i.begin, i.end, i.mention, clusters.rules.get(i, ""), confidences.get(i)) for i in group),
                method=self._method,
            )
            for group in clusters.groups()
            if any(item.type is not Type.PRONOUN for item in group)
        )

    def _link_by_default(
        self, document: NoteWords, items: Sequence[Item], clusters: Clusters, model: CoreferenceModel
    ) -> dict[Item, float]:
        """Returns the confidence of each item that joined an earlier one."""
        linking.link_people(document, items, self._resources, clusters)
        confidences = {item: model.people_confidence(rule) for item, rule in clusters.rules.items()}
        things, context = linking.read_things(document, items, self._resources, clusters, self._concepts)
        linking.set_vetoes(things, clusters)
        for found in candidates(things, context, model.relations):
            for item, chance in linking.link_things(found, model.scorer.chances(found), clusters):
                confidences[item] = model.confidence(chance)
        return {item: min(round(confidence, _DIGITS), _SUREST) for item, confidence in confidences.items()}


def find_items(document: NoteWords, note: Note, lists: Resources, tagger: PhraseTagger | None) -> list[Item]:
    """All that can be linked in a note, in text order."""
    items = ConceptFinder(document, lists, tagger.tag(document, note.mentions) if tagger else None).find(note)
    named = {word for item in items for word in range(item.first, item.stop)}
    return _in_order([*items, *PeopleFinder(document, lists, named).find()])


def given_items(document: NoteWords, mentions: Iterable[Mention]) -> list[Item]:
    """The items of mentions that are whole phrases already, in text order."""
    return _in_order(document.item(mention, mention.begin, mention.end) for mention in mentions)


def _one_thread() -> AbstractContextManager[object]:
    """A note's matrices are small. More BLAS threads would only spin, at several times the CPU time."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limit


def _in_order(items: Iterable[Item]) -> list[Item]:
    return sorted((item for item in items if item.words), key=position)
