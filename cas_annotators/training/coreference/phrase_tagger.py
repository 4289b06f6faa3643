"""Train the network that finds the phrases of problems, tests and treatments."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil

import numpy as np
import torch
from torch.nn import functional

from cas_annotators.coreference.mentions.items import CONCEPTS, TYPES
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.phrase_tagger import (
    ARRAYS,
    FLAGS,
    REACHES,
    SPELLINGS,
    tagger_input,
    word_table,
)
from cas_annotators.coreference.mentions.relations import WordRelations
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.models.store import Arrays
from cas_annotators.note import Kind, Mention
from cas_annotators.text import analyse
from cas_annotators.training.coreference.notes import ChainedNote

_EPOCHS, _MOST_STEPS = 70, 16_000  # many notes need fewer epochs
_WIDTH = 64
_STRETCH, _BATCH = 64, 16  # words, and stretches
_RATE, _DECAY, _DROPOUT = 0.006, 0.1, 0.15
_AS_CTAKES = {Kind.DISORDER: (Kind.DISORDER, Kind.FINDING), Kind.TEST: (Kind.PROCEDURE, Kind.PROCEDURE, Kind.DRUG)}


class Lesson:
    """A note's words with their right tags, and its flags under several upstream tools, real and imitated."""

    def __init__(self, note: ChainedNote, relations: WordRelations) -> None:
        document = NoteWords(analyse(note.text, Knowledge()))
        named = [mention for mention in note.mentions if TYPES[mention.kind] in CONCEPTS]
        self.tags = np.zeros((len(document.words), 2), np.int64)  # the type, and whether a phrase starts
        for mention in named:
            first, stop = document.covering(mention.begin, mention.end)
            self.tags[first:stop, 0] = CONCEPTS.index(TYPES[mention.kind]) + 1
            self.tags[first : min(stop, first + 1), 1] = 1
        chance = random.Random(note.text)
        real = [each.mentions for each in note.upstream]
        upstreams = [*real, *real, *real, (), *(list(_imitate(document, named, chance, cut)) for cut in (False, True))]
        inputs = [tagger_input(document, mentions, relations) for mentions in upstreams]
        self.ids, self.flags = inputs[0].ids, [each.flags for each in inputs]


def _imitate(document: NoteWords, named: Sequence[Mention], chance: random.Random, cut: bool) -> Iterator[Mention]:
    """Most of the labelled phrases: whole, as CLAMP marks them, or only their last words, as a dictionary does."""
    for mention in named:
        first, stop = document.covering(mention.begin, mention.end)
        if first < stop and chance.random() < (0.7 if cut else 0.85):
            if cut:
                stop = next((i for i in range(first + 1, stop) if document.words[i] in ("of", "in", "on")), stop)
                first = max(first, stop - chance.choice((1, 1, 2)))
                kind = chance.choice((mention.kind, *_AS_CTAKES.get(mention.kind, (Kind.DRUG, Kind.PROCEDURE))))
                mention = replace(mention, begin=document.begins[first], end=document.ends[stop - 1], kind=kind)
            yield mention


def train_phrase_tagger(lessons: Sequence[Lesson], relations: WordRelations, effort: float = 1) -> Arrays:
    """The arrays of a `PhraseTagger`, after the share `effort` of a full training."""
    torch.manual_seed(0)
    chance = random.Random(0)
    ids, tags = (torch.tensor(np.vstack(each)) for each in zip(*((x.ids, x.tags) for x in lessons), strict=True))
    table = torch.tensor(word_table(relations, np.arange(len(relations.usage))))
    shapes = {
        (table.shape[1], _WIDTH): 0.3, (SPELLINGS, _WIDTH): 0.01, (FLAGS, _WIDTH): 0.1,
        (len(REACHES), 3, _WIDTH, _WIDTH): 0.05, (len(REACHES), _WIDTH): 0.0, (_WIDTH, len(CONCEPTS) + 2): 0.05,
    }  # fmt: skip
    weights = [(torch.randn(shape) * scale).requires_grad_() for shape, scale in shapes.items()]
    stretch = min(_STRETCH, len(ids))
    steps = max(1, len(ids) // (stretch * _BATCH))
    epochs = ceil(effort * min(_EPOCHS, _MOST_STEPS / steps))
    optimiser = torch.optim.AdamW(weights, _RATE, weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=epochs * steps + 1, pct_start=0.1)
    for _ in range(epochs):
        flags = torch.tensor(np.vstack([chance.choice(lesson.flags) for lesson in lessons]))
        for _ in range(steps):
            words = torch.randint(len(ids) - stretch + 1, (_BATCH, 1)) + torch.arange(stretch)
            scores, right = _scores(weights, table, ids[words], flags[words]).flatten(0, 1), tags[words].flatten(0, 1)
            starts = functional.binary_cross_entropy_with_logits(scores[:, -1], right[:, 1].float(), right[:, 0] > 0)
            optimiser.zero_grad()
            (functional.cross_entropy(scores[:, :-1], right[:, 0]) + starts).backward()
            optimiser.step()
            schedule.step()
    return {name: weight.detach().numpy().astype(np.float16) for name, weight in zip(ARRAYS, weights, strict=True)}


def _scores(weights: list[torch.Tensor], table: torch.Tensor, ids: torch.Tensor, flags: torch.Tensor) -> torch.Tensor:
    """As `PhraseTagger` computes them, but with parts of the input hidden, so that no one part is relied on."""
    vectors, spellings, flag_vectors, layers, biases, output = weights
    seen = torch.rand(*ids.shape, 1) > torch.tensor([0.05, 0.4, 0.2])[:, None]
    state = (table[ids[..., 0]] * seen[..., 0, :]) @ vectors + flags @ flag_vectors
    state = state + (functional.embedding(ids[..., 1:], spellings) * seen[..., 1:, :]).sum(-2)
    for reach, layer, bias in zip(REACHES, layers, biases, strict=True):
        kept = state * ((torch.rand(len(state), 1, _WIDTH) > _DROPOUT) / (1 - _DROPOUT))
        padded = functional.pad(kept, (0, 0, reach, reach))
        window = torch.cat([padded[:, : -2 * reach], kept, padded[:, 2 * reach :]], -1)
        state = state + torch.relu(window @ layer.flatten(0, 1) + bias)
    return state @ output
