"""Rebuild elided entities and link coreferent mentions in cTAKES and CLAMP XMI."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# These libraries report to their makers unless told not to, which onnxruntime must be before it is imported. Every
# process of ours, a Spark worker too, comes through here first.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

if TYPE_CHECKING:
    from cas_annotators.annotators import (
        ConceptAnnotator,
        CoreferenceAnnotator,
        EllipsisAnnotator,
        ReadingsViewAnnotator,
    )
    from cas_annotators.batch.jobs import Outcome, StoppedError
    from cas_annotators.batch.run import enrich_all
    from cas_annotators.dialects import load_note, read_note
    from cas_annotators.dialects.plain import xmi_of_text
    from cas_annotators.errors import InputError
    from cas_annotators.export.rows import Row, note_rows
    from cas_annotators.export.run import Exported, export_all
    from cas_annotators.note import Chain, Concept, Kind, Member, Mention, Note, Reading, Status
    from cas_annotators.pipeline import Enriched, Pipeline, enrich_file, expand
    from cas_annotators.settings import Settings

__version__ = "0.2.0"
__all__ = [
    "Chain",
    "Concept",
    "ConceptAnnotator",
    "CoreferenceAnnotator",
    "EllipsisAnnotator",
    "Enriched",
    "Exported",
    "InputError",
    "Kind",
    "Member",
    "Mention",
    "Note",
    "Outcome",
    "Pipeline",
    "Reading",
    "ReadingsViewAnnotator",
    "Row",
    "Settings",
    "Status",
    "StoppedError",
    "enrich_all",
    "enrich_file",
    "expand",
    "export_all",
    "load_note",
    "note_rows",
    "read_note",
    "xmi_of_text",
]

# Imported on first use, so that `--help` does not wait for cassis and the models.
_NAMES = {
    "annotators": ("ConceptAnnotator", "CoreferenceAnnotator", "EllipsisAnnotator", "ReadingsViewAnnotator"),
    "batch.jobs": ("Outcome", "StoppedError"),
    "batch.run": ("enrich_all",),
    "dialects": ("load_note", "read_note"),
    "dialects.plain": ("xmi_of_text",),
    "errors": ("InputError",),
    "export.rows": ("Row", "note_rows"),
    "export.run": ("Exported", "export_all"),
    "note": ("Chain", "Concept", "Kind", "Member", "Mention", "Note", "Reading", "Status"),
    "pipeline": ("Enriched", "Pipeline", "enrich_file", "expand"),
    "settings": ("Settings",),
}


def __getattr__(name: str) -> object:
    for module, names in _NAMES.items():
        if name in names:
            globals()[name] = value = getattr(import_module(f"{__name__}.{module}"), name)
            return value
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
