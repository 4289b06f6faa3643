"""The `export` command."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cas_annotators.cli.terminal import tell

if TYPE_CHECKING:
    from cas_annotators.export.run import Exported

_OMOP = "For omop"


class WhoseStatus(StrEnum):
    OURS = "ours"
    UPSTREAM = "upstream"


StatusOption = Annotated[
    WhoseStatus,
    typer.Option(case_sensitive=False, help="Read the text's cues, or keep cTAKES' or CLAMP's own status."),
]
WordListsOption = Annotated[Path | None, typer.Option(exists=True, file_okay=False, help="Your word lists.")]
JobsOption = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, help="Workers.", show_default="all cores, up to 6")
]


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    OMOP = "omop"
    BRAT = "brat"
    HTML = "html"


def export(
    inputs: Annotated[
        list[Path],
        typer.Argument(exists=True, readable=False, metavar="INPUT...", help="Enriched XMI files, or folders of them."),
    ],
    format: Annotated[Format, typer.Option("--format", "-f", case_sensitive=False, help="What to write.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A file, or a folder for brat and html.", show_default="standard output"),
    ] = None,
    superseded: Annotated[
        bool, typer.Option("--superseded", help="In jsonl and csv, also the mentions that other rows count for.")
    ] = False,
    status: StatusOption = WhoseStatus.OURS,
    knowledge: WordListsOption = None,
    jobs: JobsOption = None,
    note_ids: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A table of document and note_id.", rich_help_panel=_OMOP),
    ] = None,
    vocabulary: Annotated[
        Path | None,
        typer.Option(
            exists=True, help="Athena's CONCEPT.csv, or its folder: gives concept ids.", rich_help_panel=_OMOP
        ),
    ] = None,
    first_id: Annotated[
        int | None, typer.Option(min=0, help="The first note_nlp_id.", show_default="1", rich_help_panel=_OMOP)
    ] = None,
    nlp_date: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="The date of processing.", show_default="today", rich_help_panel=_OMOP),
    ] = None,
) -> None:
    """Write the mentions of enriched XMI as a table, as brat files, or as pages to look at."""
    import sqlite3

    from cas_annotators.batch.jobs import Outcome
    from cas_annotators.cli.summary import progress
    from cas_annotators.export.run import export_all

    output = None if str(output) in ("-", "/dev/stdout") else output
    try:
        with progress(inputs, output, "Exporting") as show:
            done = export_all(
                inputs,
                output,
                format=format.value,
                superseded=superseded,
                status=status.value,
                knowledge=knowledge,
                jobs=jobs,
                note_ids=note_ids,
                vocabulary=vocabulary,
                first_id=first_id,
                nlp_date=nlp_date.date() if nlp_date else None,
                on_file=lambda path, problem: show(Outcome(path, "failed" if problem else "unchanged", problem)),
            )
    except sqlite3.OperationalError as error:
        tell(f"error: cannot write a temporary file ({error})")
        raise typer.Exit(1) from None
    tell(*_summary(done, format, output, 1 if first_id is None else first_id))
    raise typer.Exit(int(bool(done.failures)))


def _summary(done: "Exported", format: Format, output: Path | None, first_id: int) -> list[str]:
    from cas_annotators.cli.summary import many

    lines = [f"{many(done.files, 'file')}, {many(done.rows, 'row')}, {many(len(done.failures), 'failure')}"]
    if done.passed_over:
        lines.append(f"Passed over {many(done.passed_over, 'other file')}.")
    if not done.files:
        lines.append("Nothing was written.")
    elif format is Format.OMOP:
        lines.append(f"To add to these rows, export with --first-id {first_id + done.rows}.")
    elif format is Format.HTML and output:
        lines.append(f"Open {output / 'index.html'} in a browser.")
    return lines
