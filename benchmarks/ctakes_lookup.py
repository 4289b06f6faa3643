"""cTAKES' fast and overlap lookup beside our mapping, on one dictionary: python -m benchmarks.ctakes_lookup

Each phrase is a document. All rows are scored by the reference scorer, on the ids found in each phrase.
"""

import json
import re
import runpy
import tempfile
from collections.abc import Iterable
from pathlib import Path

from lxml import etree

from benchmarks.ctakes_notes import DATA
from interop import ctakes

Entry = tuple[str, str]  # an id and one of its terms


def read_pairs(path: Path) -> list[tuple[str, str]]:
    return [(first, rest) for first, _, rest in (x.partition("\t") for x in path.read_text("utf-8").splitlines())]


def look_up(piper: ctakes.Piper, phrases: list[str], entries: list[Entry]) -> list[set[Entry]]:
    """The entries found in each phrase. An entry's CUI is its place in the list, which tells the term that matched."""
    with tempfile.TemporaryDirectory() as temporary:
        texts, xmi, dictionary = (Path(temporary) / name for name in ("texts", "xmi", "terms.bsv"))
        texts.mkdir()
        for number, phrase in enumerate(phrases):
            (texts / f"{number}.txt").write_text(phrase, "utf-8")
        dictionary.write_text("".join(f"C{i:07}|T047|{term}\n" for i, (_, term) in enumerate(entries, 1)), "utf-8")
        ctakes.annotate(texts, xmi, piper, dictionary)
        documents = (etree.parse(xmi / f"{number}.txt.xmi") for number in range(len(phrases)))
        return [{entries[int(c.get("cui", "")[1:]) - 1] for c in d.iterfind("{*}UmlsConcept")} for d in documents]


def most_specific(found: set[Entry]) -> set[Entry]:
    """Drop "cancer" beside "breast cancer": an entry whose words are all in a longer one."""
    words = {entry: set(re.findall(r"\w+", entry[1].lower())) for entry in found}
    return {entry for entry in found if not any(words[entry] < other for other in words.values())}


def counts(found: Iterable[set[Entry]], gold: list[set[str]]) -> tuple[int, int, int]:
    """Right, predicted and gold ids."""
    ids = [{identifier for identifier, _ in entries} for entries in found]
    return sum(len(a & b) for a, b in zip(ids, gold, strict=True)), sum(map(len, ids)), sum(map(len, gold))


def main(shared: Path) -> None:
    score = runpy.run_path(str(shared / "tools" / "score.py"))
    folder = shared / "data" / "mapping"
    rows = read_pairs(folder / "composite_diseases.tsv")
    gold = [set(ids.split("|")) for _, ids in rows]
    result = {}
    for name, piper in (("fast", ctakes.Piper.BASIC), ("overlap", ctakes.Piper.OVERLAP)):
        found = look_up(piper, [phrase for phrase, _ in rows], read_pairs(folder / "medic.tsv"))
        result[name] = score["prf"](*counts(found, gold))
        result[f"{name}, most specific"] = score["prf"](*counts(map(most_specific, found), gold))
    result["cas-annotators"] = score["mapping"](folder, [])
    print(json.dumps(result))


if __name__ == "__main__":
    main(DATA.parent)
