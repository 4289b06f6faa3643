"""The `enrich` command."""

from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cas_annotators.cli import papers
from cas_annotators.cli.terminal import tell
from cas_annotators.errors import InputError
from cas_annotators.settings import Settings
from cas_annotators.workers.pool import TIMEOUT

_INTERRUPTED = 130


class Only(StrEnum):
    ELLIPSIS = "ellipsis"
    COREFERENCE = "coreference"


class Method(StrEnum):
    RECEEM = "receem"
    JINDAL_ROTH = "jindal-roth"


def enrich(
    inputs: Annotated[
        list[Path],
        typer.Argument(exists=True, readable=False, metavar="INPUT", help="XMI files, folders of them, or .txt notes."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="The folder to write to.")],
    only: Annotated[Only | None, typer.Option(help="Add only readings, or only chains.")] = None,
    dictionary: Annotated[
        list[Path] | None,
        typer.Option(exists=True, help="Concepts for readings; may be a folder of XMI. Repeatable: the first wins."),
    ] = None,
    model: Annotated[Path | None, typer.Option(exists=True, file_okay=False, help="A folder from `train`.")] = None,
    method: Annotated[
        list[Method] | None,
        typer.Option(
            metavar="receem|jindal-roth",
            help=f"Repeatable. {papers.RECEEM} {papers.RECEEM_IN_NOTES} {papers.JINDAL_ROTH}",
        ),
    ] = None,
    vectors: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A word2vec file, for receem.")
    ] = None,
    knowledge: Annotated[Path | None, typer.Option(exists=True, file_okay=False, help="Your word lists.")] = None,
    view: Annotated[bool, typer.Option("--view", help="Add a `Readings` view for cTAKES' own lookup.")] = False,
    redo: Annotated[bool, typer.Option("--redo", help="First take out all that enrich added before.")] = False,
    jobs: Annotated[int | None, typer.Option("--jobs", "-j", min=1, help="Workers.", show_default="all cores")] = None,
    timeout: Annotated[int, typer.Option(min=1, help="Seconds after which a file is given up.")] = TIMEOUT,
) -> None:
    """Write each XMI file back with rebuilt entities and coreference chains. A rerun skips what is finished."""
    settings = Settings(
        only=only.value if only else None,
        ellipsis_method="receem" if Method.RECEEM in (method or ()) else "default",
        coreference_method="jindal-roth" if Method.JINDAL_ROTH in (method or ()) else "default",
        dictionary=dictionary,
        model=model,
        vectors=vectors,
        knowledge=knowledge,
        view=view,
        redo=redo,
    )
    raise typer.Exit(_run(inputs, output, settings, jobs, timeout))


def _run(inputs: list[Path], output: Path, settings: Settings, jobs: int | None, timeout: int) -> int:
    from cas_annotators.batch.jobs import StoppedError
    from cas_annotators.batch.run import enrich_all
    from cas_annotators.cli.summary import Summary, progress

    summary, ending, status = Summary(), [], 0
    outcomes = enrich_all(inputs, output, settings, jobs=jobs, timeout=timeout)
    try:
        with progress(inputs, output) as show, closing(outcomes):
            for outcome in outcomes:
                summary.add(outcome)
                show(outcome)
    except KeyboardInterrupt:
        ending, status = ["Interrupted. The same command carries on from here."], _INTERRUPTED
    except StoppedError as error:
        ending, status = [f"error: {error}", "Stopped. Once that is put right, the same command carries on."], 1
    if not (status or summary.files or summary.counts["failed"]):
        raise InputError(
            "found no XMI files; folders are searched for .xmi and .xml, with or without .gz. Name a .txt note itself"
        )
    tell(*(summary.lines(inputs, output, settings) if summary.counts else ()), *ending)
    return status or int(summary.counts["failed"] > 0)
