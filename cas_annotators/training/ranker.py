"""Train the ranker: boosted trees under a softmax over the candidates of each step."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cas_annotators.ellipsis.chunks import cut
from cas_annotators.ellipsis.fixed import FixedTerms
from cas_annotators.ellipsis.ranker.candidates import candidates
from cas_annotators.ellipsis.ranker.features import describe
from cas_annotators.ellipsis.ranker.model import Trees
from cas_annotators.ellipsis.ranker.profiles import Profiler
from cas_annotators.errors import InputError
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.training.derivations import derive
from cas_annotators.training.examples import Example, ExampleSource

ROUNDS = 800
_WEIGHTS = {ExampleSource.GOLD: 1.0, ExampleSource.CRITERIA: 0.5, ExampleSource.TEXT: 0.2, ExampleSource.MADE: 0.1}
_LEAST_F1 = 0.75  # gold that no derivation comes this near is faulty, or beyond the method
_PARAMETERS = {
    "learning_rate": 0.06, "num_leaves": 32, "max_depth": 8, "min_data_in_leaf": 20, "min_sum_hessian_in_leaf": 0.5,
    "lambda_l2": 5, "feature_fraction": 0.2, "extra_trees": True, "max_bin": 63, "use_missing": False,
    "num_threads": 1, "deterministic": True, "force_col_wise": True, "seed": 0, "verbosity": -1,
}  # fmt: skip


@dataclass(frozen=True)
class Step:
    """One choice that an example teaches: the candidates' features, and which of them are right."""

    example: Example
    rows: NDArray[np.float32]
    right: NDArray[np.bool_]
    weight: float


def steps_of(examples: Iterable[Example], profiler: Profiler) -> Iterator[Step]:
    """The choices that lead to the gold of each example."""
    fixed = FixedTerms(Knowledge())
    for example in examples:
        f1, choices = derive(example.phrase, example.readings, *cut(example.phrase, Knowledge(), fixed))
        for chunks, right in choices.items() if f1 >= _LEAST_F1 else ():
            found = candidates(chunks)
            if len(right) < len(found):
                rivals = sum(len(other.marks) == len(chunks.marks) for other in choices)
                is_right = np.array([candidate in right for candidate in found])
                yield Step(example, describe(chunks, found, profiler), is_right, _WEIGHTS[example.source] / rivals)


def fit(steps: Sequence[Step], rounds: int = ROUNDS) -> Trees:
    """Trees that give the right candidates of each step, together, the highest probability."""
    try:
        import lightgbm
    except ImportError:
        raise InputError("training needs the `train` extra: pip install '.[train]' in the project's folder") from None
    if not steps:
        raise InputError("no phrase in the labels has a conjunction and readings that can be rebuilt from its words")
    sizes = np.array([len(step.right) for step in steps])
    starts = np.cumsum(sizes) - sizes
    right = np.concatenate([step.right for step in steps])
    weights = np.repeat([step.weight for step in steps], sizes)

    def softmax(scores: NDArray[np.float64]) -> NDArray[np.float64]:
        raised: NDArray[np.float64] = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
        raised /= np.repeat(np.add.reduceat(raised, starts), sizes)
        return raised

    def objective(scores: NDArray[np.float64], _: object) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        chance = softmax(scores)
        gradient = chance - softmax(np.where(right, scores, -np.inf))
        return weights * gradient, weights * np.maximum(chance * (1 - chance), 1e-6)

    data = lightgbm.Dataset(np.vstack([step.rows for step in steps]), right)
    try:
        booster = lightgbm.train({**_PARAMETERS, "objective": objective}, data, rounds)
    except lightgbm.basic.LightGBMError:
        raise InputError(f"the labels teach only {len(steps)} choices, too few to learn from") from None
    return _flattened([tree["tree_structure"] for tree in booster.dump_model()["tree_info"]])


def _flattened(trees: list[dict[str, Any]]) -> Trees:
    nodes, rows = list(trees), []
    for place, node in enumerate(nodes):  # breadth first: the list grows as it is read
        if "leaf_value" in node:
            rows.append((0, np.inf, place, node["leaf_value"]))
        else:
            rows.append((node["split_feature"], node["threshold"], len(nodes), 0))
            nodes += [node["left_child"], node["right_child"]]
    feature, threshold, child, value = zip(*rows, strict=True)
    return Trees(
        np.arange(len(trees), dtype=np.int32),
        np.array(feature, np.int16),
        np.array(threshold, np.float32),
        np.array(child, np.int32),
        np.array(value, np.float32),
        np.array(_PARAMETERS["max_depth"], np.int32),
    )
