"""Rebuild elided entities and link coreferent mentions in cTAKES and CLAMP XMI."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cas_annotators.annotators import (
        ConceptAnnotator,
        CoreferenceAnnotator,
        EllipsisAnnotator,
        ReadingsViewAnnotator,
    )
    from cas_annotators.batch.run import enrich_all
    from cas_annotators.dialects import load_note, read_note
    from cas_annotators.errors import InputError
    from cas_annotators.export.rows import Row, note_rows
    from cas_annotators.pipeline import Enriched, Pipeline, enrich_file
    from cas_annotators.settings import Settings

__all__ = [
    "ConceptAnnotator",
    "CoreferenceAnnotator",
    "EllipsisAnnotator",
    "Enriched",
    "InputError",
    "Pipeline",
    "ReadingsViewAnnotator",
    "Row",
    "Settings",
    "enrich_all",
    "enrich_file",
    "load_note",
    "note_rows",
    "read_note",
]

# Imported on first use, so that `--help` does not wait for cassis and the models.
_MODULES = {
    "ConceptAnnotator": "annotators",
    "CoreferenceAnnotator": "annotators",
    "EllipsisAnnotator": "annotators",
    "Enriched": "pipeline",
    "InputError": "errors",
    "Pipeline": "pipeline",
    "ReadingsViewAnnotator": "annotators",
    "Row": "export.rows",
    "Settings": "settings",
    "enrich_all": "batch.run",
    "enrich_file": "pipeline",
    "load_note": "dialects",
    "note_rows": "export.rows",
    "read_note": "dialects",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
