"""Fit the function that turns the tagger's evidence into the probability that a reading is right."""

from collections.abc import Iterable, Sequence

import numpy as np

from cas_annotators.ellipsis.tagger.finder import Finder
from cas_annotators.evaluation.labels import LabelledText
from cas_annotators.evaluation.readings import judge

_PULL = 3.0  # towards the prior weights, so that a few notes move them little
_NEWTON_STEPS = 25


def calibrate(finder: Finder, held_out: Iterable[LabelledText], prior: Sequence[float]) -> list[float]:
    """Weights for `finder.confidence`, by logistic regression on texts that the tagger was not trained on."""
    rows, outcomes = [], []
    for labelled in held_out:
        proposals = list(finder.propose(labelled.text))
        readings = [((r.fragments[0][0], r.fragments[-1][1]), r.text) for p in proposals for r in p.readings]
        evidence = [values for proposal in proposals for values in proposal.evidence]
        for values, right in zip(evidence, judge(labelled, readings).right, strict=True):
            if right is not None:
                rows.append(values)
                outcomes.append(float(right))
    table, weights = np.array(rows).reshape(-1, len(prior)), np.array(prior, float)
    for _ in range(_NEWTON_STEPS):
        predicted = 1 / (1 + np.exp(-table @ weights))
        gradient = table.T @ (predicted - outcomes) + _PULL * (weights - prior)
        curvature = (table.T * predicted * (1 - predicted)) @ table + _PULL * np.eye(len(prior))
        weights -= 0.5 * np.linalg.solve(curvature, gradient)
    return [round(float(weight), 4) for weight in weights]
