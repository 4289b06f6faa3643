"""The training loop."""

from collections.abc import Callable, Iterable

import numpy as np
import torch
from rich.console import Console
from rich.progress import track

from cas_annotators.training.tagger.corpus import Batch, TokenCorpus

_WARM_UP = 0.06


def train(
    name: str,
    model: torch.nn.Module,
    loss: Callable[[Batch], torch.Tensor],
    corpus: TokenCorpus,
    plan: list[np.ndarray],
    rate: float,
) -> None:
    """Lower `loss` with one step for each group of `plan`, at a rate that rises to `rate` and falls to nothing."""
    optimiser = torch.optim.AdamW(model.parameters(), rate, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (_WARM_UP * len(plan) + 1), 1 - step / len(plan))
    )
    model.train()
    for batch in shown(name, corpus, plan):
        loss(batch).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    model.eval()


def shown(name: str, corpus: TokenCorpus, plan: list[np.ndarray]) -> Iterable[Batch]:
    """The batches of `plan`, with a progress bar."""
    return track(corpus.batches(plan), name, len(plan), console=Console(stderr=True))


def low_precision() -> torch.autocast:
    """Compute in bfloat16 if the processor has instructions for it. Emulating them is far slower than float32."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu.get_capabilities().get("avx512_bf16", False))
