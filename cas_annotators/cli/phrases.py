"""The commands for the models of cut-out phrases: `train vectors`, `train ranker`, `evaluate phrases`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cas_annotators.cli.expand import (
    DictionaryOption,
    KnowledgeOption,
    MethodChoice,
    MethodOption,
    ModelOption,
    VectorsOption,
)

_Output = Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="The model folder, for --model.")]
_Terms = Annotated[
    list[Path] | None,
    typer.Option(
        "--terms", "--phrases", exists=True, help="Known phrases, one a line or in a table's `term` column. Repeatable."
    ),
]


def train_vectors(
    text: Annotated[
        list[Path],
        typer.Argument(exists=True, metavar="TEXT...", help="Text or JSON Lines files (also .xz, .gz), or folders."),
    ],
    output: _Output,
    terms: _Terms = None,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the text.")] = 5,
    min_count: Annotated[int, typer.Option(min=1, help="Rarer words and phrases get no vector.")] = 5,
    jobs: Annotated[int, typer.Option(min=1, help="Threads. Only one gives the same vectors every time.")] = 1,
) -> None:
    """Train phrase2vec, and count the runs of words that the ranker asks about."""
    from cas_annotators.ellipsis import vectors
    from cas_annotators.ellipsis.ranker import counts
    from cas_annotators.files.walk import list_files
    from cas_annotators.training import corpus
    from cas_annotators.training.counts import train_counts
    from cas_annotators.training.terms import read_terms
    from cas_annotators.training.vectors import train_vectors

    known, files = read_terms(terms or ()), list_files(text)
    _make_folder(output)
    typer.echo(f"Training on {len(files):,} files, with {len(known):,} known phrases", err=True)
    words = train_vectors(
        corpus.read_paragraphs(files), known, output / vectors.FILE, epochs=epochs, min_count=min_count, jobs=jobs
    )
    entries = train_counts(corpus.read_paragraphs(files), known, output / counts.FILE)
    typer.echo(f"Wrote {words:,} vectors and {entries:,} counts to {output}", err=True)
    typer.echo("--method receem can use them now; the default method, after `train ranker` into this folder", err=True)


def train_ranker(
    labels: Annotated[
        list[Path],
        typer.Argument(
            exists=True, metavar="LABELS...", help="Gold phrases (.tsv), labelled text (.jsonl), or folders."
        ),
    ],
    output: _Output,
    terms: _Terms = None,
    calibration: Annotated[
        list[Path] | None, typer.Option(exists=True, help="The notes that will calibrate the tagger, to leave out.")
    ] = None,
) -> None:
    """Train the default method's ranker, with the folder's vectors and counts or else the shipped ones."""
    from cas_annotators.ellipsis.ranker import model as ranker
    from cas_annotators.models.store import write_arrays
    from cas_annotators.training.examples import read_examples
    from cas_annotators.training.ranker import fit, steps_of
    from cas_annotators.training.terms import read_terms

    _make_folder(output)
    profiler = ranker.load_profiler(output)
    examples = read_examples(labels, read_terms(terms or ()), profiler.counts, calibration or ())
    typer.echo(f"Training on {len(examples):,} phrases", err=True)
    steps = list(steps_of(examples, profiler))
    write_arrays(output / ranker.FILE, ranker.stored_form(ranker.Ranker(fit(steps), profiler)))
    typer.echo(f"Wrote {output / ranker.FILE}, from {len({step.example for step in steps}):,} usable phrases", err=True)


def evaluate_phrases(
    gold: Annotated[
        list[Path],
        typer.Argument(exists=True, metavar="GOLD...", help="Files of phrase<TAB>reading|reading, or folders of .tsv."),
    ],
    method: MethodOption = MethodChoice.DEFAULT,
    vectors: VectorsOption = None,
    model: ModelOption = None,
    dictionary: DictionaryOption = None,
    knowledge: KnowledgeOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
) -> None:
    """Score `expand`, strictly and regardless of number, with 95% bootstrap intervals."""
    from cas_annotators.dictionaries import load_dictionary
    from cas_annotators.ellipsis.expander import Expander
    from cas_annotators.evaluation.gold_phrases import read_gold_files
    from cas_annotators.evaluation.phrases import MEASURES, estimate, tally
    from cas_annotators.lexicon.knowledge import Knowledge

    is_term = load_dictionary(dictionary).is_term if dictionary else None
    lists = Knowledge(knowledge)
    expander = Expander(method=method.value, model=model, vectors=vectors, knowledge=lists, is_term=is_term)
    sets = {
        str(path): [(row.readings, [reading.text for reading in expander.expand(row.phrase)]) for row in rows]
        for path, rows in read_gold_files(gold).items()
    }
    if len(sets) > 1:
        sets["all"] = [pair for pairs in sets.values() for pair in pairs]
    scores = {
        name: {measure: estimate(tally(*pair, key) for pair in pairs) for measure, key in MEASURES.items()}
        for name, pairs in sets.items()
    }
    if as_json:
        typer.echo(json.dumps(scores, default=asdict, indent=2))
        return
    width = max(map(len, scores))
    typer.echo(f"{'gold':{width}}  phrases  {'measure':18}  {'precision':19}  {'recall':19}  F1")
    for name, measures in scores.items():
        for measure, estimates in measures.items():
            cells = (f"{e.value:.3f} ({e.low:.3f}-{e.high:.3f})" for e in estimates.values())
            typer.echo(f"{name:{width}}  {len(sets[name]):7}  {measure:18}  " + "  ".join(cells))


def _make_folder(output: Path) -> None:
    """Fail before the training, not after it."""
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise typer.BadParameter(f"{output}: {error.strerror}", param_hint="--output") from None
