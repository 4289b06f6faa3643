"""Time the dictionary index on a made-up MRCONSO.RRF of the size of a UMLS release.

python benchmarks/mapping.py [TERMS]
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

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.mapping.cache import CACHE_VARIABLE
from cas_annotators.mapping.dictionary import open_dictionary
from cas_annotators.mapping.mapper import ConceptMapper

TERMS_PER_CONCEPT = 3
QUERIES = 2000


def made_up_terms(count: int) -> Iterator[str]:
    """One of 500,000 rare words, then one to three common clinical words or phrases."""
    chance = random.Random(0)
    common = sorted(word for name in ("body_parts", "equivalences") for word in Knowledge().words(name))
    rare = ["".join(chance.choices("aeioulmnrstcdp", k=9)) for _ in range(500_000)]
    for _ in range(count):
        yield " ".join([chance.choice(rare), *chance.choices(common, k=chance.randint(1, 3))])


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
    return {name: round(value, 3) for name, value in figures.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ[CACHE_VARIABLE] = scratch
        print(json.dumps(measure(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 5_000_000)))
