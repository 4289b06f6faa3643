"""The `expand` command."""

import io
import sys
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cas_annotators.cli import papers
from cas_annotators.errors import InputError


class MethodChoice(StrEnum):
    DEFAULT = "default"
    RECEEM = "receem"


MethodOption = Annotated[MethodChoice, typer.Option(help=papers.RECEEM)]
VectorsOption = Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="A word2vec file, for receem.")]
ModelOption = Annotated[Path | None, typer.Option(exists=True, file_okay=False, help="A folder from `train`.")]
DictionaryOption = Annotated[
    list[Path] | None,
    typer.Option(exists=True, help="A terminology. Its terms are never split. Repeatable: the first with a term wins."),
]
KnowledgeOption = Annotated[Path | None, typer.Option(exists=True, file_okay=False, help="Your word lists.")]


def expand(
    phrases: Annotated[
        list[str] | None, typer.Argument(metavar="[PHRASE]...", help="With none, a phrase a line from standard input.")
    ] = None,
    method: MethodOption = MethodChoice.DEFAULT,
    vectors: VectorsOption = None,
    model: ModelOption = None,
    dictionary: DictionaryOption = None,
    knowledge: KnowledgeOption = None,
) -> None:
    """Print each phrase, a tab, and its readings joined by |. With a dictionary, another tab and their ids."""
    from cas_annotators.dictionaries import load_dictionary
    from cas_annotators.ellipsis.expander import Expander
    from cas_annotators.ellipsis.rebuild import MOST_READINGS
    from cas_annotators.lexicon.knowledge import Knowledge
    from cas_annotators.mapping.mapper import ConceptMapper

    lists, terms = Knowledge(knowledge), load_dictionary(dictionary) if dictionary else None
    is_term = terms.is_term if terms else None
    expander = Expander(method=method.value, model=model, vectors=vectors, knowledge=lists, is_term=is_term)
    mapper = ConceptMapper(terms, lists) if terms else None
    given = [" ".join(phrase.split()) for phrase in phrases] if phrases else _standard_input()
    failed = False
    for number, phrase in enumerate(given, 1):
        place = f"{'phrase' if phrases else 'line'} {number}"
        if fault := _fault(phrase):
            typer.echo(f"error: {place} {fault}", err=True)
            failed = True
        elif readings := [reading.text for reading in expander.expand(phrase)]:
            cells = [phrase, "|".join(readings)]
            if mapper:
                cells.append("|".join(dict.fromkeys(c.id for reading in readings for c in mapper.lookup(reading))))
            typer.echo("\t".join(cells).encode(errors="surrogateescape"))
            if len(readings) == MOST_READINGS:
                typer.echo(f"warning: {place} reached the limit of {MOST_READINGS} readings", err=True)
    raise typer.Exit(failed)


def _standard_input() -> Iterator[str]:
    """Each line, without the quotes that a spreadsheet puts around a cell."""
    try:
        for line in map(str.strip, io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig")):
            is_quoted = line.startswith('"') and line.endswith('"') and '"' not in line[1:-1].replace('""', "")
            yield line[1:-1].replace('""', '"').strip() if is_quoted else line
    except UnicodeDecodeError:
        raise InputError("standard input is not UTF-8 text; save it as UTF-8") from None


def _fault(phrase: str) -> str:
    from cas_annotators.ellipsis.expander import LONGEST_PHRASE

    if len(phrase) > LONGEST_PHRASE:
        return f"has {len(phrase):,} characters; the limit is {LONGEST_PHRASE:,}"
    if "\0" in phrase:
        return "is not UTF-8 text; save it as UTF-8"
    if "\t" in phrase:
        return "has several columns; give the phrases alone, as `cut -f1` does"
    return "holds a |, which separates the readings in the output" if "|" in phrase else ""
