"""Time the indexing of a made-up OMOP vocabulary: python -m benchmarks.omop_vocabulary [SHARE]

A download from Athena has 6 million concepts and 38 million relationships. SHARE of that is made, a tenth by default.
"""

import json
import os
import resource
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from cas_annotators.export.vocabulary import OmopVocabulary
from cas_annotators.mapping.cache import CACHE_VARIABLE
from cas_annotators.note import Kind

CONCEPTS, RELATIONSHIPS = 6_000_000, 38_000_000
QUERIES = 5_000
_VALID = "19700101\t20991231\t\n"
_KINDS = ("Maps to", "Mapped from", "Is a", "Subsumes", "Has finding site", "Finding site of", "Has status")
_STEP = 2_654_435_761  # a prime, so that ids and codes come in no order


def code_of(number: int) -> int:
    return 10**8 + number * _STEP % 10**9


def write_download(folder: Path, concepts: int, relationships: int) -> None:
    """Every second concept is standard, and a seventh of the relationships map one concept to another."""
    with (folder / "CONCEPT.csv").open("w", encoding="utf-8") as file:
        file.write("concept_id\tconcept_name\tdomain_id\tvocabulary_id\tconcept_class_id\tstandard_concept\t")
        file.write("concept_code\tvalid_start_date\tvalid_end_date\tinvalid_reason\n")
        for n in (place * _STEP % concepts for place in range(concepts)):
            name = f"Made-up chronic disorder of the part number {n}"
            file.write(f"{n + 1}\t{name}\tCondition\tSNOMED\tDisorder\t{'S' * (n % 2)}\t{code_of(n)}\t{_VALID}")
    with (folder / "CONCEPT_RELATIONSHIP.csv").open("w", encoding="utf-8") as file:
        file.write("concept_id_1\tconcept_id_2\trelationship_id\tvalid_start_date\tvalid_end_date\tinvalid_reason\n")
        for place in range(0, relationships, len(_KINDS)):
            n = place * _STEP % concepts
            file.writelines([f"{n + 1}\t{(n ^ 1) + 1}\t{kind}\t{_VALID}" for kind in _KINDS])


def measure(folder: Path, share: float) -> dict[str, float]:
    concepts, relationships = round(CONCEPTS * share), round(RELATIONSHIPS * share)
    write_download(folder, concepts, relationships)
    start = time.process_time()
    with closing(OmopVocabulary(folder)) as vocabulary:
        figures = {"concepts": concepts, "relationships": relationships, "index_cpu_s": time.process_time() - start}
        start = time.process_time()
        found = [vocabulary.ids((f"SNOMEDCT_US:{code_of(n)}",), Kind.DISORDER, ("gout",)) for n in range(QUERIES)]
        figures["lookup_ms"] = (time.process_time() - start) / QUERIES * 1000
    figures["with_a_standard_concept"] = sum(bool(ids and ids.standard) for ids in found) / QUERIES
    figures["peak_mb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    figures["index_mb"] = sum(path.stat().st_size for path in folder.rglob("*.sqlite")) / 2**20
    return {name: round(value, 3) for name, value in figures.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ[CACHE_VARIABLE] = scratch
        print(json.dumps(measure(Path(scratch), float(sys.argv[1]) if sys.argv[1:] else 0.1)))
