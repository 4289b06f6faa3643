"""Read phrases with their gold readings, in the format of the RECEEM benchmark: `phrase<TAB>reading|reading`."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from cas_annotators.errors import InputError
from cas_annotators.evaluation.phrases import number_insensitive
from cas_annotators.files.tables import Table
from cas_annotators.files.walk import list_files


@dataclass(frozen=True)
class GoldPhrase:
    """A phrase and its right readings."""

    phrase: str
    readings: tuple[str, ...]


def read_gold_files(paths: Iterable[Path]) -> dict[Path, list[GoldPhrase]]:
    """The rows of each file given, and of each `.tsv` file under the folders given."""
    gold = {}
    for given in paths:
        files = [path for path in list_files([given]) if path == given or ".tsv" in map(str.lower, path.suffixes)]
        if not files:
            raise InputError(f"{given}: holds no .tsv file")
        gold.update({path: read_gold(path) for path in files})
    return gold


def read_gold(path: Path) -> list[GoldPhrase]:
    """The rows of a gold file. A title, a header, empty rows and further columns are passed over."""
    gold: list[GoldPhrase] = []
    for number, cells in Table(path, separators="\t").rows():
        readings = tuple(filter(None, map(str.strip, cells[1].split("|")))) if len(cells) > 1 else ()
        if not gold and _is_heading(cells[0], readings):
            continue
        if not cells[0] or "|" in cells[0] or not readings:
            raise InputError(f"{path}, line {number}: not a phrase, a tab, and its readings joined by |")
        gold.append(GoldPhrase(cells[0], readings))
    if not gold:
        raise InputError(f"{path}: no line is a phrase, a tab, and its readings joined by |")
    return gold


def _is_heading(first: str, readings: tuple[str, ...]) -> bool:
    """Readings are made of their phrase's words, and the name of a column is not."""
    shared = set(number_insensitive(first)) & set(number_insensitive(" ".join(readings)))
    return "|" not in first and len(readings) < 2 and not shared
