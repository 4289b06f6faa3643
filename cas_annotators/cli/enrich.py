"""The `enrich` command."""

from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cas_annotators.errors import InputError
from cas_annotators.settings import Settings


class Only(StrEnum):
    ELLIPSIS = "ellipsis"
    COREFERENCE = "coreference"


class Method(StrEnum):
    RECEEM = "receem"
    JINDAL_ROTH = "jindal-roth"


def enrich(
    inputs: Annotated[
        list[Path], typer.Argument(exists=True, metavar="INPUT...", help="XMI files, or folders of them.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="The folder to write to.")],
    only: Annotated[Only | None, typer.Option(help="Add only readings, or only chains.")] = None,
    dictionary: Annotated[Path | None, typer.Option(exists=True, help="Gives the readings their concepts.")] = None,
    model: Annotated[Path | None, typer.Option(exists=True, file_okay=False, help="A folder from `train`.")] = None,
    method: Annotated[list[Method] | None, typer.Option(help="Use a paper's method as published.")] = None,
    vectors: Annotated[Path | None, typer.Option(exists=True, help="A word2vec file, for receem.")] = None,
    knowledge: Annotated[Path | None, typer.Option(exists=True, file_okay=False, help="Your word lists.")] = None,
    view: Annotated[bool, typer.Option("--view", help="Add a `Readings` view for cTAKES' own lookup.")] = False,
) -> None:
    """Write each XMI file back with rebuilt entities and coreference chains."""
    from rich.console import Console
    from rich.progress import track

    from cas_annotators.pipeline import enrich_file, shared_pipeline

    settings = Settings(
        only=only.value if only else None,
        ellipsis_method="receem" if Method.RECEEM in (method or ()) else "default",
        coreference_method="jindal-roth" if Method.JINDAL_ROTH in (method or ()) else "default",
        dictionary=dictionary,
        model=model,
        vectors=vectors,
        knowledge=knowledge,
        view=view,
    )
    shared_pipeline(settings)  # a bad resource is a wrong call, not the failure of each file
    jobs = list(_jobs(inputs, output))
    taken = {source.resolve() for source, _ in jobs}
    console, counts = Console(stderr=True), Counter[str]()
    for source, target in track(jobs, "Enriching", console=console, disable=not console.is_terminal):
        try:
            if target.resolve() in taken:
                raise InputError("its output would overwrite an input or another output")
            taken.add(target.resolve())
            done = enrich_file(source, target, settings)
        except (InputError, OSError) as error:
            typer.echo(f"{source}: {error}", err=True)
            counts.update(failures=1)
        else:
            counts.update(files=1, readings=done.readings, unmapped=done.unmapped, chains=done.chains)
            counts.update(foreign=done.foreign)
    typer.echo(_summary(counts), err=True)
    if counts["failures"]:
        raise typer.Exit(1)


def _jobs(inputs: list[Path], output: Path) -> Iterator[tuple[Path, Path]]:
    for path in inputs:
        if path.is_dir():
            found = sorted(file for file in path.rglob("*") if file.suffix.lower() == ".xmi")
            yield from ((file, output / file.relative_to(path)) for file in found)
        else:
            yield path, output / path.name


def _summary(counts: Counter[str]) -> str:
    lines = [
        f"{counts['files']} files, {counts['readings']} readings ({counts['unmapped']} without a concept), "
        f"{counts['chains']} chains, {counts['failures']} failures"
    ]
    if counts["unmapped"]:
        lines.append("To map the readings, run enrich on the output with --dictionary.")
    if counts["foreign"]:
        lines.append(f"{counts['foreign']} files have neither cTAKES' nor CLAMP's types, and were copied unchanged.")
    return "\n".join(lines)
