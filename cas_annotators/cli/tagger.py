"""The commands that build and score the tagger for running text: `train tagger`, `evaluate notes`."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cas_annotators.cli.expand import KnowledgeOption, MethodChoice, MethodOption, ModelOption, VectorsOption
from cas_annotators.errors import InputError

if TYPE_CHECKING:
    from cas_annotators.ellipsis.resolver import EllipsisResolver
    from cas_annotators.evaluation.labels import LabelledText

_HOW_TO_INSTALL = (
    'install the `train` extra, pip install ".[train]". On Linux, first get the much smaller CPU build of torch: '
    "pip install torch --index-url https://download.pytorch.org/whl/cpu"
)
_Labels = Annotated[
    list[Path],
    typer.Argument(exists=True, metavar="LABELS...", help="Labelled text: JSON Lines, or a folder of brat files."),
]


def train_tagger(
    labels: _Labels,
    output: Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="The model folder, for --model.")],
    notes: Annotated[
        list[Path] | None, typer.Option(exists=True, help="Unlabelled notes, to train a new tagger on. Repeatable.")
    ] = None,
    text: Annotated[
        list[Path] | None, typer.Option(exists=True, help="Other medical text, likewise. Repeatable.")
    ] = None,
    terms: Annotated[
        list[Path] | None, typer.Option(exists=True, help="Terminologies, for a new tagger to learn from. Repeatable.")
    ] = None,
    corrections: Annotated[
        list[Path] | None,
        typer.Option(exists=True, help="A later round of labels, which costs only the last stage. Repeatable."),
    ] = None,
    calibration: Annotated[
        list[Path] | None,
        typer.Option(exists=True, help="Whole labelled notes to calibrate on, and not to learn. Repeatable."),
    ] = None,
    teacher: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="A RoBERTa model to label that text: a folder, or a hub name to download."),
    ] = None,
) -> None:
    """Train the tagger that finds ellipses in notes. Without --notes or --text, the shipped one is fine-tuned."""
    from cas_annotators.ellipsis.resolver import EllipsisResolver

    try:
        from cas_annotators.training.tagger import build
        from cas_annotators.training.tagger.sources import Sources
    except ModuleNotFoundError as error:
        raise InputError(f"training needs {error.name}: {_HOW_TO_INSTALL}") from None

    sources = Sources(notes=notes or (), text=text or (), terms=terms or ())
    held_out = build.train_tagger(
        labels, output, sources, teacher=teacher, corrections=corrections or (), calibration=calibration or ()
    )
    typer.echo(f"Wrote the tagger to {output}", err=True)
    if any(labelled.expressions for labelled in held_out):
        typer.echo(f"On the {len(held_out):,} texts that were kept out of training, and that calibrated it:", err=True)
        _report(EllipsisResolver(model=output), held_out, as_json=False)


def evaluate_notes(
    labels: _Labels,
    method: MethodOption = MethodChoice.DEFAULT,
    vectors: VectorsOption = None,
    model: ModelOption = None,
    knowledge: KnowledgeOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
) -> None:
    """Score the readings found in labelled notes or sentences, with 95% bootstrap intervals."""
    from cas_annotators.ellipsis.resolver import EllipsisResolver
    from cas_annotators.evaluation.labels import read_labelled
    from cas_annotators.lexicon.knowledge import Knowledge

    texts = [labelled for path in labels for labelled in read_labelled(path)]
    resolver = EllipsisResolver(method=method.value, model=model, vectors=vectors, knowledge=Knowledge(knowledge))
    _report(resolver, texts, as_json=as_json)


def _report(resolver: "EllipsisResolver", texts: Sequence["LabelledText"], *, as_json: bool) -> None:
    from cas_annotators.evaluation.phrases import estimate
    from cas_annotators.evaluation.readings import judge

    scores = estimate(
        judge(labelled, [((r.begin, r.end), r.text) for r in resolver.find(labelled.as_note())]).tally
        for labelled in texts
    )
    if as_json:
        typer.echo(json.dumps(scores, default=asdict, indent=2))
    else:
        for name, score in scores.items():
            typer.echo(f"{name:9}  {score.value:.3f} ({score.low:.3f}-{score.high:.3f})")
