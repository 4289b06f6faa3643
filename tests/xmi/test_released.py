"""Files that release 0.1.0 wrote. `TOOL.xmi` is its input, `TOOL-default.xmi` its output with `--view` and the example
dictionary, and `TOOL-papers.xmi` its output with both papers' methods. They are never made again."""

from dataclasses import replace
from pathlib import Path

import pytest

from cas_annotators import InputError, Pipeline, Settings, load_note
from cas_annotators.dialects.recognise import without_ours

pytestmark = pytest.mark.parametrize("tool", ["ctakes", "clamp"])
PAPERS = Settings(ellipsis_method="receem", coreference_method="jindal-roth")


def stored(name):
    return (Path(__file__).with_name("released") / f"{name}.xmi").read_bytes()


def test_all_that_was_stored_is_read(tool):
    note = load_note(stored(f"{tool}-default"))
    assert [(r.text, r.fragments, r.confidence, r.status.negated, r.source) for r in note.readings] == [
        ("breast cancer", ((23, 29), (42, 48)), 0.99, False, None),
        ("bowel problems", ((91, 96), (108, 116)), 0.989, True, (91, 116)),
        ("bladder problems", ((100, 116),), 0.989, True, (91, 116)),
    ]
    assert [(concept.cui, concept.tuis) for concept in note.readings[0].concepts] == [("C0006142", ("T191",))]
    assert [[(note.text[m.begin : m.end], m.rule, m.confidence) for m in chain.members] for chain in note.chains] == [
        [("She", "", None), ("Her", "patient", None), ("her", "patient", None)],
        [("Her pain", "", None), ("The pain", "same-words", None)],
    ]
    assert [(chain.upstream, chain.method) for chain in note.chains] == [(False, "default")] * 2


def test_the_same_command_changes_nothing(tool):
    settings = Settings(view=True, dictionary=Path(__file__).parents[2] / "examples" / "dictionary.bsv")
    assert Pipeline(settings).enrich(stored(f"{tool}-default")).data == stored(f"{tool}-default")
    assert Pipeline(PAPERS).enrich(stored(f"{tool}-papers")).data == stored(f"{tool}-papers")


@pytest.mark.parametrize("only", ["ellipsis", "coreference"])
def test_another_method_is_refused(tool, only):
    with pytest.raises(InputError, match="--redo"):
        Pipeline(Settings(only=only)).enrich(stored(f"{tool}-papers"))
    with pytest.raises(InputError, match="--redo"):
        Pipeline(replace(PAPERS, only=only)).enrich(stored(f"{tool}-default"))


@pytest.mark.parametrize("run", ["default", "papers"])
def test_redo_gives_the_bytes_of_a_first_run(tool, run):
    assert without_ours(stored(f"{tool}-{run}")) == stored(tool)
    assert Pipeline(Settings(redo=True)).enrich(stored(f"{tool}-{run}")) == Pipeline().enrich(stored(tool))
