"""The command that trains the default coreference method: `train coreference`."""

from pathlib import Path
from typing import Annotated

import typer

from cas_annotators.cli.terminal import tell
from cas_annotators.errors import InputError


def train_coreference(
    labels: Annotated[
        list[Path],
        typer.Argument(
            exists=True, dir_okay=False, metavar="LABELS...", help="Notes with their chains, as JSON Lines."
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="The model folder, for --model.")],
    xmi: Annotated[
        list[Path] | None, typer.Option(exists=True, help="What cTAKES or CLAMP made of those notes. Repeatable.")
    ] = None,
    terms: Annotated[
        list[Path] | None, typer.Option(exists=True, help="Terminologies, to learn word relations anew. Repeatable.")
    ] = None,
    notes: Annotated[
        list[Path] | None,
        typer.Option(exists=True, help="With --terms: notes, whose words it should know. Repeatable."),
    ] = None,
) -> None:
    """Train the model that finds and links problems, tests and treatments, and calibrate its confidences."""
    if notes and not terms:
        raise InputError("--notes is used only with --terms")
    try:
        from cas_annotators.training.coreference import build
    except ModuleNotFoundError as error:
        raise InputError(f'training needs {error.name}: install the `train` extra, pip install ".[train]"') from None

    trials = build.train_coreference(labels, output, xmi=xmi or (), terms=terms or (), text=notes or ())
    tell(f"Wrote the coreference model to {output}")
    tell(f"In cross-validation, {sum(trial.right for trial in trials):,} of {len(trials):,} links were right")
