"""Find, read and write model files: named numpy arrays under a format version, never a pickle."""

import zipfile
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cas_annotators.errors import InputError
from cas_annotators.files.whole import write_whole

FORMAT = 1
Arrays = Mapping[str, NDArray[Any]]


def locate(name: str, model: Path | None) -> Path:
    """The file `name` in the user's model folder or, where that lacks it, the shipped one."""
    if model and not model.is_dir():
        raise InputError(f"{model}: not a folder; give the folder that `train` wrote")
    if model and (model / name).exists():
        return model / name
    return Path(str(files("cas_annotators.models") / name))


def read_arrays(path: Path, *names: str) -> Arrays:
    """The arrays of these names in the model file at `path`."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as stored:
            version = int(stored["format"])
            if version == FORMAT:
                return {name: stored[name] for name in names}
    except (OSError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: not a model written by `train` ({error})") from None
    raise InputError(f"{path}: model format {version} is unknown to this release, which reads format {FORMAT}")


def write_arrays(path: Path, arrays: Arrays) -> None:
    """Write a model file, whole or not at all. It may hold words of notes, so only its owner may read it."""
    with write_whole(path) as file:
        np.savez(file, allow_pickle=False, format=np.array(FORMAT), **arrays)


def pack_words(words: list[str]) -> NDArray[np.uint8]:
    """Words as one array of bytes."""
    return np.frombuffer("\n".join(words).encode(), np.uint8)


def unpack_words(packed: NDArray[np.uint8]) -> list[str]:
    """The inverse of `pack_words`."""
    return packed.tobytes().decode().split("\n")
