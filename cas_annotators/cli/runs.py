"""The command that scores a run against corrected brat files: `evaluate xmi`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from cas_annotators.cli.export import JobsOption, StatusOption, WhoseStatus, WordListsOption
from cas_annotators.cli.terminal import printable, tell
from cas_annotators.errors import InputError

_FEW_NOTES = 20
_MOST_TOLD = 10


def evaluate_xmi(
    run: Annotated[Path, typer.Argument(exists=True, metavar="RUN", help="A folder of XMI files, or one.")],
    gold: Annotated[
        Path, typer.Option(exists=True, file_okay=False, metavar="BRAT_FOLDER", help="Corrected brat files.")
    ],
    against: Annotated[
        Path | None, typer.Option(exists=True, metavar="OTHER_RUN", help="Compare with this, by a paired bootstrap.")
    ] = None,
    status: StatusOption = WhoseStatus.OURS,
    against_status: Annotated[
        WhoseStatus | None,
        typer.Option(case_sensitive=False, help="The same for OTHER_RUN.", show_default="that of --status"),
    ] = None,
    errors: Annotated[bool, typer.Option("--errors", help="List each error of RUN, with the note's words.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    knowledge: WordListsOption = None,
    jobs: JobsOption = None,
) -> None:
    """Score the readings, status, concepts and chains of XMI files, with 95% bootstrap intervals."""
    if against_status and not against:
        raise InputError("--against-status is used only with --against")
    from cas_annotators.cli.summary import many
    from cas_annotators.evaluation.runs import score_run
    from cas_annotators.export.reading import RowOptions

    options = RowOptions(knowledge=str(knowledge) if knowledge else None, status=status.value)
    scored = score_run(run, gold, options, jobs=jobs, errors=errors)
    options = options._replace(status=(against_status or status).value)
    other = score_run(against, gold, options, jobs=jobs) if against else None
    figures = {measure: scored.figures(measure, other) for measure in scored.counts}
    for measure in figures if errors else ():
        figures[measure]["errors"] = scored.errors[measure]
    if as_json:
        figures["chains"]["among_concepts"] = figures.pop("concept chains")
        typer.echo(json.dumps(figures, indent=2))
    else:
        typer.echo("\n".join([*_error_lines(figures), *_table(figures)]))
    lines = [f"Passed over {line}" for line in scored.ignored[:_MOST_TOLD]]
    if len(scored.ignored) > _MOST_TOLD:
        lines.append(f"Passed over {many(len(scored.ignored) - _MOST_TOLD, 'more line')}.")
    lines.append(f"Scored {many(scored.notes, 'note')}.")
    if scored.unscored:
        lines.append(f"Left out {many(scored.unscored, 'file')} with no brat file.")
    if scored.notes < _FEW_NOTES:
        lines.append("The intervals resample notes, so with this few they claim too much.")
    tell(*lines)


def _error_lines(figures: dict[str, dict[str, Any]]) -> Iterator[str]:
    """Those among concepts are errors of the chains too."""
    for measure in (measure for measure in figures if measure != "concept chains"):
        for error in figures[measure].get("errors", ()):
            yield "\t".join(map(printable, (measure, *error.values())))


def _table(figures: dict[str, dict[str, Any]]) -> Iterator[str]:
    rows = [["", "precision", "recall", "F1", "gold"]]
    if "against" in figures["readings"]:
        rows[0] += ["other F1", "difference", "p"]
    for measure, found in figures.items():
        row = [f"{found[name]:.3f} ({low:.3f}-{high:.3f})" for name, (low, high) in found["intervals"].items()]
        rows.append([measure, *(row if found["found"] + found["gold"] else ["-"] * 3), f"{found['gold']:,}"])
        if other := found.get("against"):
            gain = "{:+.3f} ({:+.3f} to {:+.3f})".format(other["difference"], *other["interval"])
            rows[-1] += [f"{other['f1']:.3f}", gain, f"{other['p']:.4f}"]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
