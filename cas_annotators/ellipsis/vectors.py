"""Vectors of words and hyphen-joined phrases: ours, or those of any word2vec file."""

import re
import zipfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from cas_annotators.errors import InputError
from cas_annotators.models.store import read_arrays, unpack_words

FILE = "vectors.npz"
_CONTROL_BYTE = re.compile(rb"[\x00-\x08]")
Vector = NDArray[np.float32]


class Vectors:
    """A look-up from words to vectors of length 1."""

    def __init__(self, rows: Mapping[str, int], matrix: NDArray[Any]) -> None:
        self._rows, self._matrix = rows, matrix
        self.size: int = matrix.shape[1]
        self.fingerprint = crc32(matrix[:100].tobytes())

    def get(self, key: str) -> Vector | None:
        """The vector of `key` as it is spelled or, failing that, in lower case."""
        row = self._rows.get(key, self._rows.get(key.lower()))
        return None if row is None else unit(self._matrix[row].astype(np.float32))


def unit(vector: Vector) -> Vector:
    """`vector` at length 1, or still zero."""
    return vector / np.float32(float(vector @ vector) ** 0.5 or 1)


@cache
def load_vectors(path: Path) -> Vectors:
    """Read, once, a file of `train vectors` or a word2vec file in the text or the binary format."""
    if not path.is_file():
        raise InputError(f"{path}: no such file of vectors")
    if path.suffix != ".npz" and not zipfile.is_zipfile(path):
        return _load_word2vec(path)
    arrays = read_arrays(path, "words", "vectors")
    words = unpack_words(arrays["words"])
    return Vectors(dict(zip(words, range(len(words)), strict=True)), arrays["vectors"])


def _load_word2vec(path: Path) -> Vectors:
    try:
        from gensim import utils
        from gensim.models import KeyedVectors
    except ModuleNotFoundError:
        raise InputError("--vectors needs gensim, which is installed with us on Python 3.11 to 3.13 only") from None

    name = str(path.resolve())  # absolute, or gensim could take it for a URL
    try:
        with utils.open(name, "rb") as file:  # the two formats share their header
            binary = _CONTROL_BYTE.search(file.read(4096)) is not None
        loaded = KeyedVectors.load_word2vec_format(name, binary=binary, encoding="utf-8-sig", unicode_errors="replace")
    except (ValueError, EOFError, OSError):
        raise InputError(f"{path}: not a whole word2vec file, which starts with its count and dimensions") from None
    return Vectors(loaded.key_to_index, loaded.vectors)
