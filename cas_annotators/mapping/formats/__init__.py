"""Tell from a path what kind of dictionary it is, and which files belong to it."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from cas_annotators.errors import InputError
from cas_annotators.files.tables import unpacked
from cas_annotators.mapping.formats import ctakes, snomed, umls
from cas_annotators.mapping.formats.obo import read_obo
from cas_annotators.mapping.formats.table import read_table
from cas_annotators.mapping.source import TermSource

_MAIN_FILE = re.compile(r"MRCONSO\.RRF(?:\.aa)?|.+\.script|sct2_Description_.+\.txt", re.IGNORECASE)
_WHERE_RELEASES_KEEP_IT = (".", "META", "Terminology", "Snapshot/Terminology")


def sources_at(path: Path, notes: Callable[[Path], TermSource]) -> list[TermSource]:
    """The dictionary at `path`, or those that a lookup descriptor names. `notes` makes one of XMI files."""
    if path.is_dir():
        main = _main_file(path)
        return sources_at(main, notes) if main else [notes(path)]
    if not path.is_file():
        raise InputError(f"{path}: {'not a regular file' if path.exists() else 'no such dictionary'}")
    suffix = unpacked(path).suffix.lower()
    if suffix == ".properties":
        return sources_at(path.with_suffix(".script"), notes)
    if suffix == ".xml" and (named := ctakes.files_named_by(path)):
        return [_file_source(file) for file in named]
    return [notes(path) if suffix in (".xml", ".xmi") else _file_source(path)]


def _main_file(folder: Path) -> Path | None:
    for place in filter(Path.is_dir, map(folder.joinpath, _WHERE_RELEASES_KEEP_IT)):
        found = sorted(file for file in place.iterdir() if _MAIN_FILE.fullmatch(unpacked(file).name))
        if len(found) > 1:
            raise InputError(f"{place}: holds both {found[0].name} and {found[1].name}; name the file instead")
        if found:
            return found[0]
    return None


def _file_source(path: Path) -> TermSource:
    if umls.is_release_file(path):
        terms, types = umls.release_files(path)
        return TermSource(terms[0], lambda: terms + types, partial(umls.read_release, terms, types))
    readers = {".script": ctakes.read_script, ".obo": read_obo}
    read = readers.get(unpacked(path).suffix.lower(), read_table)
    return TermSource(path, lambda: [path, *snomed.concept_files(path)], partial(read, path))
