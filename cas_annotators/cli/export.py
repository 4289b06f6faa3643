"""The `export` command."""

from collections import Counter
from datetime import date, datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cas_annotators.cli.terminal import tell
from cas_annotators.errors import InputError

if TYPE_CHECKING:
    from cas_annotators.export.run import Request

_MOST_JOBS = 6  # one process writes, and it keeps up with about that many
_OMOP = "For omop"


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
    knowledge: Annotated[Path | None, typer.Option(exists=True, file_okay=False, help="Your word lists.")] = None,
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, help="Workers.", show_default=f"all cores, up to {_MOST_JOBS}")
    ] = None,
    note_ids: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A table of document and note_id.", rich_help_panel=_OMOP),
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
    if format is not Format.OMOP and (note_ids, first_id, nlp_date) != (None, None, None):
        raise InputError("--note-ids, --first-id and --nlp-date are used only with --format omop")
    if superseded and format not in (Format.JSONL, Format.CSV):
        raise InputError("--superseded is used only with --format jsonl or csv")
    from cas_annotators.export.reading import Options
    from cas_annotators.export.run import Request
    from cas_annotators.workers.pool import usable_cores

    is_one_file = len(inputs) == 1 and not inputs[0].is_dir()
    request = Request(
        inputs=inputs,
        format=format.value,
        output=None if str(output) in ("-", "/dev/stdout") else output,
        options=Options(superseded, str(knowledge) if knowledge else None),
        jobs=jobs or (1 if is_one_file else min(usable_cores(), _MOST_JOBS)),
        note_ids=note_ids,
        first_id=1 if first_id is None else first_id,
        day=nlp_date.date() if nlp_date else date.today(),
    )
    counts = _run(request)
    if not counts["files"] and not counts["failures"]:
        raise InputError("found no XMI files; export reads the .xmi, .xml and .xmi.gz files that enrich writes")
    tell(*_summary(request, counts))
    raise typer.Exit(int(counts["failures"] > 0))


def _run(request: "Request") -> Counter[str]:
    import sqlite3
    from contextlib import closing, suppress

    from cas_annotators.batch.jobs import Outcome
    from cas_annotators.cli.summary import progress
    from cas_annotators.export.run import NothingExportedError, export_all

    counts = Counter[str]()
    try:
        with (
            suppress(NothingExportedError),
            progress(request.inputs, request.output, "Exporting") as show,
            closing(export_all(request)) as results,
        ):
            for found, rows in results:
                counts["failures" if found.problem else "others" if found.passed_over else "files"] += 1
                counts["rows"] += rows
                show(Outcome(found.path, "failed" if found.problem else "unchanged", found.problem))
    except sqlite3.OperationalError as error:
        tell(f"error: cannot write a temporary file ({error})")
        raise typer.Exit(1) from None
    return counts


def _summary(request: "Request", counts: Counter[str]) -> list[str]:
    from cas_annotators.cli.summary import many

    lines = [f"{many(counts['files'], 'file')}, {many(counts['rows'], 'row')}, {many(counts['failures'], 'failure')}"]
    if counts["others"]:
        lines.append(f"Passed over {many(counts['others'], 'other file')}.")
    if not counts["files"]:
        lines.append("Nothing was written.")
    elif request.format == Format.OMOP:
        lines.append(f"To add to these rows, export with --first-id {request.first_id + counts['rows']}.")
    elif request.format == Format.HTML and request.output:
        lines.append(f"Open {request.output / 'index.html'} in a browser.")
    return lines
