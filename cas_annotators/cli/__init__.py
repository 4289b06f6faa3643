"""The `cas-annotators` command. Each command has its module, which imports its heavy parts only when it runs."""

import sys

import typer

from cas_annotators.cli.coreference import train_coreference
from cas_annotators.cli.enrich import enrich
from cas_annotators.cli.expand import expand
from cas_annotators.cli.export import export
from cas_annotators.cli.i2b2 import evaluate_chains, i2b2, train_hypernyms
from cas_annotators.cli.phrases import evaluate_phrases, train_ranker, train_vectors
from cas_annotators.cli.runs import evaluate_xmi
from cas_annotators.cli.tagger import evaluate_notes, train_tagger
from cas_annotators.cli.terminal import guard_streams, report_fault, tell, unwind_on_signals
from cas_annotators.errors import InputError

# Rich tracebacks would print local variables, and with them note text. Rich help would take three times as long.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
train = typer.Typer(no_args_is_help=True, help="Build a model from your own text or labels.")
evaluate = typer.Typer(no_args_is_help=True, help="Score a method against your own gold labels.")
app.command()(enrich)
app.command()(export)
app.command()(expand)
train.command("vectors")(train_vectors)
train.command("ranker")(train_ranker)
evaluate.command("phrases")(evaluate_phrases)
train.command("tagger")(train_tagger)
evaluate.command("notes")(evaluate_notes)
evaluate.command("xmi")(evaluate_xmi)
app.command()(i2b2)
train.command("coreference")(train_coreference)
train.command("hypernyms")(train_hypernyms)
evaluate.command("chains")(evaluate_chains)
app.add_typer(train, name="train")
app.add_typer(evaluate, name="evaluate")


@app.callback()
def _describe() -> None:
    """Rebuild elided entities and link coreferent mentions in cTAKES and CLAMP XMI."""


def main() -> None:
    """Run the command line."""
    guard_streams()
    unwind_on_signals()
    try:
        try:
            app()
        finally:
            sys.stdout.flush()
    except InputError as error:
        tell(f"error: {error}")
        raise SystemExit(2) from None
    except OSError as error:
        report_fault(error)
        raise SystemExit(1) from None
