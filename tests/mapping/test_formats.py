import gzip
import lzma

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
INSERT INTO "ICD10CM" VALUES(25281,'H81.0')
"""
MRCONSO = """\
C0000001|ENG|S|L1|PF|S1|Y|A1||||XYZ|SY|1|Tummy ache|0|N||
C0000001|ENG|P|L2|PF|S2|Y|A2||||ABC|PT|R10|Abdominal pain|0|N|256|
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
    (concept,) = lookup(tmp_path, "Meniere's disease")
    assert (concept.cui, concept.name, concept.tuis) == ("C0025281", "Meniere's Disease", ("T047",))
    assert concept.codes == (("SNOMEDCT_US", "13445001"), ("ICD10CM", "H81.0"))
    assert lookup(tmp_path, "non-Hodgkin's lymphoma")[0].cui == "C0024305"


def test_umls_release_and_types_added_later(tmp_path):
    path = write(tmp_path, "MRCONSO.RRF", MRCONSO)
    assert lookup(path, "tummy ache") == (
        Concept("C0000001", "1", "XYZ", "Abdominal pain", other_codes=(("ABC", "R10"),)),
    )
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
        "Our terms of 2024\nD1\tPain,\xa0Knee\nD2\tgout\n",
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
        ("a.csv", 'D1,gout\nD2,"knee\nD3,acne\n', "line 2: a quoted cell"),
        ("a.tsv", b"D1\tgout\nD2\tM\xe9ni\xe8re\n", "line 2: not UTF-8"),
        ("a.tsv", "D1\tgout\n".encode("utf-16-le"), "line 1: not UTF-8"),
        pytest.param("a.tsv", "D1\t" + "x" * 1_000_001, "line 1: longer than", id="long line"),
        ("a.tsv", "# nothing\n", "holds no terms"),
        ("a.script", SCRIPT + "INSERT INTO CUI_TERMS VALUES(1,0,1,'cut sh", "line 10: not a row of cTAKES' CUI_TERMS"),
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


FULL_NAME, SYNONYM = "900000000000003001", "900000000000013009"
RF2 = f"""\
id|effectiveTime|active|moduleId|conceptId|languageCode|typeId|term|caseSignificanceId
101|20020131|1|9|90560007|en|{SYNONYM}|Podagra|9
102|20020131|1|9|90560007|en|{FULL_NAME}|Gout (disorder)|9
103|20170731|0|9|90560007|en|{SYNONYM}|Rich man's disease|9
104|20020131|1|9|11381005|en|{SYNONYM}|"Common acne|9
103|20020131|1|9|90560007|en|{SYNONYM}|Rich man's disease|9
105|20020131|0|9|90560007|en|{SYNONYM}|Gouty toe"|9
106|20020131|1|9|72696002|en|{FULL_NAME}|Knee region (body structure)|9
107|20020131|1|9|72696002|en|{SYNONYM}|Knee pain|9
""".replace("|", "\t")
LOOKUP = """<lookupSpecification><dictionaries><dictionary><properties><property key="{}" value="{}"/>
</properties></dictionary></dictionaries></lookupSpecification>"""


def ids(path, phrase):
    return [concept.id for concept in lookup(path, phrase)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "code,term\n1,acne\n2.54837E+08,gout\n", "line 3: a spreadsheet has turned the id into '2.54837E"),
        ("a.csv", "2,54837E+08;gout\n", "line 1: a spreadsheet has turned"),
        ("a.bsv", "2.54837E+08|T047|gout\n", "line 1: a spreadsheet has turned"),
        ("a.csv", 'code,term\n"254,837,009",gout\n', "line 2: a spreadsheet has turned"),
        ("a.csv", "code,term\nNULL,gout\n", "line 2: the id is empty"),
        ("a.tsv", "D1|D2\tgout\n", "line 1: the id holds a"),
        ("a.csv", "Mine\nicd code,snomed code,term\nM10,90560007,gout\n", "line 2: both 'icd code' and 'snomed code'"),
        ("a.csv", "code,gene name,disease name\nD1,HPRT1,gout\n", "line 1: both 'gene name' and 'disease name'"),
        ("a.tsv", "code\tterm\tsynonyms\nD1\tgout\tpodagra, arthritis\n", "line 2: a comma may divide"),
        ("a.tsv.gz", gzip.compress(b"D1\tgout\n" * 99, mtime=0)[:-9], "cannot be read .damaged, cut short"),
        ("a.tsv.xz", "D1\tgout\n", "cannot be read"),
        ("a.bsv", "Gout|gout|T047|C0018099\n", "line 1: the CUI is not first"),
        ("a.xlsx", "PK", "is a workbook"),
        ("a.txt", RF2 + "1\t2024\t1\t9\t2.5E+08\ten\t9\tgout\t9\n", "line 10: an id is not a whole number"),
        ("a.xml", "<lookupSpecification>\n<a></b>", "line 2: not well-formed"),
        ("a.xml", LOOKUP.format("jdbcUrl", "jdbc:mysql:umls"), "names a database that is not an HSQLDB file"),
        ("a.xml", LOOKUP.format("bsvPath", "gone.bsv"), "cannot find its dictionary gone.bsv"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, name, content, message):
    with pytest.raises(InputError, match=rf"{name}(, |: ){message}"):
        open_dictionary(write(tmp_path, name, content))


def test_bsv_that_ctakes_reads(tmp_path):
    lines = ["C00850149|T184|dry cough", "C2|NA|acne", "C3|T047|gout|Gout|fifth", "C4|T047|", "C5", "|T047|lupus"]
    path = write(tmp_path, "a.bsv", "\n".join([*lines, "C6|", '254837009|T047,T191|5" mass']))
    assert lookup(path, "dry cough") == (Concept(cui="C00850149", name="dry cough", tuis=("T184",)),)
    assert lookup(path, "acne") == (Concept(cui="C0000002", name="acne"),)
    assert lookup(path, "gout")[0].name == "Gout"
    assert lookup(path, "5 mass") == (Concept(code="254837009", name='5" mass', tuis=("T047", "T191")),)
    assert ids(path, "lupus") == ids(path, "T047") == ids(path, "fifth") == []


@pytest.mark.parametrize(
    ("stored", "phrase", "other"),
    [
        ("0 .5 cm nodule", "0.5 cm nodule", "5.0 cm nodule"),
        ("myeloma igd -", "IgD- myeloma", "IgD myeloma"),
        ("cd4 - lymphoma", "CD4- lymphoma", "CD4+ lymphoma"),
        ("er + / pr - tumor", "ER+/PR- tumor", "ER-/PR+ tumor"),
    ],
)
def test_terms_in_tokens(tmp_path, stored, phrase, other):
    dictionary = open_dictionary(write(tmp_path, "a.script", f"INSERT INTO CUI_TERMS VALUES(1,0,1,'{stored}','x')"))
    assert dictionary.is_term(phrase) and not dictionary.is_term(other)


def test_cased_tables(tmp_path):
    rows = [
        "UPPER VALUES(1,'','GERD','',1,3)",
        "MIXED VALUES(2,'acute','Crohn','''s disease',1,3)",
        "LOWER VALUES(1,NULL,'reflux','disease',2,1)",
        "PREFERRED_TEXT VALUES(1,'Acid reflux')",
    ]
    path = write(tmp_path, "a.script", "".join(f"INSERT INTO {row}\n" for row in rows))
    assert lookup(path, "GERD") == lookup(path, "reflux disease") == (Concept("C0000001", name="Acid reflux"),)
    assert ids(path, "acute Crohn's disease") == ["C0000002"]


@pytest.mark.parametrize("place", ["resources/org/fast", "copied"])
def test_a_lookup_descriptor_names_its_dictionary(tmp_path, place):
    (folder := tmp_path / place / "sno").mkdir(parents=True)
    write(folder, "sno.script", SCRIPT)
    url = "jdbc:hsqldb:file:resources/org/fast/sno/sno;readonly=true"
    descriptor = write(folder.parent, "sno.xml", LOOKUP.format("jdbcUrl", url))
    for path in (descriptor, write(folder, "sno.properties", "version=2.3.4"), folder):
        assert ids(path, "Meniere disease") == ["C0025281"]


def test_a_split_release(tmp_path):
    (folder := tmp_path / "META").mkdir()
    cut = MRCONSO.index("minal pain")
    write(folder, "MRCONSO.RRF.aa.gz", gzip.compress(MRCONSO[:cut].encode()))
    last = write(folder, "MRCONSO.RRF.ab.gz", gzip.compress(MRCONSO[cut:].encode()))
    write(folder, "MRSTY.RRF.gz", gzip.compress(b"C0000001|T184|A2.2.2|Sign or Symptom|AT1||\n"))
    for path in (tmp_path, folder, last):
        assert [(each.name, each.tuis) for each in lookup(path, "tummy ache")] == [("Abdominal pain", ("T184",))]
    last.rename(folder / "MRCONSO.RRF.ac.gz")
    with pytest.raises(InputError, match=r"lacks the part MRCONSO\.RRF\.ab"):
        open_dictionary(folder)


@pytest.mark.parametrize(("suffix", "pack"), [(".gz", gzip.compress), (".xz", lzma.compress)])
@pytest.mark.parametrize("name", ["a.obo", "a.script", "a.bsv", "a.txt"])
def test_a_packed_file_is_the_same_dictionary(tmp_path, name, suffix, pack):
    content = {"a.obo": OBO, "a.script": SCRIPT, "a.bsv": "7|gout", "a.txt": RF2}[name]
    packed = open_dictionary(write(tmp_path, name + suffix, pack(content.encode())))
    assert packed.fingerprint == open_dictionary(write(tmp_path, name, content)).fingerprint


def test_snomed_descriptions(tmp_path):
    path = write(tmp_path, "sct2_Description_Full-en_INT_20240101.txt", RF2.replace("\n", "\r\n"))
    assert lookup(path, "podagra") == lookup(path, "gout") == (Concept("", "90560007", "SNOMEDCT_US", "Gout"),)
    assert ids(path, "rich man's disease") == ids(path, "gouty toe") == ids(path, "knee pain") == []
    assert ids(tmp_path, "common acne") == ["11381005"]
    concepts = "id\teffectiveTime\tactive\n11381005\t20020131\t1\n11381005\t20100131\t0\n90560007\t20020131\t1\n"
    write(tmp_path, "sct2_Concept_Full_INT_20240101.txt", concepts)
    assert (ids(path, "common acne"), ids(path, "gout")) == ([], ["90560007"])


@pytest.mark.parametrize(
    "content",
    [
        "id,code,term\n1,M10,gout\n2,M10,podagra\n",
        "code,id,term\nM10,17,gout\nM10,4,podagra\n",
        "Entry ID,ICD-10 code,Term\n1,M10,gout\n2,M10,podagra\n",
        ",code,term\n0,M10,gout\n1,M10,podagra\n",
        "parent_code,code,name,synonyms\nM1,M10,gout,gouty toe; podagra\n",
        "code,name,Aliases\nM10,gout,\"['gouty toe', 'podagra']\"\n",
        "code,description,synonym 1,synonym 2\nM10,gout,,podagra\n",
        "Category Name,Code,Description\narthritis,M10,gout\narthritis,M10,podagra\n",
        "code,Short Description,Long Description\nM10,podagra,gout\n",
        "code,preferred,term,related synonyms\nM10,gout,podagra,arthritis\n",
        'code,name,description,synonyms\nM10,gout,"A painful\n\nkind of, arthritis",podagra\n',
        "code,term,active\nM10,gout,1\nM10,podagra,1\nM11,gout,0\nM12,arthritis,false\n",
        "conceptCode|conceptName|is_obsolete\nM10|gout|\nM10|podagra|N\nM11|arthritis|TRUE\n",
    ],
)
def test_the_columns_of_a_table_are_told_apart(tmp_path, content):
    path = write(tmp_path, "a.csv", content)
    assert lookup(path, "gout") == lookup(path, "podagra") == (Concept(code="M10", name="gout"),)
    assert ids(path, "arthritis") == []


@pytest.mark.parametrize("spelled", ["254837009.0", "'254837009", '="254837009"'])
def test_a_long_number_that_a_spreadsheet_kept_whole(tmp_path, spelled):
    path = write(tmp_path, "a.tsv", f"{spelled}\tbreast cancer\n250.0\tdiabetes\n")
    assert ids(path, "breast cancer") + ids(path, "diabetes") == ["254837009", "250.0"]


def test_a_code_belongs_to_its_vocabulary(tmp_path):
    header = "concept_id,concept_name,vocabulary_id,concept_class_id,concept_code\n"
    path = write(tmp_path, "CONCEPT.csv", f"{header}1112807,aspirin,RxNorm,Ingredient,1191\n4400001,gout,Own,x,1191\n")
    assert lookup(path, "aspirin") == (Concept("", "1191", "RxNorm", "aspirin"),)
    assert lookup(path, "gout") == (Concept("", "1191", "Own", "gout"),)


def test_the_first_dictionary_that_has_a_term_wins(tmp_path):
    first = write(tmp_path, "a.tsv", "A1\tgout\nA2\tbreast cancer\n")
    second = write(tmp_path, "b.tsv", "B1\tgout\nB2\tleft breast cancer\n")
    assert [ids([first, second], phrase) for phrase in ("gout", "left breast cancer")] == [["A1"], ["B2"]]
    assert ids([second, first], "gout") == ids(open_dictionary(second, first).index_paths, "gout") == ["B1"]
    assert open_dictionary(first, second).fingerprint != open_dictionary(second, first).fingerprint
