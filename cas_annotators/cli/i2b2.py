"""The commands that work on the i2b2 challenge's files: `i2b2`, `evaluate chains` and `train hypernyms`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cas_annotators.cli import papers
from cas_annotators.cli.terminal import tell
from cas_annotators.errors import InputError


class LinkMethod(StrEnum):
    DEFAULT = "default"
    JINDAL_ROTH = "jindal-roth"


_Corpus = Annotated[
    Path,
    typer.Argument(exists=True, file_okay=False, metavar="DIR", help="Holds docs/NAME.txt and concepts/NAME.txt.con."),
]
_Labelled = Annotated[
    Path,
    typer.Argument(
        exists=True,
        file_okay=False,
        metavar="DIR",
        help="Holds docs/NAME.txt, concepts/NAME.txt.con and chains/NAME.txt.chains.",
    ),
]
_Method = Annotated[LinkMethod, typer.Option(help=papers.JINDAL_ROTH)]
_Knowledge = Annotated[Path | None, typer.Option(exists=True, file_okay=False, help="Your word lists.")]


def i2b2(
    corpus: _Corpus,
    output: Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="The folder for NAME.txt.chains.")],
    method: _Method = LinkMethod.DEFAULT,
    knowledge: _Knowledge = None,
) -> None:
    """Link the given mentions of files in the format of the 2011 i2b2/VA challenge."""
    from cas_annotators.coreference.resolver import CoreferenceResolver
    from cas_annotators.files.i2b2 import format_chains, read_record, texts, typed
    from cas_annotators.lexicon.knowledge import Knowledge

    paths = texts(corpus)
    if output.resolve() == (corpus / "chains").resolve() and any(output.glob("*.chains")):
        raise InputError(f"{output}: holds the corpus's own chains; write to another folder")
    resolver = CoreferenceResolver(method=method.value, knowledge=Knowledge(knowledge))
    failures = chains = 0
    for path in paths:
        try:
            record = read_record(path)
            found = resolver.link(record.text, record.mentions)
            _write(output / f"{path.name}.chains", format_chains(map(typed, found), record.text), like=path)
            chains += len(found)
        except InputError as error:
            tell(error)
            failures += 1
    tell(f"{len(paths) - failures} files, {chains} chains, {failures} failures")
    if failures:
        raise typer.Exit(1)


def evaluate_chains(
    corpus: _Labelled,
    predicted: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="Score these .chains files, and not a method.")
    ] = None,
    method: _Method = LinkMethod.DEFAULT,
    knowledge: _Knowledge = None,
) -> None:
    """Print MUC, B-cubed and CEAF as JSON, overall and by type, on the CoNLL scale and on the challenge's."""
    from cas_annotators.coreference.resolver import CoreferenceResolver
    from cas_annotators.evaluation.chains import Evaluation
    from cas_annotators.files.i2b2 import read_chains, read_record, texts, typed
    from cas_annotators.lexicon.knowledge import Knowledge

    resolver = CoreferenceResolver(method=method.value, knowledge=Knowledge(knowledge))
    evaluation = Evaluation()
    for record in map(read_record, texts(corpus)):
        if predicted:
            found = read_chains(predicted, record)
        else:
            found = list(map(typed, resolver.link(record.text, record.mentions)))
        evaluation.add_typed(record.mentions, read_chains(corpus / "chains", record), found)
    typer.echo(json.dumps(evaluation.report(), indent=2))


def train_hypernyms(
    corpus: _Labelled,
    output: Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="The folder, for --knowledge.")],
    threshold: Annotated[int, typer.Option(min=0, help="Keep a pair that more documents than this hold.")] = 1,
) -> None:
    """Mine pairs such as "hemicolectomy" and "colectomy" from labelled chains, into hyponyms.txt."""
    from cas_annotators.files.i2b2 import read_chains, read_record, texts
    from cas_annotators.training.hypernyms import format_list, mine

    paths, target = texts(corpus), output / "hyponyms.txt"
    if target.exists():
        raise InputError(f"{target}: exists already; move it away, or write to another folder")
    found = mine(((r, read_chains(corpus / "chains", r)) for r in map(read_record, paths)), threshold)
    _write(target, format_list(found), like=paths[0])
    tell(f"Wrote {sum(map(len, found.values()))} pairs to {target}")


def _write(path: Path, content: str, like: Path) -> None:
    """The content quotes notes, so the file is no more widely readable than `like`."""
    from cas_annotators.files.access import access_of
    from cas_annotators.files.whole import write_whole

    try:
        with write_whole(path, access_of(like)) as file:
            file.write(content.encode())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
