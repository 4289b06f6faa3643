import pytest

from cas_annotators.errors import InputError
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.mapping.dictionary import open_dictionary
from cas_annotators.mapping.mapper import ConceptMapper
from cas_annotators.note import Concept

SCRIPT = """\
SET DATABASE UNIQUE NAME HSQLDB0001
CREATE MEMORY TABLE PUBLIC.CUI_TERMS(CUI BIGINT,RINDEX INTEGER,TCOUNT INTEGER,TEXT VARCHAR(255),RWORD VARCHAR(48))
INSERT INTO BLOCKS VALUES(0,2147483647,0)
INSERT INTO CUI_TERMS VALUES(25281,0,3,'m\\u00e9ni\\u00e8re ''s disease','m\\u00e9ni\\u00e8re')
INSERT INTO CUI_TERMS VALUES(24305,2,4,'non - hodgkin lymphoma','hodgkin')
INSERT INTO TUI VALUES(25281,47)
INSERT INTO PREFTERM VALUES(25281,'Meniere''s Disease')
INSERT INTO SNOMEDCT_US VALUES(25281,13445001)
"""
MRCONSO = """\
C0000001|ENG|S|L1|PF|S1|Y|A1||||XYZ|SY|1|Tummy ache|0|N||
C0000001|ENG|P|L2|PF|S2|Y|A2||||XYZ|PT|1|Abdominal pain|0|N|256|
C0000001|FRE|P|L3|PF|S3|Y|A3||||XYZ|PT|1|Mal de ventre|0|N||
C0000001|ENG|S|L4|PF|S4|Y|A4||||XYZ|OP|1|Gripes|0|O||
"""
OBO = r"""format-version: 1.2

[Term]
id: X:1
name: Heel pain ! a comment
synonym: "Sore \"heel\"" EXACT layperson []
synonym: "Foot pain" BROAD []
xref: UMLS:C0000001 {source="X:equivalentTo"}
xref: UMLS_CUI:C0000002
xref: UMLS:C0000003 {source="X:relatedTo"}

[Term]
id: X:2
name: Toe pain
is_obsolete: true

[Typedef]
id: part_of
name: part

[Term]
id: X:3
name: Shin pain
"""


def write(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def lookup(path, phrase):
    return ConceptMapper(open_dictionary(path), Knowledge()).lookup(phrase)


def test_bsv_rows_of_every_length(tmp_path):
    path = write(
        tmp_path,
        "a.bsv",
        "// note\n# note\n7|gout\nC8|47|lupus\nC0000009|T184|sore knee|Knee pain\n10||mumps\nLOCAL7|acne\n",
    )
    assert lookup(path, "gout") == (Concept(cui="C0000007", name="gout"),)
    assert lookup(path, "lupus") == (Concept(cui="C0000008", name="lupus", tuis=("T047",)),)
    assert lookup(path, "sore knee") == (Concept(cui="C0000009", name="Knee pain", tuis=("T184",)),)
    assert lookup(path, "acne") == (Concept(code="LOCAL7", name="acne"),)
    assert lookup(path, "mumps") == (Concept(cui="C0000010", name="mumps"),)


def test_hsqldb_script(tmp_path):
    write(tmp_path, "a.script", SCRIPT)
    assert lookup(tmp_path, "Meniere's disease") == (Concept(cui="C0025281", name="Meniere's Disease", tuis=("T047",)),)
    assert lookup(tmp_path, "non-Hodgkin's lymphoma")[0].cui == "C0024305"


def test_umls_release_and_types_added_later(tmp_path):
    path = write(tmp_path, "MRCONSO.RRF", MRCONSO)
    assert lookup(path, "tummy ache") == (Concept(cui="C0000001", name="Abdominal pain"),)
    assert lookup(path, "mal de ventre") == lookup(path, "gripes") == ()
    write(tmp_path, "MRSTY.RRF", "C0000001|T184|A2.2.2|Sign or Symptom|AT1||\n")
    assert lookup(tmp_path, "tummy ache")[0].tuis == ("T184",)


def test_obo(tmp_path):
    path = write(tmp_path, "a.obo", OBO)
    assert lookup(path, "sore heel") == tuple(Concept(cui, "X:1", "X", "Heel pain") for cui in ("C0000001", "C0000002"))
    assert lookup(path, "shin pain") == (Concept("", "X:3", "X", "Shin pain"),)
    assert lookup(path, "foot pain") == lookup(path, "toe pain") == lookup(path, "part") == ()


@pytest.mark.parametrize(
    "content",
    [
        "D1\tPain, Knee\nD2\tgout",
        "\ufeffD1\tPain, Knee\r\n\r\n\t\r\nD2\tgout\r\n",
        "D1\tPain, Knee\rD2\tgout\r",
        'D1,"Pain, Knee"\nD2,gout\n,\n',
        "sep=;\nD1;Pain, Knee\nD2;gout\n",
        "D1|Pain, Knee\nD2|gout\n",
        " D1 \t Pain, Knee \t\t\nD2\tgout\n",
        "Pain, Knee\tD1\ngout\tD2\n",
        "Our terms, May\n\nConcept ID\tTerm\nD1\tPain, Knee\nConcept ID\tTerm\nD2\tgout\n",
        '"NAME";"note";"CODE"\n"Pain, Knee";"a";"D1"\n"gout";;"D2"\n',
    ],
)
def test_a_table_however_it_is_saved(tmp_path, content):
    path = write(tmp_path, "a.txt", content)
    assert lookup(path, "knee pain") == (Concept(code="D1", name="Pain, Knee"),)
    assert lookup(path, "gout") == (Concept(code="D2", name="gout"),)


def test_a_header_can_name_more_columns(tmp_path):
    content = "id,cui,tui,term,is_preferred\nX:1,C0000001,T047,podagra,0\nX:1,C0000001,T047,gout,1\n"
    assert lookup(write(tmp_path, "a.csv", content), "podagra") == (Concept("C0000001", "X:1", "X", "gout", ("T047",)),)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "D1\tgout\n\nD2\n", "line 3: expected an id and a term"),
        ("a.tsv", "D1\tgout\n\tlupus\n", "line 2: the id is empty"),
        ("a.csv", "D1,gout\nD2,Pain, Knee\n", "line 2: 3 cells"),
        ("a.csv", "id,term\nD2,Pain, Knee\n", "line 2: 3 cells under a header of 2"),
        ("a.csv", 'D1,gout\nD2,"knee\npain"\n', "line 2: a quoted cell"),
        ("a.tsv", b"D1\tgout\nD2\tM\xe9ni\xe8re\n", "line 2: not UTF-8"),
        ("a.tsv", "D1\tgout\n".encode("utf-16-le"), "line 1: not UTF-8"),
        pytest.param("a.tsv", "D1\t" + "x" * 1_000_001, "line 1: longer than", id="long line"),
        ("a.tsv", "# nothing\n", "holds no terms"),
        ("a.bsv", "C1|gout\nC1x|lupus\n", "line 2: 'C1X' is not a CUI"),
        ("a.bsv", "C1|gout|Gout\n", "line 1: 'gout' is not a TUI"),
        ("a.bsv", "C1|T047|\n", "line 1: expected an id and a term"),
        ("a.bsv", "C1|T047|a|b|c\n", "line 1: 5 cells"),
        ("a.script", SCRIPT + "INSERT INTO CUI_TERMS VALUES(1,0,1,'cut sh", "line 9: not a row of cTAKES' CUI_TERMS"),
        ("a.script", "CREATE SCHEMA PUBLIC\n", "holds no terms"),
        ("MRCONSO.RRF", MRCONSO + "C0000002|ENG|P|\n", "line 5: not the 18 fields"),
        ("a.obo", "[Term]\nname: gout\n", "line 1: a .Term. with no id"),
        ("a.obo", "[Term]\nid: X:1\nsynonym: gout EXACT\n", "line 3: a synonym must be in quotation marks"),
        ("a.obo", "[Term]\nid: X:1\ngout\n", "line 3: expected `tag: value`"),
    ],
)
def test_a_malformed_line_is_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=rf"{name}(, |: ){message}"):
        open_dictionary(write(tmp_path, name, content))


def test_a_wrong_path_is_named(tmp_path):
    with pytest.raises(InputError, match="no such dictionary"):
        open_dictionary(tmp_path / "missing.bsv")
    with pytest.raises(InputError, match="a folder must hold"):
        open_dictionary(tmp_path)


def test_a_real_ontology(shared):
    (concept,) = lookup(shared / "data/terms/hp_excerpt.obo", "abnormal scrotal morphology")
    assert (concept.cui, concept.code) == ("C4025895", "HP:0000045")
