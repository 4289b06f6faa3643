"""The two ways to train a tagger's network: distil a new one from a teacher, or fine-tune an existing one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from cas_annotators.ellipsis.running.tagger import Tagger
from cas_annotators.ellipsis.running.tokens import CONJUNCTION
from cas_annotators.lexicon.text import sentences
from cas_annotators.training.tagger.corpus import DEVICE, LONGEST, Corpus
from cas_annotators.training.tagger.network import Network, from_onnx
from cas_annotators.training.tagger.student import Student, add_variants, choose_words, mean_states
from cas_annotators.training.tagger.targets import Target

_SEED = 0


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The sizes of a distillation. The defaults gave the shipped tagger."""

    adapting_epochs: int = 2
    note_repeats: int = 4  # how much more the notes count than other text while the teacher adapts
    teachers: int = 3
    teaching_epochs: int = 4
    variants: int = 20
    distilling_epochs: int = 6
    hidden: int = 160
    layers: int = 3


def distil(
    labelled: Sequence[Target],
    *,
    notes: Iterable[str],
    text: Iterable[str],
    kept_out: set[str],
    encoder: str,
    recipe: Recipe,
) -> tuple[Network, list[str]]:
    """A new network and its vocabulary. `encoder` learns the labels, then labels `notes` and `text` for the network."""
    from cas_annotators.training.tagger.teacher import STATE_WIDTH, Teacher  # only this recipe needs transformers

    corpus, random = _start()
    known, tags, weights = _add_targets(corpus, labelled)
    seen = kept_out | {target.text for target in labelled}
    clinical = np.concatenate([known, corpus.add(_coordinated(notes, seen))])
    real = np.concatenate([clinical, corpus.add(_coordinated(text, seen))])
    words = choose_words(corpus)

    teacher = Teacher(encoder, corpus, random)
    teacher.adapt(np.concatenate([real, np.tile(clinical, recipe.note_repeats)]), recipe.adapting_epochs)
    for _ in range(recipe.teachers):
        teacher.learn(known, tags, weights, recipe.teaching_epochs)
    means = mean_states(corpus, teacher.describe(real))
    everything = np.concatenate([real, add_variants(corpus, clinical, means, recipe.variants)])

    network = Network(len(words), STATE_WIDTH, recipe.hidden, recipe.layers)
    plan = corpus.plan(np.concatenate([everything, np.tile(clinical, 2)]), 12_000, random, recipe.distilling_epochs)
    Student(network, words, corpus).imitate(plan, teacher.label(everything), teacher.describe(everything))
    return network, words


def fine_tune(labelled: Sequence[Target], start: Path) -> tuple[Network, list[str]]:
    """The network of the tagger file `start`, trained further, and its vocabulary."""
    corpus, random = _start()
    known, tags, weights = _add_targets(corpus, labelled)
    words, network = Tagger(start).words, from_onnx(start)
    Student(network, words, corpus).learn(corpus.plan(known, 800, random, epochs=4), tags, weights)
    return network, words


def _start() -> tuple[Corpus, np.random.Generator]:
    torch.manual_seed(_SEED)
    return Corpus(), np.random.default_rng(_SEED)


def _add_targets(corpus: Corpus, labelled: Sequence[Target]) -> tuple[np.ndarray, torch.Tensor, torch.Tensor]:
    """Open an empty corpus with the labelled sentences, so that their tags and weights line up with its tokens."""
    kept = [target for target in labelled if len(target.tags) <= LONGEST]
    tags = torch.tensor([int(tag) for target in kept for tag in target.tags], device=DEVICE)
    weights = torch.tensor([weight for target in kept for weight in target.weights], device=DEVICE)
    return corpus.add(target.text for target in kept), tags, weights


def _coordinated(paragraphs: Iterable[str], seen: set[str]) -> Iterator[str]:
    """Each new sentence that holds a conjunction."""
    for paragraph in paragraphs:
        for begin, end in sentences(paragraph):
            if CONJUNCTION.search(paragraph, begin, end) and (sentence := paragraph[begin:end]) not in seen:
                seen.add(sentence)
                yield sentence
