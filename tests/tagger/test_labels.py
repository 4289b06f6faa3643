import json

import pytest

from cas_annotators.ellipsis.tagger.tokens import TOKEN
from cas_annotators.errors import InputError
from cas_annotators.evaluation.labels import Expression, LabelledText, read_labelled
from cas_annotators.evaluation.readings import judge
from cas_annotators.training.tagger.structure import tag_expression
from cas_annotators.training.tagger.targets import targets, with_rare_joins
from labels.markup import parse
from labels.restore import spelled

TEXT = "Mild wrist and elbow pain, fever or chills."
NOTE = LabelledText("a", TEXT, (Expression((0, 25), ("{Mild} wrist pain", "{Mild} elbow pain")),), ((27, 42),))


@pytest.mark.parametrize(
    ("expression", "readings", "tags"),
    [
        ("wrist or elbow pain", "wrist pain|elbow pain", "F&FS"),
        ("mild left wrist and elbow", "{mild} left wrist|{mild} left elbow", "oSF&F"),
        ("MRI of the hip and the left knee", "MRI of hip|MRI of left knee", "SSSF&&FI"),
        ("vitamin A, D, and E levels", "vitamin A levels|vitamin D levels|vitamin E levels", "SF&F&&FS"),
        ("left and right hip or knee", "left hip|left knee|right hip|right knee", "F&FF&F"),
        ("hypo- or hypercalcemia", "hypocalcemia|hypercalcemia", "FI&F"),
        ("wrist or elbow pain", "wrist ache|elbow pain", None),
    ],
)
def test_tags_follow_from_readings(expression, readings, tags):
    found = tag_expression(TOKEN.findall(expression), readings.split("|"))
    assert (found and "".join(".oSFI&"[tag] for tag in found)) == tags


def test_every_rare_label_can_be_tagged_and_keeps_its_tags_under_another_conjunction(written):
    originals = list(targets(read_labelled(written)))
    extended = with_rare_joins(originals)
    assert len(extended) > len(originals)
    for target in extended:
        assert len(target.tags) == len(TOKEN.findall(target.text))
        assert all(target.weights)


@pytest.mark.parametrize(
    ("span", "text", "verdict"),
    [
        ((5, 25), "wrist pain", True),
        ((0, 25), "mild wrist pains", True),
        ((15, 25), "elbow pain", None),
        ((5, 32), "wrist fever", None),
        ((5, 20), "wrist elbow", False),
    ],
)
def test_verdicts(span, text, verdict):
    verdicts = judge(NOTE, [(span, text)])
    assert (verdicts.right, verdicts.wanted) == ([verdict], 1)


def test_a_repeated_reading_is_right_once():
    assert judge(NOTE, [((5, 25), "wrist pain")] * 2).tally == (1, 2, 1)


def test_a_bom_blank_lines_and_other_line_ends_change_nothing(tmp_path, written):
    path = tmp_path / "labels.jsonl"
    path.write_bytes(b"\xef\xbb\xbf" + written.read_bytes().replace(b"\n", b"\r\n \r\n"))
    assert read_labelled(path) == read_labelled(written)


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"text": "private"}, "'ellipses' is missing"),
        ({"text": "private", "ellipses": [{"begin": 0, "end": 99, "readings": ["x"]}]}, "does not lie in its text"),
        ({"text": "private", "ellipses": [{"begin": 0, "end": 2, "readings": "x|y"}]}, "not a list"),
        ({"text": "private", "ellipses": [{"begin": "0", "end": 2, "readings": ["x"]}]}, "not an integer"),
        (["private"], "not a JSON object"),
    ],
)
def test_a_bad_record_is_named_by_line_and_not_quoted(tmp_path, record, cause):
    path = tmp_path / "labels.jsonl"
    path.write_text("\n" + json.dumps(record))
    with pytest.raises(InputError, match=f"line 2: .*{cause}") as error:
        read_labelled(path)
    assert "private" not in str(error.value)


@pytest.mark.parametrize(
    ("line", "readings"),
    [
        ("No [[{mild} <hip> or the <knee> pain]].", "{mild} hip pain|{mild} knee pain"),
        ("[[<CT> and <MRI> of <head>/<neck>]]", "CT of head|CT of neck|MRI of head|MRI of neck"),
        ("[[<left <hip> and <knee>> or <back> pain]]", "left hip pain|left knee pain|back pain"),
        ("[[<hypo-> or <hyperkalemia>]]", "hypokalemia|hyperkalemia"),
    ],
)
def test_markup_gives_readings(line, readings):
    assert spelled(parse(line))["ellipses"][0]["readings"] == readings.split("|")


@pytest.mark.parametrize("line", ["[[hip or knee pain]]", "[[<hip or <knee> pain]]", "<hip> or knee", "[[<hip> pain"])
def test_ill_formed_markup_is_refused(line):
    with pytest.raises(ValueError):
        parse(line)
