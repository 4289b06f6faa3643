"""A plain text, as XMI and as a `Note`."""

from dataclasses import replace

import pytest
from xmi_support import find

from cas_annotators import (
    InputError,
    Kind,
    Mention,
    Note,
    Pipeline,
    Settings,
    enrich_file,
    expand,
    load_note,
    xmi_of_text,
)
from cas_annotators.limits import MAX_CHARACTERS

TEXT = '\U0001f600 She has <no> "pain" & caf\xe9.\r\n\tShe has a history of breast and ovarian cancer.\n'


@pytest.mark.parametrize("text", [TEXT, "", " \n", "]]>"])
def test_the_text_is_kept_as_it_is(text):
    assert load_note(Pipeline().enrich(xmi_of_text(text)).data).text == text


def test_a_character_that_xml_forbids_is_replaced_by_one():
    assert load_note(xmi_of_text("a\fb\vc\x1ad\x7fe\ud800f\uffff")).text == "a\nb\nc d\x7fe\ufffdf\ufffd"


@pytest.mark.parametrize(
    ("text", "cause"), [("Secret\nS\0", r"NUL \(line 2\)"), ("a" * (MAX_CHARACTERS + 1), "limit")], ids=["NUL", "long"]
)
def test_what_is_no_note_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        xmi_of_text(text)


@pytest.mark.parametrize("types", ["ctakes-4.0.0", "ctakes-6.0.0"])
def test_java_loads_it_strictly(types, java, descriptor, tmp_path):
    data = Pipeline(Settings(view=True)).enrich(xmi_of_text(TEXT, "note")).data
    (tmp_path / "note.xmi").write_bytes(data)
    assert java([(tmp_path / "note.xmi", "", descriptor(types))]) == [["breast and ovarian cancer", "ovarian cancer"]]
    assert len(find(xmi_of_text(TEXT), "Sentence")) == 2


def test_enrich_file_takes_a_text(tmp_path):
    (tmp_path / "note.txt").write_bytes(TEXT.encode("utf-8-sig"))
    assert (
        enrich_file(tmp_path / "note.txt", tmp_path / "note.xmi").data
        == Pipeline().enrich(xmi_of_text(TEXT, "note")).data
    )


def test_annotate_finds_what_enrich_stores():
    found, stored = Pipeline().annotate(TEXT), load_note(Pipeline().enrich(xmi_of_text(TEXT)).data)
    assert [reading.text for reading in found.readings] == ["breast cancer", "ovarian cancer"]
    assert list(found.readings) == [replace(reading, key=None, tag="") for reading in stored.readings]
    members = [[[(m.begin, m.end, m.rule) for m in chain.members] for chain in note.chains] for note in (found, stored)]
    assert members[0] == members[1] != []


def test_annotate_takes_the_users_own_mentions():
    text = "A renal cyst was seen. The renal cyst is stable."
    mentions = [Mention(begin=begin, end=begin + 10, kind=Kind.DISORDER) for begin in (27, 2)]
    [chain] = Pipeline().annotate(Note(text=text, mentions=tuple(mentions))).chains
    assert [member.mention for member in chain.members] == mentions[::-1]
    for wrong in (text.encode(), Note(text="A cyst", mentions=tuple(mentions))):
        with pytest.raises(InputError):
            Pipeline().annotate(wrong)


def test_expand(dictionary):
    assert [reading.text for reading in expand("lung or colon cancer")] == ["lung cancer", "colon cancer"]
    assert len(expand("bone and joint cancer", Settings(dictionary=dictionary))) == 1
