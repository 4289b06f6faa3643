"""Score concept mapping, and time a large dictionary: python -m benchmarks.mapping [TERMS]

The dictionary that is timed is a made-up MRCONSO.RRF. A UMLS release has ten times the default number of terms.
"""

import json
import os
import random
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from cas_annotators import Pipeline, Settings
from cas_annotators.dictionaries import load_dictionary
from cas_annotators.ellipsis.expander import Expander
from cas_annotators.evaluation.gold_phrases import read_gold_files
from cas_annotators.files.tables import Table
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.mapping.cache import CACHE_VARIABLE
from cas_annotators.mapping.dictionary import open_dictionary
from cas_annotators.mapping.mapper import ConceptMapper
from cas_annotators.text.words import normal_words

TERMS_PER_CONCEPT = 3
QUERIES = 2000
DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def accuracy() -> Iterator[tuple[str, dict[str, float]]]:
    """The ids that `expand --dictionary` gives coordinated disease mentions, on all and on those not trained on."""
    dictionary = open_dictionary(DATA / "mapping" / "medic.tsv")
    mapper = ConceptMapper(dictionary, Knowledge())
    mentions = [cells for _, cells in Table(DATA / "mapping" / "composite_diseases.tsv", separators="\t").rows()]
    trained = {normal_words(row.phrase) for rows in read_gold_files([DATA / "phrases"]).values() for row in rows}
    unseen = [mention for mention in mentions if normal_words(mention[0]) not in trained]
    for method, rows in (("receem", mentions), ("receem", unseen), ("default", unseen)):
        expander = Expander(method=method, is_term=dictionary.is_term)
        right = given = wanted = 0
        for phrase, ids in rows:
            found = {concept.id for reading in expander.expand(phrase) for concept in mapper.lookup(reading.text)}
            gold = set(ids.split("|"))
            right, given, wanted = right + len(found & gold), given + len(found), wanted + len(gold)
        scores = {"precision": right / given, "recall": right / wanted, "f1": 2 * right / (given + wanted)}
        yield f"{method}_on_{len(rows)}", {name: round(value, 3) for name, value in scores.items()}


def made_up_terms(count: int) -> Iterator[str]:
    """One to three common clinical words or phrases, then a rare word, of which there are a tenth as many as terms."""
    chance = random.Random(0)
    common = sorted(word for name in ("body_parts", "equivalences") for word in Knowledge().words(name))
    rare = ["".join(chance.choices("aeioulmnrstcdp", k=9)) for _ in range(count // 10)]
    for _ in range(count):
        yield " ".join([*chance.choices(common, k=chance.randint(1, 3)), chance.choice(rare)])


def write_release(folder: Path, count: int) -> list[str]:
    """Write the files, and return some of their terms."""
    sample = []
    with (folder / "MRCONSO.RRF").open("w", encoding="utf-8") as terms, (folder / "MRSTY.RRF").open("w") as types:
        for n, term in enumerate(made_up_terms(count)):
            concept, synonym = divmod(n, TERMS_PER_CONCEPT)
            terms.write(f"C{concept:07}|ENG|{'S' if synonym else 'P'}|L{n}|PF|S{n}|Y|A{n}||||X|PT|{n}|{term}|0|N||\n")
            if not synonym:
                types.write(f"C{concept:07}|T047|B2.2.1.2.1|Disease or Syndrome|AT{n}||\n")
            if n % max(1, count // QUERIES) == 0:
                sample.append(term)
    return sample


def measure(folder: Path, count: int) -> dict[str, float]:
    sample = write_release(folder, count)
    start = time.process_time()
    open_dictionary(folder)
    figures = {"terms": count, "compile_cpu_s": time.process_time() - start}
    figures["peak_mb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    figures["index_mb"] = sum(path.stat().st_size for path in folder.rglob("*.sqlite")) / 2**20
    start = time.perf_counter()
    mapper = ConceptMapper(open_dictionary(folder), Knowledge())
    figures["open_s"] = time.perf_counter() - start
    for name, pattern in (("listed", "{}"), ("broader", "severe {}"), ("unlisted", "left {} nowhere")):
        start = time.process_time()
        found = sum(bool(mapper.lookup(pattern.format(term))) for term in sample)
        figures[f"{name}_ms"] = (time.process_time() - start) / len(sample) * 1000
        figures[f"{name}_found"] = found / len(sample)
    return {name: round(value, 3) for name, value in (figures | time_notes(folder)).items()}


def time_notes(dictionary: Path) -> dict[str, float]:
    """CPU time for a real cTAKES file: to enrich it without and with the dictionary, and to learn its terms."""
    folder = DATA / "notes" / "ctakes"
    files = [path.read_bytes() for path in sorted(folder.glob("*.xmi"))]
    figures = {}
    for name, paths in (("warming_up", ()), ("enrich_ms", ()), ("enrich_with_it_ms", dictionary)):
        pipeline, start = Pipeline(Settings(dictionary=paths)), time.process_time()
        for data in files:
            pipeline.enrich(data)
        figures[name] = (time.process_time() - start) / len(files) * 1000
    del figures["warming_up"]
    start = time.process_time()
    load_dictionary(folder)
    return figures | {"folder_as_dictionary_ms": (time.process_time() - start) / len(files) * 1000}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ[CACHE_VARIABLE] = scratch
        speed = measure(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 500_000)
        print(json.dumps({**dict(accuracy()), "speed": speed}, indent=2))
