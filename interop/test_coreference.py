"""cTAKES' own coreference module: we read its chains, and leave them as they are."""

import pytest

from cas_annotators import Pipeline, load_note
from interop import ctakes


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    output = tmp_path_factory.mktemp("coreference")
    ctakes.annotate(ctakes.EXAMPLES / "notes", output, ctakes.Piper.COREFERENCE)
    return {path.name.partition(".")[0]: path.read_bytes() for path in output.glob("*.xmi")}


def chains(data, *, upstream):
    note = load_note(data)
    return [[note.text[m.begin : m.end] for m in chain.members] for chain in note.chains if chain.upstream is upstream]


def test_the_module_links_a_repeated_drug(files):
    assert ["tamoxifen", "tamoxifen"] in chains(files["oncology"], upstream=True)


@pytest.mark.parametrize("name", ["discharge", "oncology", "orthopedics"])
def test_enriching_adds_our_chains_and_leaves_its_own(files, name):
    enriched = Pipeline().enrich(files[name]).data
    assert chains(enriched, upstream=True) == chains(files[name], upstream=True) != []
    assert not chains(files[name], upstream=False)
    assert chains(enriched, upstream=False)
