"""The ways to train a tagger's network: from the start, with or without a teacher, or by fine-tuning another."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch

from cas_annotators.ellipsis import vectors
from cas_annotators.ellipsis.tagger.model import Tagger
from cas_annotators.ellipsis.tagger.tokens import Tag
from cas_annotators.models.store import Arrays, locate, pack_words, unpack_words
from cas_annotators.text.conjunctions import CONJUNCTION
from cas_annotators.training.tagger.coining import coin
from cas_annotators.training.tagger.corpus import LONGEST, TokenCorpus
from cas_annotators.training.tagger.inputs import Inputs, choose_words
from cas_annotators.training.tagger.labels import Labels
from cas_annotators.training.tagger.learning import Course, answers_of, learn, sureness
from cas_annotators.training.tagger.network import Network, from_onnx
from cas_annotators.training.tagger.practice import add_variants, most_like
from cas_annotators.training.tagger.pretraining import new_network, read
from cas_annotators.training.tagger.sources import Sources
from cas_annotators.training.tagger.stages import fingerprint, restore, stage, weights_of
from cas_annotators.training.tagger.targets import Target
from cas_annotators.training.tagger.teacher import Teacher

_SEED = 0
_OTHER_SENTENCES = 120_000  # to practise on
_VARIANTS = 6  # more, of each labelled sentence that has an ellipsis or an unclear span
_MOST_ASKED = 50_000  # of all those; the teacher is slow, so it is asked only where the tagger is least sure
_SURE, _SURE_KEPT = 0.98, 0.3  # and it learns only some of the plain sentences that the tagger is sure of
_COINED = 1.5  # sentences made of terms, for each labelled one
_COMMON_WORDS = 20_000  # that those terms are made of
_LABEL_REPEATS = 2  # how much more the labels count than the teacher's answers

_ALONE = Course(epochs=7, batch=1_500, rate=4e-3, dropout=0.35, hidden_words=0.05)
_TAUGHT = Course(epochs=4, batch=2_500, rate=3e-3, dropout=0.2, hidden_words=0.03)
_GENTLY = Course(epochs=4, batch=800, rate=5e-4, dropout=0.1, hidden_words=0.03)


class Recipe:
    """A new network, in stages that are kept in the model folder: reader, alone, teacher, practice and taught."""

    def __init__(self, folder: Path, sources: Sources, teacher: str | None) -> None:
        self._folder, self._sources = folder, sources
        self._teacher = Teacher(teacher) if teacher else None  # now, so that a wrong name fails at once

    def train(self, first: Labels, final: Labels) -> tuple[Network, list[str]]:
        """The network and its vocabulary. Only the last stage learns the `final` labels."""
        if not (teacher := self._teacher):
            return self._alone(final)
        inputs = self._fingerprint(first, teacher.name, final.fingerprint)
        return _restored(stage(self._folder, "taught", inputs, partial(self._practise, teacher, first, final)))

    def _fingerprint(self, labels: Labels, *more: str) -> str:
        return fingerprint(self._sources.fingerprint, labels.fingerprint, *more)

    def _read(self) -> Arrays:
        sources, (*_, random) = self._sources, _start(())
        start = vectors.load_vectors(locate(vectors.FILE, self._folder))
        return read(sources.note_sentences, [*sources.text_sentences, *sources.short_terms], start, random)

    def _alone(self, labels: Labels) -> tuple[Network, list[str]]:
        """A network that has read the text, and learned the labels with no teacher."""

        def learned() -> Arrays:
            network, words = _restored(stage(self._folder, "reader", self._sources.fingerprint, self._read))
            corpus, sentences, answers, random = _start(self._with_coined(labels, words, _COINED))
            _add_words(network, words, corpus, sentences)
            network.table.requires_grad_(False)  # or the words of the labels would drift from all the others
            learn(network, Inputs(corpus, words), sentences, answers, _ALONE, random)
            return {"words": pack_words(words), **weights_of(network)}

        return _restored(stage(self._folder, "alone", self._fingerprint(labels), learned))

    def _with_coined(self, labels: Labels, words: list[str], share: float) -> list[Target]:
        count = int(share * len(labels.targets))
        return [*labels.targets, *coin(labels.targets, self._sources.short_terms, words[:_COMMON_WORDS], count)]

    def _teach(self, teacher: Teacher, labels: Labels) -> Arrays:
        network, words = self._alone(labels)
        corpus, own, answers, random = _start(labels.targets)
        is_plain = corpus.sums(answers[:, Tag.OUTSIDE] < 1, own) == 0
        is_easy = is_plain & (sureness(network, Inputs(corpus, words), own) > _SURE)
        teacher.learn(corpus, own[~is_easy | (random.random(len(own)) < _SURE_KEPT)], answers, random)
        return weights_of(teacher)

    def _ask(self, teacher: Teacher, labels: Labels) -> Arrays:
        """More sentences, and the teacher's answer for each of their tokens."""
        inputs = self._fingerprint(labels, teacher.name)
        restore(teacher, stage(self._folder, "teacher", inputs, partial(self._teach, teacher, labels)))
        network, words = self._alone(labels)
        corpus, own, answers, random = _start(labels.targets)
        seen = labels.kept_out | {target.text for target in labels.targets}
        notes, other = (
            corpus.add(sentence for sentence in sentences if sentence not in seen and CONJUNCTION.search(sentence))
            for sentences in (self._sources.note_sentences, self._sources.text_sentences)
        )
        model, hard = np.concatenate([own, notes]), own[corpus.sums(answers[:, Tag.OUTSIDE] < 1, own) > 0]
        seeing = Inputs(corpus, words)
        originals = np.concatenate([own, own, np.tile(hard, _VARIANTS - 2)])
        variants = add_variants(corpus, originals, model, seeing.meanings(network.table.weight.detach()))
        offered = np.concatenate([notes, most_like(corpus, other, model, _OTHER_SENTENCES), variants])
        asked = offered[np.argsort(sureness(network, seeing, offered), kind="stable")[:_MOST_ASKED]]
        return {
            "tokens": pack_words([token.replace("\n", " ") for token in corpus.spellings(corpus.places(asked))]),
            "lengths": corpus.lengths(asked),
            "answers": teacher.label(corpus, asked, random)[corpus.places(asked)].half().numpy(),
        }

    def _practise(self, teacher: Teacher, first: Labels, final: Labels) -> Arrays:
        inputs = self._fingerprint(first, teacher.name)
        practice = stage(self._folder, "practice", inputs, partial(self._ask, teacher, first))
        network, words = self._alone(first)
        repeated = final.targets * (_LABEL_REPEATS - 1)
        corpus, sentences, answers, random = _start([*repeated, *self._with_coined(final, words, _COINED / 3)])
        _add_words(network, words, corpus, sentences[: len(final.targets)])
        asked = corpus.add_tokens(unpack_words(practice["tokens"]), practice["lengths"])
        answers = torch.cat([answers, torch.from_numpy(practice["answers"]).float()])
        learn(network, Inputs(corpus, words), np.concatenate([sentences, asked]), answers, _TAUGHT, random)
        return {"words": pack_words(words), **weights_of(network)}


def fine_tune(labelled: Sequence[Target], start: Path) -> tuple[Network, list[str]]:
    """The network of the tagger file `start`, trained further, and its vocabulary."""
    corpus, own, answers, random = _start(labelled)
    words, network = Tagger(start).words, from_onnx(start)
    learn(network, Inputs(corpus, words), own, answers, _GENTLY, random)
    return network, words


def _add_words(network: Network, words: list[str], corpus: TokenCorpus, sentences: np.ndarray) -> None:
    new = sorted(set(choose_words(corpus, sentences)) - set(words))
    words += new
    network.add_words(len(new))


def _restored(stored: Arrays) -> tuple[Network, list[str]]:
    network = new_network(words := unpack_words(stored["words"]))
    restore(network, stored)
    return network, words


def _start(labelled: Sequence[Target]) -> tuple[TokenCorpus, np.ndarray, torch.Tensor, np.random.Generator]:
    """A corpus that opens with the labelled sentences, their indexes, and the answers for their tokens."""
    torch.manual_seed(_SEED)
    torch.set_flush_denormal(True)
    corpus, kept = TokenCorpus(), [target for target in labelled if len(target.tags) <= LONGEST]
    return corpus, corpus.add(target.text for target in kept), answers_of(kept), np.random.default_rng(_SEED)
