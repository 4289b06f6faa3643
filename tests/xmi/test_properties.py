"""Generated documents: any Unicode, encodings, views, ids, spans and spellings of XML."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xmi_support import ID, PACKAGES, assert_lossless, assert_read_as_lxml_does, contents, parse, units

from cas_annotators import Pipeline, Settings, load_note
from cas_annotators.dialects.recognise import without_ours
from cas_annotators.xmi.offsets import Offsets

pytestmark = pytest.mark.usefixtures("stand_ins")

CHARACTERS = st.characters(min_codepoint=1, codec="utf-8", exclude_characters="\ufffe\uffff")
FILLERS = st.text(CHARACTERS, max_size=6) | st.sampled_from(
    ["\U0001f600", "\r\n", "\f", "&#12;", "&amp;", "</xmi:XMI>", "<!--", ' members="1"', ' xmlns:a="b"', "'>"]
)
PHRASES = st.sampled_from(["breast and ovarian cancer", "s\xe9v\xe8re or \U0001d4b6cute pain", "she", "the patient"])
GAPS = st.sampled_from(
    ["", "", "\n  ", "\r\n\t", "<!-- <cas:View/></xmi:XMI> -->", "<?note <cas:View> ?>", "<![CDATA[</a><b>]]>"]
)
IDS = st.integers(1, 40) | st.integers(2**31 - 20, 2**31 - 1)


def is_control(character):
    return character < " " and character not in "\t\n\r"


@st.composite
def documents(draw):
    """The bytes of a document, and the text of its annotated view."""
    text = " ".join(draw(st.lists(FILLERS | PHRASES, max_size=10))) + " breast and ovarian cancer"
    encoding = draw(st.sampled_from(["UTF-8", "UTF-8", "ISO-8859-1", "UTF-16", "US-ASCII"]))
    version = draw(st.sampled_from(["1.0", "1.1"])) if encoding != "UTF-16" else "1.0"
    if version == "1.0":
        text = "".join(" " if is_control(character) else character for character in text)
    quote, xmi = draw(st.sampled_from("\"'")), draw(st.sampled_from(["xmi", "xmi", "x"]))
    clamp = draw(st.booleans())
    prefixes = {"cas": draw(st.sampled_from(["cas", "util"])), "syntax": draw(st.sampled_from(["syntax", "refsem"]))}
    prefixes["clamp" if clamp else "textsem"] = "m"
    sofa, other, *ids = draw(st.lists(IDS, min_size=3, max_size=10, unique=True))

    def escape(value):
        return "".join(
            f"&#{ord(c)};" if c in f"&<{quote}\x85\u2028" or c < " " or "\x7f" <= c < "\xa0" else c for c in value
        )

    def element(name, content="", **features):
        pairs = [(f"{xmi}:id" if key == "id" else key, escape(str(value))) for key, value in features.items()]
        pairs = pairs[::-1] if draw(st.integers(0, 4)) == 0 else pairs
        start = name + "".join(f" {key}={quote}{value}{quote}" for key, value in pairs)
        return f"<{start}>{content}</{name} >" if content or draw(st.integers(0, 9)) == 0 else f"<{start}/>"

    cas, offsets = prefixes["cas"], st.integers(-1, units(text) + 1)
    names = ["m:ClampNameEntityUIMA" if clamp else "m:LabMention", f"{prefixes['syntax']}:WordToken", "m:Unknown"]
    body = [element(names[0], id=ids[0], sofa=sofa, begin=units(text) - 6, end=units(text))]
    for key in ids[1:]:
        content = draw(st.sampled_from(["", "", "<note>a</note><note/>", "<a><b/></a>"]))
        body.append(
            element(draw(st.sampled_from(names)), content, id=key, sofa=sofa, begin=draw(offsets), end=draw(offsets))
        )
    view_names = draw(st.permutations(["_InitialView", "b\xe9"]))
    body.append(element(f"{cas}:Sofa", id=sofa, sofaNum=1, sofaID=view_names[0], sofaString=text))
    body.append(element(f"{cas}:Sofa", id=other, sofaNum=2, sofaID=view_names[1], sofaString="arm and leg pain"))
    body = draw(st.permutations(body))
    cut = draw(st.integers(1, len(ids)))
    for owner, members in [(sofa, ids[:cut]), (other, []), (sofa, ids[cut:])][: draw(st.integers(1, 3))]:
        body.append(
            element(f"{cas}:View", sofa=owner, members=draw(st.sampled_from([" ", "\n"])).join(map(str, members)))
        )
    namespaces = "".join(f' xmlns:{prefix}="http:///{PACKAGES[name]}.ecore"' for name, prefix in prefixes.items())
    before, after = draw(st.sampled_from([("", ""), ("<!-- <a> -->", "\n<!-- </a> -->")]))
    xml = (
        f'<?xml version="{version}" encoding="{encoding}"?>{before}'
        f'<{xmi}:XMI xmlns:{xmi}="http://www.omg.org/XMI"{namespaces}>'
        f"{''.join(draw(GAPS) + part for part in body)}{draw(GAPS)}</{xmi}:XMI>{after}"
    )
    return xml.encode(encoding, "xmlcharrefreplace"), text


def stored_readings(data):
    """The text, span and fragments of each reading, read with no code of ours."""
    structures = {key: dict(attributes) for key, (_, attributes, _) in contents(data)[0].items()}
    for features in structures.values():
        parts = (structures[key] for key in features.get("originalText", "").split())
        fields = {part["attribute"]: part["value"] for part in parts if "value" in part}
        if "resolvedText" in fields:
            yield fields["resolvedText"], features, json.loads(fields["fragments"])
        elif '"resolvedText"' in features.get("attribute", ""):
            fields = json.loads(features["attribute"])
            yield fields["resolvedText"], features, fields["fragments"]


def is_subsequence(small, large):
    rest = iter(large)
    return all(item in rest for item in small)


@settings(max_examples=100)
@given(documents(), st.booleans())
def test_nothing_original_changes_and_every_added_offset_is_right(document, view):
    data, text = document
    pipeline = Pipeline(Settings(view=view))
    result = pipeline.enrich(data)

    assert load_note(data).text == text
    assert_read_as_lxml_does(result.data)
    assert_lossless(data, result.data)
    assert is_subsequence(data, result.data)
    assert pipeline.enrich(result.data) == result
    assert Pipeline(Settings(view=view, redo=True)).enrich(result.data).readings == result.readings
    assert contents(without_ours(result.data)) == contents(data)
    assert all(0 < int(element.get(ID, 1)) < 2**31 for element in parse(result.data).iterchildren("*"))

    def under(begin, end):
        return text.encode("utf-16-le")[2 * int(begin) : 2 * int(end)].decode("utf-16-le")

    readings = list(stored_readings(result.data))
    assert len(readings) == result.readings > 0
    for words, features, fragments in readings:
        assert " ".join(under(*fragment) for fragment in fragments) == words
        assert [int(features["begin"]), int(features["end"])] == [fragments[0][0], fragments[-1][1]]
    for chain in load_note(result.data).chains:
        people = [member for member in chain.members if member.mention.key is None]
        assert {text[member.begin : member.end].lower() for member in people} <= {"she", "he", "the patient"}


@given(st.text(st.sampled_from("a\xe9\U0001f600"), max_size=8), st.data())
def test_offsets_convert_both_ways_and_never_split_a_character(text, data):
    offsets = Offsets(text)
    begin, end = sorted(data.draw(st.lists(st.integers(0, len(text)), min_size=2, max_size=2)))
    assert offsets.to_xmi(begin, end) == (units(text[:begin]), units(text[:end]))
    assert offsets.to_python(*offsets.to_xmi(begin, end)) == (begin, end)
    if text[begin : begin + 1] == "\U0001f600":
        middle = units(text[:begin]) + 1
        assert offsets.to_python(middle, middle) == (begin, begin + 1)
