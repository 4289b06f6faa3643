"""Everything besides its input that an output depends on."""

import hashlib
from collections.abc import Iterator
from dataclasses import asdict, replace
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from cas_annotators.errors import InputError
from cas_annotators.settings import Settings

_MODEL_SUFFIXES = (".npz", ".onnx")
_SHIPPED = {
    "cas_annotators": (".py", *_MODEL_SUFFIXES),
    "cas_annotators.knowledge": (".txt",),
    "cas_annotators.typesystems": (".xml",),
}


def compiled(settings: Settings, jobs: int) -> Settings:
    """`settings` with each dictionary's index, which workers open at once, and which no new note can change."""
    if not settings.dictionary:
        return settings
    from cas_annotators.dictionaries import load_dictionary  # only a run with one waits for the import

    return replace(settings, dictionary=load_dictionary(settings.dictionary, jobs=jobs).index_paths)


def fingerprint(settings: Settings) -> str:
    """Changes with an option, the release, or the content of any resource, but not with where a resource is kept."""
    parts: list[object] = [version("cas-annotators")]
    parts += [(name, value) for name, value in asdict(settings).items() if not isinstance(value, Path | tuple)]
    if settings.dictionary:
        from cas_annotators.dictionaries import load_dictionary

        parts.append(load_dictionary(settings.dictionary).fingerprint)
    try:
        for package, suffixes in _SHIPPED.items():
            parts += _digests(Path(str(files(package))), "**/*", suffixes)
        if settings.model:
            parts += _digests(settings.model, "*", _MODEL_SUFFIXES)
        if settings.knowledge:
            parts += _digests(settings.knowledge, "*", (".txt",))
        if settings.vectors:
            parts.append(_digest(settings.vectors))
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be read ({error.strerror})") from None
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def to_json(settings: Settings) -> dict[str, Any]:
    """`settings` for another process, which may have another working folder."""
    fields = {name: str(v.absolute()) if isinstance(v, Path) else v for name, v in asdict(settings).items()}
    return fields | {"dictionary": [str(path.absolute()) for path in settings.dictionary]}


def from_json(fields: dict[str, Any]) -> Settings:
    """The inverse of `to_json`."""
    return Settings(**fields)


def _digests(folder: Path, pattern: str, suffixes: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.glob(pattern)):
        if path.suffix.lower() in suffixes:
            yield path.relative_to(folder).as_posix(), _digest(path)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
