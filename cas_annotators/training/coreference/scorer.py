"""Train the link scorer: each thing should give its chance to its right antecedents or, if it has none, keep it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch

from cas_annotators.coreference.scorer.network import ARRAYS, thing_table
from cas_annotators.errors import InputError
from cas_annotators.models.store import Arrays, pack_words
from cas_annotators.training.coreference.examples import LinkExample

EPOCHS = 24
_NETWORKS, _WIDTH = 2, 96  # they are trained side by side, and their scores are averaged
_LEAST_NOTES = 12  # that have a mark
_BATCH = 384  # things
_RATE, _DECAY = 0.01, 0.1
_MARK_SCALE, _MARK_DROPOUT, _DROPOUT = 0.5, 0.3, 0.2


def train_scorer(examples: Sequence[LinkExample], epochs: int = EPOCHS) -> Arrays:
    """The arrays of a `LinkScorer`."""
    blocks = [(example, block) for example in examples for block in example.blocks]
    if not any(example.right(block).any() for example, block in blocks):
        raise InputError("the labels have too few chains of problems, tests or treatments to learn from")
    used = Counter(mark for _, mark in {(e.note, m) for e, block in blocks for each in block.marks for m in each})
    marks = {mark: column for column, mark in enumerate(sorted(m for m, n in used.items() if n >= _LEAST_NOTES))}
    names = list(blocks[0][1].comparisons)
    starts = np.cumsum([0, *(len(block.things) for _, block in blocks)])
    things = torch.tensor(np.vstack([thing_table(block, marks) for _, block in blocks])) * _MARK_SCALE
    pairs = torch.tensor(np.hstack([np.array(list(b.comparisons.values()), np.float32) for _, b in blocks]).T.copy())
    ends = torch.tensor(np.hstack([[b.later + s, b.earlier + s] for (_, b), s in zip(blocks, starts, strict=False)]))
    right = torch.tensor(np.concatenate([example.right(block) for example, block in blocks]), dtype=torch.float32)
    by_thing, by_pair, biases, output, bias = _fit(things, pairs, ends, right, epochs)
    learned = by_thing * _MARK_SCALE, by_pair, biases, output.flatten() / _NETWORKS, bias.mean()
    stored = (pack_words(list(marks)), pack_words(names), *(weight.detach().half().numpy() for weight in learned))
    return dict(zip(ARRAYS, stored, strict=True))


def _fit(
    things: torch.Tensor, pairs: torch.Tensor, ends: torch.Tensor, right: torch.Tensor, epochs: int
) -> list[torch.Tensor]:
    torch.manual_seed(0)
    width = _NETWORKS * _WIDTH
    start = (
        torch.randn(2, things.shape[1], width) * 0.02, torch.randn(pairs.shape[1], width) * 0.1, torch.zeros(width),
        torch.randn(_NETWORKS, _WIDTH) * 0.1, torch.full((_NETWORKS,), -2.0),
    )  # fmt: skip
    by_thing, by_pair, biases, output, bias = weights = [weight.requires_grad_() for weight in start]
    steps = max(1, len(ends[0].unique()) // _BATCH)
    optimiser = torch.optim.AdamW(weights, _RATE, weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=epochs * steps + 1, pct_start=0.1)
    for _ in range(epochs):
        batches = torch.randint(steps, (len(things),))[ends[0]]
        for batch in (torch.nonzero(batches == step)[:, 0] for step in range(steps)):
            later, group = ends[0, batch].unique(return_inverse=True)
            kept = by_thing * _dropout((2, things.shape[1], 1), _MARK_DROPOUT)
            hidden = (
                pairs[batch] @ by_pair + (things[later] @ kept[0] + biases)[group] + things[ends[1, batch]] @ kept[1]
            )
            hidden = torch.relu(hidden) * _dropout((len(later), width), _DROPOUT)[group]
            odds = ((hidden.view(-1, _NETWORKS, _WIDTH) * output).sum(2) + bias).clamp(-30, 30).exp()
            zeros, is_right = torch.zeros(len(later), _NETWORKS), right[batch, None].expand(-1, _NETWORKS)
            wanted = zeros.index_add(0, group, odds * is_right) + (zeros.index_add(0, group, is_right) == 0)
            optimiser.zero_grad()
            (zeros.index_add(0, group, odds).log1p() - wanted.log()).mean().backward()
            optimiser.step()
            schedule.step()
    return weights


def _dropout(shape: tuple[int, ...], share: float) -> torch.Tensor:
    return (torch.rand(shape) > share) / (1 - share)
