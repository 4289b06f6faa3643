"""Fuzz the dictionary readers: any bytes give entries or an InputError. Not part of the test run.

pip install atheris && python tests/mapping/fuzz_readers.py -max_total_time=60 [CORPUS_FOLDER]

The first byte of an input chooses the format.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["cas_annotators"]):
    from cas_annotators.errors import InputError
    from cas_annotators.mapping.formats import sources_at
    from cas_annotators.mapping.terms import key, words

SUFFIXES = (".tsv", ".bsv", ".script", ".rrf", ".obo")


def read(folder, data):
    path = folder / f"terms{SUFFIXES[data[0] % len(SUFFIXES) if data else 0]}"
    path.write_bytes(data[1:])
    try:
        for entry in sources_at(path, notes=None)[0].entries():
            assert entry.id
            "".join([entry.id, entry.name, key(words(entry.term))]).encode()  # as SQLite must
    except InputError as error:
        assert ", line " in str(error)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        atheris.Setup(sys.argv, lambda data: read(Path(scratch), data))
        atheris.Fuzz()
