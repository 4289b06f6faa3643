"""A cTAKES dictionary of the open terminologies, in place of the stock one, which needs a UMLS licence."""

import csv
import lzma
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

# A term belongs to the first of these that has it.
SOURCES = (
    "mesh", "hpo", "mondo", "symp", "doid", "ncit_disease_2018", "icd10cm", "mesh_supp_diseases",
    "drugs_drugbank_brands", "maxo", "uberon", "fma",
)  # fmt: skip
TUIS = {"disease": "T047", "finding": "T184", "drug": "T121", "procedure": "T061", "test": "T060", "anatomy": "T023"}
FIRST_OWN_CUI = 9_000_000  # above the UMLS' own; for concepts whose terminology gives no CUI, such as all drugs
# Terms that notes use in another sense. The stock dictionary leaves such words out too.
_LEFT_OUT = frozenset(
    """right left anterior posterior lateral medial distal proximal inferior superior external internal deep superficial
    transverse longitudinal dorsal ventral middle central peripheral posterolateral outside point line surface tip
    volume segment extension plan sterile abc axis withdrawn labs cutting result sign condition emergency diagnosis
    diagnoses lead solution capsule tube""".split()  # noqa: SIM905
)
_TERM = re.compile(r"(?=.{3})[^\W_][\w'./-]*(?: [\w'./-]+){0,6}")  # as a note might have it: short, not inverted


def lines(folder: Path, notes: Iterable[str]) -> Iterator[str]:
    """BSV lines, one for each term. The notes tell which abbreviations and brand names are everyday words."""
    written = Counter(word for note in notes for word in re.findall(r"\w+", note))
    own_cuis = (f"C{number}" for number in count(FIRST_OWN_CUI))
    known: dict[str, tuple[str, str, str]] = {}
    described: dict[str, tuple[str, str, str]] = {}
    for source in SOURCES:
        for rows in _concepts(folder / f"{source}.tsv.xz"):
            first = max(rows, key=lambda row: row["is_preferred"])
            if first["kind"] not in TUIS:
                continue
            cui = first["cui"].partition("|")[0]
            concept = described.get(cui) or known.get(first["term"].lower())
            concept = concept or (cui or next(own_cuis), TUIS[first["kind"]], first["term"].replace("|", " "))
            described[concept[0]] = concept
            for row in rows:
                if _TERM.fullmatch(row["term"]) and not _is_everyday_word(row, written):
                    known.setdefault(row["term"].lower(), concept)
    return (f"{cui}|{tui}|{term}|{name}\n" for term, (cui, tui, name) in known.items())


def _concepts(path: Path) -> Iterable[list[dict[str, str]]]:
    rows = defaultdict(list)
    with lzma.open(path, "rt", encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            rows[row["id"]].append(row)
    return rows.values()


def _is_everyday_word(row: dict[str, str], written: Counter[str]) -> bool:
    """ "ALL" or "Today": cTAKES ignores case, and would mark every "all" and "today"."""
    term = row["term"]
    if term.lower() in _LEFT_OUT:
        return True
    if row["id"].startswith("DRUGBANK") and row["is_preferred"] == "0":
        return written[term.lower()] > max(written[term.capitalize()], 20)
    return not term[1:].islower() and written[term.lower()] > written[term]
