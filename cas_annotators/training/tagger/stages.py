"""Keep what each stage of a long training made, so that a rerun starts where its inputs first differ."""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import torch

from cas_annotators.files.walk import list_files
from cas_annotators.models.store import Arrays, write_arrays

FOLDER = "stages"


def fingerprint(*inputs: str | Iterable[Path]) -> str:
    """A name for these values and for the contents of these files."""
    digest = hashlib.sha256()
    for given in inputs:
        for part in [given.encode()] if isinstance(given, str) else map(Path.read_bytes, list_files(given)):
            digest.update(hashlib.sha256(part).digest())
        digest.update(b"|")
    return digest.hexdigest()[:16]


def stage(model: Path, name: str, inputs: str, make: Callable[[], Arrays]) -> Arrays:
    """What `make` gives. It runs only if the folder `model` does not hold its result for the fingerprint `inputs`."""
    path = model / FOLDER / f"{name}-{inputs}.npz"
    if not path.exists():
        write_arrays(path, make())
    with np.load(path, allow_pickle=False) as stored:
        return {key: stored[key] for key in stored if key != "format"}


def weights_of(module: torch.nn.Module) -> Arrays:
    """The weights of `module`, to store."""
    return {name: value.numpy() for name, value in module.state_dict().items()}


def restore(module: torch.nn.Module, stored: Arrays) -> None:
    """Give `module` its stored weights."""
    module.load_state_dict({name: torch.from_numpy(stored[name]) for name in module.state_dict()})
