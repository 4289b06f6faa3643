"""The options of an enrichment, as one small value that workers can be sent."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files
from os import PathLike, fsdecode
from pathlib import Path
from typing import Any, Literal, get_args

from cas_annotators.errors import InputError
from cas_annotators.lexicon.knowledge import Knowledge

Only = Literal["ellipsis", "coreference"]
EllipsisMethod = Literal["default", "receem"]
CoreferenceMethod = Literal["default", "jindal-roth"]
AnyPath = str | PathLike[str]


@dataclass(frozen=True, init=False)
class Settings:
    """What to add to a document, and with which resources.

    A name may be given in any case, and a path as a string. A value that means nothing raises `InputError`.
    """

    only: Only | None
    ellipsis_method: EllipsisMethod
    coreference_method: CoreferenceMethod
    dictionary: tuple[Path, ...]  # concepts for the readings, from the first that has the term; no term is split
    model: Path | None  # a folder written by `train`; a model that it lacks is the shipped one
    vectors: Path | None  # a word2vec file, for the "receem" method
    knowledge: Path | None  # a folder whose lists extend the shipped ones of the same name
    view: bool  # also write the readings as sentences of a `Readings` view
    redo: bool  # first take out all that an earlier run added

    def __init__(
        self,
        *,
        only: str | None = None,
        ellipsis_method: str = "default",
        coreference_method: str = "default",
        dictionary: AnyPath | Iterable[AnyPath] | None = None,
        model: AnyPath | None = None,
        vectors: AnyPath | None = None,
        knowledge: AnyPath | None = None,
        view: bool = False,
        redo: bool = False,
    ) -> None:
        vars(self).update(
            only=None if only is None else _choice("only", only, Only),
            ellipsis_method=_choice("the ellipsis method", ellipsis_method, EllipsisMethod),
            coreference_method=_choice("the coreference method", coreference_method, CoreferenceMethod),
            dictionary=_paths("dictionary", dictionary),
            model=None if model is None else _path("model", model),
            vectors=None if vectors is None else _path("vectors", vectors),
            knowledge=None if knowledge is None else _path("knowledge", knowledge),
            view=_flag("view", view),
            redo=_flag("redo", redo),
        )

    def check(self) -> None:
        """Refuse a resource that would do nothing. This is done on loading, as a path may exist only on a worker."""
        for path in filter(None, (*self.dictionary, self.model, self.vectors, self.knowledge)):
            if not path.exists():
                raise InputError(f"{path}: no such file or folder")
        if self.vectors and self.ellipsis_method != "receem":
            raise InputError("--vectors is used only with --method receem")
        if self.model:
            check_model(self.model)
        Knowledge(self.knowledge)


def check_model(folder: Path) -> None:
    """Refuse a folder that holds no model, for which the shipped ones would otherwise stand in without a word."""
    shipped = (file.name for file in files("cas_annotators.models").iterdir())
    names = sorted(name for name in shipped if name.endswith((".npz", ".onnx")))
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder; give the folder that `train` wrote")
    if not any((folder / name).is_file() for name in names):
        raise InputError(f"{folder}: holds no model ({', '.join(names)}); give the folder that `train` wrote")


def _choice(option: str, value: object, choices: Any) -> str:
    names: tuple[str, ...] = get_args(choices)
    if isinstance(value, str) and (name := re.sub(r"[\s_]+", "-", value.strip().lower())) in names:
        return name
    raise InputError(f"{option} must be {' or '.join(map(repr, names))}, not {value!r}")


def _path(option: str, value: object) -> Path:
    if not isinstance(value, str | PathLike) or value == "":
        raise InputError(f"{option} must be a path, not {value!r}")
    path = Path(fsdecode(value))
    return path.expanduser() if path.parts[:1] == ("~",) else path


def _paths(option: str, value: object) -> tuple[Path, ...]:
    if isinstance(value, set | frozenset):
        raise InputError(f"{option} must be a list, not a set, as the first that has a term wins")
    several = isinstance(value, Iterable) and not isinstance(value, str | bytes | PathLike)
    values: Any = value if several else () if value is None else (value,)
    return tuple(dict.fromkeys(_path(option, each) for each in values))


def _flag(option: str, value: object) -> bool:
    if value not in (True, False, None):
        raise InputError(f"{option} must be True or False, not {value!r}")
    return bool(value)
