"""The ways to train a tagger's network: from the start, with or without a teacher, or by fine-tuning another."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from cas_annotators.ellipsis.tagger.model import Tagger
from cas_annotators.ellipsis.tagger.tokens import CONJUNCTION
from cas_annotators.ellipsis.vectors import Vectors
from cas_annotators.errors import InputError
from cas_annotators.text.sentences import sentences
from cas_annotators.training.tagger.corpus import LONGEST, Corpus
from cas_annotators.training.tagger.inputs import Inputs, choose_words
from cas_annotators.training.tagger.learning import Course, answers_of, learn
from cas_annotators.training.tagger.network import Network, from_onnx
from cas_annotators.training.tagger.practice import add_variants, most_like
from cas_annotators.training.tagger.pretraining import pretrain, start_from
from cas_annotators.training.tagger.targets import Target
from cas_annotators.training.tagger.teacher import Teacher

_SEED = 0
_WIDTH, _HIDDEN, _LAYERS = 128, 160, 3
_READING_BATCH = 2_000
_NOTE_REPEATS = 4  # how much more the notes count than other text
_OTHER_SENTENCES = 60_000  # for the teacher to label
_VARIANTS = 9  # more, of each labelled sentence that has an ellipsis or an unclear span
_LABEL_REPEATS = 2  # how much more the labels count than the teacher's answers

_AFRESH = Course(epochs=7, batch=1_000, rate=4e-3, dropout=0.4, hidden_words=0.05)
_TAUGHT = Course(epochs=6, batch=2_000, rate=5e-3, dropout=0.25, hidden_words=0.03)
_GENTLY = Course(epochs=4, batch=800, rate=5e-4, dropout=0.1, hidden_words=0.03)


def from_the_start(
    labelled: Sequence[Target],
    *,
    notes: Iterable[str],
    text: Iterable[str],
    kept_out: set[str],
    vectors: Vectors,
    teacher_name: str | None,
) -> tuple[Network, list[str]]:
    """A new network and its vocabulary. It reads `notes` and the coordinations of `text`, then learns the labels."""
    corpus, own, answers, random = _start(labelled)
    teacher = Teacher(teacher_name) if teacher_name else None  # now, so that a wrong name fails at once
    seen, known = set(kept_out), {target.text for target in labelled}
    new = list(_new_sentences(notes, seen))
    to_label = {sentence: sentence not in known and bool(CONJUNCTION.search(sentence)) for sentence in new}
    unread = corpus.add(sentence for sentence in new if to_label[sentence])
    clinical = np.concatenate([unread, corpus.add(sentence for sentence in new if not to_label[sentence])])
    other = corpus.add(filter(CONJUNCTION.search, _new_sentences(text, seen)))
    unlabelled = np.concatenate([other, np.tile(clinical, _NOTE_REPEATS)])
    if not len(unlabelled):
        raise InputError("the unlabelled text has no sentence to train on")
    words = choose_words(corpus)
    network, inputs = Network(len(words), _WIDTH, _HIDDEN, _LAYERS), Inputs(corpus, words)
    start_from(vectors, network, words)
    pretrain(network, inputs, corpus.plan(unlabelled, _READING_BATCH, random, 1))
    if not teacher:
        network.table.requires_grad_(False)  # or the words of the labels would drift from all the others
        learn(network, inputs, own, answers, _AFRESH, random)
        return network, words

    teacher.learn(corpus, own, answers, random)
    model = clinical if len(clinical) else own
    hard = own[corpus.sums(answers[:, 0] < 1, own) > 0]
    originals = np.concatenate([own, np.tile(hard, _VARIANTS)])
    variants = add_variants(corpus, originals, model, inputs.meanings(network.table.weight.detach()))
    practice = np.concatenate([unread, most_like(corpus, other, model, _OTHER_SENTENCES), variants])
    taught = teacher.label(corpus, practice, random)
    taught[: len(answers)] = answers
    learn(network, inputs, np.concatenate([np.tile(own, _LABEL_REPEATS), practice]), taught, _TAUGHT, random)
    return network, words


def fine_tune(labelled: Sequence[Target], start: Path) -> tuple[Network, list[str]]:
    """The network of the tagger file `start`, trained further, and its vocabulary."""
    corpus, own, answers, random = _start(labelled)
    words, network = Tagger(start).words, from_onnx(start)
    learn(network, Inputs(corpus, words), own, answers, _GENTLY, random)
    return network, words


def _start(labelled: Sequence[Target]) -> tuple[Corpus, np.ndarray, torch.Tensor, np.random.Generator]:
    """A corpus that opens with the labelled sentences, their indexes, and the answers for their tokens."""
    torch.manual_seed(_SEED)
    torch.set_flush_denormal(True)
    corpus, kept = Corpus(), [target for target in labelled if len(target.tags) <= LONGEST]
    return corpus, corpus.add(target.text for target in kept), answers_of(kept), np.random.default_rng(_SEED)


def _new_sentences(paragraphs: Iterable[str], seen: set[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        for begin, end in sentences(paragraph):
            if (sentence := paragraph[begin:end]) not in seen:
                seen.add(sentence)
                yield sentence
