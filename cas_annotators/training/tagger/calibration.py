"""Fit the weights that turn the evidence for a reading into the probability that it is right."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from cas_annotators.ellipsis.evidence import Evidence
from cas_annotators.ellipsis.proposals import Proposal, Proposer
from cas_annotators.evaluation.labels import LabelledText
from cas_annotators.evaluation.readings import judge

_PULL = 3.0  # towards the prior weights, so that a few notes move them little
_NEWTON_STEPS = 25


def calibrate(
    proposer: Proposer, held_out: Iterable[LabelledText], trained_on: Iterable[LabelledText], prior: Mapping[str, float]
) -> dict[str, float]:
    """Logistic regression on texts that the tagger has not learned. Spelling learns nothing, so all texts serve it."""
    judged = [pair for text in held_out for pair in _judged(text, proposer.propose(text.as_note()))]
    judged += [pair for text in trained_on for pair in _judged(text, proposer.in_words(text.text))]
    start = np.array([prior.get(name, 0.0) for name in Evidence._fields])
    table, weights = np.array([row for row, _ in judged], float).reshape(-1, len(start)), start.copy()
    outcomes = np.array([right for _, right in judged], float)
    for _ in range(_NEWTON_STEPS):
        predicted = 1 / (1 + np.exp(-table @ weights))
        gradient = table.T @ (predicted - outcomes) + _PULL * (weights - start)
        curvature = (table.T * predicted * (1 - predicted)) @ table + _PULL * np.eye(len(start))
        weights -= 0.5 * np.linalg.solve(curvature, gradient)
    return dict(zip(Evidence._fields, weights.round(4).tolist(), strict=True))


def _judged(labelled: LabelledText, proposals: Iterable[Proposal]) -> Iterator[tuple[Evidence, bool]]:
    for proposal in proposals:
        verdicts = judge(labelled, [((r.fragments[0][0], r.fragments[-1][1]), r.text) for r in proposal.readings])
        yield from (
            (row, right) for row, right in zip(proposal.evidence, verdicts.right, strict=True) if right is not None
        )
