"""The recipe of `train coreference`: word relations, the phrase tagger, the link scorer, and their calibration."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize

from cas_annotators.coreference import model
from cas_annotators.coreference.mentions import relations as word_relations
from cas_annotators.coreference.mentions.phrase_tagger import PhraseTagger
from cas_annotators.coreference.scorer.network import LinkScorer
from cas_annotators.errors import InputError
from cas_annotators.models.store import Arrays, locate, pack_words, read_arrays, write_arrays
from cas_annotators.note import Kind
from cas_annotators.training.coreference.examples import LinkExample, link_examples
from cas_annotators.training.coreference.notes import ChainedNote, add_upstream, read_chained
from cas_annotators.training.coreference.phrase_tagger import Lesson, train_phrase_tagger
from cas_annotators.training.coreference.relations import learn_relations
from cas_annotators.training.coreference.scorer import train_scorer

FOLDS = 4
_FOLD_EFFORT = 0.3  # the share of a full training that each fold's tagger gets


class Trial(NamedTuple):
    """A link between things that was made in cross-validation."""

    chance: float
    right: bool


def train_coreference(
    labels: Sequence[Path], output: Path, *, xmi: Sequence[Path], terms: Sequence[Path], text: Sequence[Path]
) -> list[Trial]:
    """Write the model into the folder `output`. Without `terms`, it gets the shipped word relations."""
    torch.set_num_threads(1)  # so that equal input gives an equal model
    notes = read_chained(labels)
    if sum(any(note.chains) for note in notes) < 2 * FOLDS:
        raise InputError(f'training needs at least {2 * FOLDS} notes with "mentions" and "chains"')
    add_upstream(notes, xmi)
    words = learn_relations(terms, text) if terms else read_arrays(locate(model.FILE, None), *word_relations.ARRAYS)
    relations = word_relations.WordRelations(words)
    lessons = [Lesson(note, relations) for note in notes]
    folds = [list(_examples(notes, lessons, relations, fold)) for fold in range(FOLDS)]
    examples = [example for fold in folds for example in fold]
    trials = [
        trial for fold in folds for trial in _try(fold, [e for other in folds if other is not fold for e in other])
    ]
    arrays = {
        **words,
        **train_phrase_tagger(lessons, relations),
        **train_scorer(examples),
        **_people(examples),
    }
    write_arrays(output / model.FILE, arrays | {"calibration": _calibration(trials)})
    return trials


def _examples(
    notes: Sequence[ChainedNote], lessons: Sequence[Lesson], relations: word_relations.WordRelations, fold: int
) -> Iterator[LinkExample]:
    """The tagger has not seen these notes, so it errs on them as it will at run time."""
    others = [lesson for number, lesson in enumerate(lessons) if number % FOLDS != fold]
    tagger = PhraseTagger(train_phrase_tagger(others, relations, _FOLD_EFFORT), relations)
    return (example for note in notes[fold::FOLDS] for example in link_examples(note, relations, tagger))


def _try(examples: Sequence[LinkExample], others: Sequence[LinkExample]) -> Iterator[Trial]:
    scorer = LinkScorer(train_scorer(others))
    for example in (example for example in examples if not example.note.invented):
        clusters, chances = example.link(scorer)
        yield from (Trial(chances[item], right) for item, right in example.judge(clusters))


def _calibration(trials: Sequence[Trial]) -> np.ndarray[tuple[int], np.dtype[np.float64]]:
    """Platt's scaling: a slope and a shift for the log odds. With few trials they stay near 1 and 0."""
    odds = np.array([model.log_odds(trial.chance) for trial in trials])
    signs = np.array([1 if trial.right else -1 for trial in trials])
    fitted = minimize(
        lambda x: np.logaddexp(0, -signs * (x[0] * odds + x[1])).sum() + (x[0] - 1) ** 2 + x[1] ** 2, [1, 0]
    )
    return np.array(fitted.x, np.float64)


def _people(examples: Sequence[LinkExample]) -> Arrays:
    """The precision of each pass for people. Each starts from four right links in five."""
    made, right = Counter[str](), Counter[str]()
    for example in (e for e in examples if any(mention.kind is Kind.PERSON for mention in e.note.mentions)):
        for item, is_right in example.judge(example.people):
            made[example.people.rules[item]] += 1
            right[example.people.rules[item]] += is_right
    precision = [(right[rule] + 4) / (count + 5) for rule, count in made.items()]
    return {"people_passes": pack_words(list(made)), "people_precision": np.array(precision)}
