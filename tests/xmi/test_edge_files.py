"""The small cases of UIMA's XMI rules: as they are, and with words and a mention added so that something is spliced."""

import re

import pytest
from xmi_support import PACKAGES, assert_lossless, units

from cas_annotators import InputError, Pipeline, Settings, load_note

pytestmark = pytest.mark.usefixtures("stand_ins")

ADDED = " She has no breast and ovarian cancer, she says."
CODECS = {"enc_utf16": "utf-16"}
UNREADABLE = {"dtd_internal", "emoji_surrogate_refs", "formfeed_ref_in_xml10"}


@pytest.fixture(scope="module")
def edge(shared):
    return {path.stem: path.read_bytes() for path in sorted((shared / "data/xmi/edge").glob("*.xmi"))}


def with_mention(name, data):
    """The file with `ADDED` after its first text, and "ovarian cancer" marked there."""
    codec = CODECS.get(name, "latin-1")
    xml, text = data.decode(codec), load_note(data).text + ADDED
    end = units(text[: text.index(", she")])
    xml = re.sub(r'(sofaString="[^"]*)"', rf'\1{ADDED}"', xml, count=1)
    xml = xml.replace("<xmi:XMI", f'<xmi:XMI xmlns:textsem="http:///{PACKAGES["textsem"]}.ecore"')
    mention = f'<textsem:DiseaseDisorderMention xmi:id="900" sofa="1" begin="{end - 14}" end="{end}"/>'
    xml = xml.replace("<cas:Sofa", f"{mention}<cas:Sofa", 1).replace('members="', 'members="900 ', 1)
    return xml.encode(codec)


@pytest.fixture(scope="module")
def spliced(edge, stand_ins):
    """Each file that has a text: before and after."""
    pipeline = Pipeline(Settings(view=True))
    inputs = {name: with_mention(name, data) for name, data in edge.items() if name not in {*UNREADABLE, "sofa_array"}}
    return {name: (data, pipeline.enrich(data)) for name, data in inputs.items()}


def test_files_in_neither_tools_types_are_left_as_they_are(edge):
    results = {name: Pipeline().enrich(data) for name, data in edge.items() if name not in UNREADABLE}
    assert len(results) > 60
    assert [name for name, result in results.items() if result.data != edge[name] or not result.foreign] == []


@pytest.mark.parametrize("name", sorted(UNREADABLE))
def test_the_others_are_refused(edge, name):
    with pytest.raises(InputError, match="DOCTYPE" if name == "dtd_internal" else "character that XML forbids"):
        Pipeline().enrich(edge[name])


def test_splicing_loses_nothing_and_happens_once(spliced):
    pipeline = Pipeline(Settings(view=True))
    for name, (data, result) in spliced.items():
        assert_lossless(data, result.data)
        assert result.chains == 1, name
        assert pipeline.enrich(result.data) == result, name
        assert load_note(result.data).text == load_note(data).text, name


def test_java_finds_each_spliced_reading_on_its_words(edge, spliced, java, shared, descriptor, tmp_path):
    types = shared / "data/xmi/edge/ts_full.xml", descriptor("ctakes-6.0.0")
    files = {f"{name}.bare": edge[name] for name in UNREADABLE}
    for name, (data, result) in spliced.items():
        files |= {f"{name}.in": data, f"{name}.out": result.data}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    answers = dict(zip(files, java([(tmp_path / name, "", *types) for name in files]), strict=True))

    assert [name for name in UNREADABLE if answers[f"{name}.bare"] is not None] == ["dtd_internal"]
    readable = [name for name in spliced if answers[f"{name}.in"] is not None]
    assert len(readable) > 55
    assert {"emoji_indexed", "enc_latin1", "enc_utf16", "formfeed_xml11", "view_no_initial"} <= set(readable)
    for name in readable:
        unindexed = ["ovarian cancer"] if name == "no_view_element" else []
        assert answers[f"{name}.out"] == ["breast and ovarian cancer", *unindexed], name
