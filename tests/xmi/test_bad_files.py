import gzip
import os

import pytest
from xmi_support import marked, xmi

from cas_annotators import InputError, Pipeline, Settings, enrich_file
from cas_annotators.limits import MAX_BYTES, MAX_CHARACTERS, MAX_TAGS
from cas_annotators.xmi.source import NotXmiError

pytestmark = pytest.mark.usefixtures("stand_ins")

GOOD = marked("Secret has breast and ovarian cancer.", "ovarian cancer")
BAD = {
    "empty": (b"", "is empty"),
    "blank": (b" \r\n", "is empty"),
    "text": (b"Secret has a cough.", "is not XML"),
    "gzip": (gzip.compress(GOOD), "is not XML"),
    "cut in the text": (GOOD[: GOOD.index(b"Secret") + 9], "is cut short"),
    "cut at the end": (GOOD[:-3], "is cut short"),
    "cut UTF-16": (GOOD.replace(b"UTF-8", b"UTF-16").decode().encode("utf-16")[:-21], "is cut short"),
    "XCAS": (b'<CAS version="2"><uima.cas.Sofa sofaString="Secret"/></CAS>', "is XCAS"),
    "doctype": (GOOD.replace(b"?>", b'?><!-- a --><!DOCTYPE x [<!ENTITY e "Secret">]>'), "has a DOCTYPE"),
    "unknown entity": (GOOD.replace(b"Secret", b"&Secret;"), "not well-formed"),
    "bare ampersand": (GOOD.replace(b"Secret", b"Secret & co"), "not well-formed"),
    "undeclared prefix": (GOOD.replace(b"<cas:NULL", b"<Secret:NULL"), "not well-formed"),
    "two documents": (GOOD + GOOD, "not well-formed"),
    "wrong encoding": (GOOD.replace(b"Secret", b"Secret\xe9"), "not in the encoding"),
    "unknown encoding": (GOOD.replace(b"UTF-8", b"Secret"), "unknown one"),
    "UTF-32": (GOOD.replace(b"UTF-8", b"UTF-32").decode().encode("utf-32-le"), "save it as UTF-8"),
    "shifting encoding": (GOOD.replace(b"UTF-8", b"ISO-2022-JP"), "encoding"),
    "id": (GOOD.replace(b'xmi:id="10"', b'xmi:id="Secret"'), "not a number"),
    "offset": (GOOD.replace(b'begin="22"', b'begin="Secret"'), "not a number"),
    "member": (GOOD.replace(b'members="', b'members="Secret '), "not a number"),
    "repeated id": (GOOD.replace(b'xmi:id="10"', b'xmi:id="11"'), "two structures"),
    "repeated view": (xmi("Secret", loose='<cas:Sofa xmi:id="2" sofaID="_InitialView"/>'), "two views"),
}


@pytest.mark.parametrize(("data", "cause"), BAD.values(), ids=BAD)
def test_the_message_names_the_cause_and_quotes_nothing(data, cause, tmp_path):
    (tmp_path / "in.xmi").write_bytes(data)
    with pytest.raises(InputError, match=cause) as raised:
        enrich_file(tmp_path / "in.xmi", tmp_path / "out.xmi")
    assert "Secret" not in str(raised.value)
    assert raised.value.__cause__ is None
    assert not isinstance(raised.value, NotXmiError)
    assert [path.name for path in tmp_path.iterdir()] == ["in.xmi"]


def test_a_descriptor_is_told_from_a_bad_file():
    with pytest.raises(NotXmiError):
        Pipeline().enrich(b'<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier"/>')


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: bytes(MAX_BYTES + 1), "256 MB"),
        (lambda: xmi("", loose="<a/>" * MAX_TAGS), "5,000,000 XML tags"),
        (lambda: xmi("a" * (MAX_CHARACTERS + 1)), "2,000,000 characters"),
        (lambda: xmi("", "textsem:LabMention" + "".join(f' a{n}=""' for n in range(501))), "500 features"),
        (
            lambda: xmi("", loose="".join(f'<cas:Sofa xmi:id="{n + 2}" sofaID="{n}"/>' for n in range(1000))),
            "1,000 views",
        ),
    ],
)
def test_a_file_past_a_limit_is_refused(make, limit):
    with pytest.raises(InputError, match=limit):
        Pipeline().enrich(make())


def test_we_write_no_file_that_we_could_not_read(monkeypatch):
    monkeypatch.setattr("cas_annotators.limits.MAX_BYTES", len(GOOD))
    with pytest.raises(InputError, match="once enriched, is larger"):
        Pipeline().enrich(GOOD)


@pytest.mark.parametrize(("old", "new"), [(b"[[11, 17]", b"[[11, Secret]"), (b"[11, 36]", b"7")])
def test_damaged_provenance_is_reported(old, new):
    data = Pipeline().enrich(GOOD).data
    assert old in data
    with pytest.raises(InputError, match="damaged"):
        Pipeline().enrich(data.replace(old, new))
    assert Pipeline(Settings(redo=True)).enrich(data.replace(old, new)).data == data


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_an_input_is_never_overwritten(link, tmp_path):
    source = target = tmp_path / "in.xmi"
    source.write_bytes(GOOD)
    if link:
        link(source, target := tmp_path / "out.xmi")
    with pytest.raises(InputError, match="overwrit"):
        enrich_file(source, target)
    assert source.read_bytes() == GOOD


def test_the_output_is_no_more_readable_than_the_input(tmp_path):
    source, target = tmp_path / "in.xmi", tmp_path / "new" / "out.xmi"
    source.write_bytes(GOOD)
    source.chmod(0o600)
    assert enrich_file(str(source), str(target)).data == target.read_bytes()
    assert target.stat().st_mode & 0o777 == 0o600


def test_a_failed_write_leaves_nothing(tmp_path):
    (tmp_path / "in.xmi").write_bytes(GOOD)
    (tmp_path / "out.xmi").mkdir()
    with pytest.raises(IsADirectoryError):
        enrich_file(tmp_path / "in.xmi", tmp_path / "out.xmi")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.xmi", "out.xmi"]
