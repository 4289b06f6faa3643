"""The ways to train a tagger's network: from the start, with or without a teacher, or by fine-tuning another."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch

from cas_annotators.ellipsis import vectors
from cas_annotators.ellipsis.tagger.model import Tagger
from cas_annotators.models.store import Arrays, locate, pack_words, unpack_words
from cas_annotators.text.conjunctions import CONJUNCTION
from cas_annotators.training.tagger.coining import coin
from cas_annotators.training.tagger.corpus import LONGEST, Corpus
from cas_annotators.training.tagger.inputs import Inputs, choose_words
from cas_annotators.training.tagger.labels import Labels
from cas_annotators.training.tagger.learning import Course, answers_of, learn
from cas_annotators.training.tagger.network import Network, from_onnx
from cas_annotators.training.tagger.practice import add_variants, most_like
from cas_annotators.training.tagger.pretraining import new_network, read
from cas_annotators.training.tagger.sources import Sources
from cas_annotators.training.tagger.stages import fingerprint, restore, stage, weights_of
from cas_annotators.training.tagger.targets import Target
from cas_annotators.training.tagger.teacher import Teacher

_SEED = 0
_OTHER_SENTENCES = 40_000  # for the teacher to label
_VARIANTS = 5  # more, of each labelled sentence that has an ellipsis or an unclear span
_COINED = 1.5  # sentences made of terms, for each labelled one
_COMMON_WORDS = 20_000  # that those terms are made of
_LABEL_REPEATS = 2  # how much more the labels count than the teacher's answers

_AFRESH = Course(epochs=7, batch=1_500, rate=4e-3, dropout=0.35, hidden_words=0.05)
_TAUGHT = Course(epochs=5, batch=2_500, rate=5e-3, dropout=0.25, hidden_words=0.03)
_GENTLY = Course(epochs=4, batch=800, rate=5e-4, dropout=0.1, hidden_words=0.03)


class Recipe:
    """A new network, in stages that are kept in the model folder: reader, teacher, practice and tagger."""

    def __init__(self, folder: Path, sources: Sources, teacher: str | None) -> None:
        self._folder, self._sources, self._teacher_name = folder, sources, teacher
        self._teacher = Teacher(teacher) if teacher else None  # now, so that a wrong name fails at once
        self._reader = cache(lambda: stage(folder, "reader", sources.fingerprint, self._read))

    def train(self, first: Labels, final: Labels) -> tuple[Network, list[str]]:
        """The network and its vocabulary. The teacher learns the `first` labels, and the network the `final` ones."""
        inputs = fingerprint(self._sources.fingerprint, first.fingerprint, final.fingerprint, self._teacher_name or "")
        stored = stage(self._folder, "tagger", inputs, lambda: self._learn(final.targets, self.practice(first)))
        return _restored(stored)

    def practice(self, labels: Labels) -> Arrays | None:
        """More sentences, and the teacher's answer for each of their tokens."""
        if not (teacher := self._teacher):
            return None
        inputs = fingerprint(labels.fingerprint, self._teacher_name or "")

        def taught() -> Arrays:
            teacher.learn(*_start(labels.targets))
            return weights_of(teacher)

        def answered() -> Arrays:
            restore(teacher, stage(self._folder, "teacher", inputs, taught))
            return self._ask(teacher, labels.targets, labels.kept_out)

        return stage(self._folder, "practice", fingerprint(inputs, self._sources.fingerprint), answered)

    def _read(self) -> Arrays:
        sources, (*_, random) = self._sources, _start(())
        start = vectors.load_vectors(locate(vectors.FILE, self._folder))
        return read(sources.note_sentences, [*sources.text_sentences, *sources.short_terms], start, random)

    def _ask(self, teacher: Teacher, labelled: Sequence[Target], kept_out: set[str]) -> Arrays:
        network, words = _restored(self._reader())
        corpus, own, answers, random = _start(labelled)
        seen = kept_out | {target.text for target in labelled}
        notes, other = (
            corpus.add(sentence for sentence in sentences if sentence not in seen and CONJUNCTION.search(sentence))
            for sentences in (self._sources.note_sentences, self._sources.text_sentences)
        )
        model, hard = np.concatenate([own, notes]), own[corpus.sums(answers[:, 0] < 1, own) > 0]
        meanings = Inputs(corpus, words).meanings(network.table.weight.detach())
        variants = add_variants(corpus, np.concatenate([own, np.tile(hard, _VARIANTS - 1)]), model, meanings)
        asked = np.concatenate([notes, most_like(corpus, other, model, _OTHER_SENTENCES), variants])
        return {
            "tokens": pack_words([token.replace("\n", " ") for token in corpus.spellings(corpus.places(asked))]),
            "lengths": corpus.lengths(asked),
            "answers": teacher.label(corpus, asked, random)[corpus.places(asked)].half().numpy(),
        }

    def _learn(self, labelled: Sequence[Target], practice: Arrays | None) -> Arrays:
        network, words = _restored(self._reader())
        coined = list(coin(labelled, self._sources.short_terms, words[:_COMMON_WORDS], int(_COINED * len(labelled))))
        corpus, sentences, answers, random = _start([*labelled, *coined])
        own = sentences[: sum(len(target.tags) <= LONGEST for target in labelled)]
        words += (new := sorted(set(choose_words(corpus, own)) - set(words)))
        network.add_words(len(new))
        if practice:
            asked = corpus.add_tokens(unpack_words(practice["tokens"]), practice["lengths"])
            sentences = np.concatenate([sentences, np.tile(own, _LABEL_REPEATS - 1), asked])
            answers = torch.cat([answers, torch.from_numpy(practice["answers"]).float()])
        else:
            network.table.requires_grad_(False)  # or the words of the labels would drift from all the others
        learn(network, Inputs(corpus, words), sentences, answers, _TAUGHT if practice else _AFRESH, random)
        return {"words": pack_words(words), **weights_of(network)}


def fine_tune(labelled: Sequence[Target], start: Path) -> tuple[Network, list[str]]:
    """The network of the tagger file `start`, trained further, and its vocabulary."""
    corpus, own, answers, random = _start(labelled)
    words, network = Tagger(start).words, from_onnx(start)
    learn(network, Inputs(corpus, words), own, answers, _GENTLY, random)
    return network, words


def _restored(stored: Arrays) -> tuple[Network, list[str]]:
    network = new_network(words := unpack_words(stored["words"]))
    restore(network, stored)
    return network, words


def _start(labelled: Sequence[Target]) -> tuple[Corpus, np.ndarray, torch.Tensor, np.random.Generator]:
    """A corpus that opens with the labelled sentences, their indexes, and the answers for their tokens."""
    torch.manual_seed(_SEED)
    torch.set_flush_denormal(True)
    corpus, kept = Corpus(), [target for target in labelled if len(target.tags) <= LONGEST]
    return corpus, corpus.add(target.text for target in kept), answers_of(kept), np.random.default_rng(_SEED)
