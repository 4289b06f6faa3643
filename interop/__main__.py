"""python -m interop: real cTAKES from the command line."""

from pathlib import Path
from typing import Annotated

import typer

from interop import ctakes

Source = Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The folder to read.")]
Output = Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="The folder to write.")]
Dictionary = Annotated[Path, typer.Option(exists=True, dir_okay=False, help="A BSV dictionary.")]

app = typer.Typer(help=ctakes.__doc__, add_completion=False, pretty_exceptions_enable=False, no_args_is_help=True)


@app.command(help=ctakes.annotate.__doc__)
def annotate(
    texts: Source,
    output: Output,
    piper: ctakes.Piper = ctakes.Piper.CLINICAL,
    dictionary: Dictionary = ctakes.DICTIONARY,
) -> None:
    ctakes.annotate(texts, output, piper, dictionary)


@app.command(help=ctakes.map_readings.__doc__)
def map_readings(enriched: Source, output: Output, dictionary: Dictionary = ctakes.DICTIONARY) -> None:
    ctakes.map_readings(enriched, output, dictionary)


@app.command(help=ctakes.write.__doc__)
def write(xmi: Source, output: Output) -> None:
    ctakes.write(xmi, output)


try:
    app()
except ctakes.CtakesError as error:
    raise SystemExit(f"error: {error}") from None
