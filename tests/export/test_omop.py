import csv
import io
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from export_support import enriched, entity, export, problems, write
from xmi_support import xmi

from cas_annotators import InputError, Pipeline, Settings

SMALL = problems("gout", "gout")
TABLE = """CREATE TABLE note_nlp (
    note_nlp_id integer NOT NULL PRIMARY KEY, note_id integer NOT NULL, section_concept_id integer,
    snippet varchar(250), "offset" varchar(50), lexical_variant varchar(250) NOT NULL, note_nlp_concept_id integer,
    note_nlp_source_concept_id integer, nlp_system varchar(250), nlp_date date NOT NULL, nlp_datetime timestamp,
    term_exists varchar(1), term_temporal varchar(50), term_modifiers varchar(2000))"""


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


@pytest.fixture(scope="module")
def sql():
    """Runs a statement in a PostgreSQL server of its own, which listens only on a socket in a private folder."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
    if not programs:
        pytest.skip("needs Debian's package postgresql")
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        environment = {"PGDATA": f"{folder}/data", "PGHOST": folder, "PGUSER": "test", "PGCLIENTENCODING": "UTF8"}

        def run(program, *arguments, data=b""):
            command = [programs / program, *arguments]
            done = subprocess.run(command, input=data, capture_output=True, user=user, cwd=folder, env=environment)
            assert done.returncode == 0, done.stderr.decode()
            return done.stdout.decode().splitlines()

        run("initdb", "--no-sync", "--username=test", "--auth=trust", "--encoding=UTF8", "--no-locale")
        run("pg_ctl", "start", "--log=log", "-o", f"-F -k '{folder}' -c listen_addresses=")
        try:
            yield lambda statement, data=b"": run("psql", "-XAt", "-d", "postgres", "-c", statement, data=data)
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


def test_postgresql_loads_the_rows(tmp_path, sql):
    long = '\U0001f600 "x", \\.\n\\.\n' * 60
    cuis = " ".join(f"C{number:07}" for number in range(400))
    awkward = xmi(f"-{long}; ", entity(f"-{long}; ", f"-{long}", cui=cuis), clamp=True)
    write(tmp_path, {"one/12.xmi": enriched(), "one/13.txt.xmi": awkward, "two/14.xmi": problems("a \n b", " \n ")})
    sql(TABLE)
    first = export(tmp_path / "one", "-f", "omop", "-o", tmp_path / "1.csv", "--nlp-date", "2024-02-29")
    assert "--first-id 7." in first.stderr
    export(tmp_path / "two", "-f", "omop", "-o", tmp_path / "2.csv", "--first-id", "7")
    for name in ("1.csv", "2.csv"):
        sql("COPY note_nlp FROM STDIN WITH (FORMAT csv, HEADER match)", (tmp_path / name).read_bytes())
    columns = "note_nlp_id, \"offset\", lexical_variant, term_exists, substring(term_modifiers from ';cui=(\\w+)')"
    assert sql(f"SELECT {columns} FROM note_nlp WHERE note_id = 12 AND nlp_date = '2024-02-29' ORDER BY 1") == [
        "1|8|breast cancer|Y|C0006142",
        "2|19|ovarian cancer|Y|",
        "3|38|fever|N|C0015967",
        "4|45|The tumor|Y|",
        "5|89|gout|N|C0018099",
    ]
    lengths = "length(snippet) > 200, length(lexical_variant), length(term_modifiers) > 1990"
    assert sql(f"SELECT {lengths} FROM note_nlp WHERE note_id = 13") == ["t|250|t"]
    assert sql("SELECT note_nlp_id FROM note_nlp WHERE note_id = 14") == ["7"]
    assert sql("SELECT lexical_variant FROM note_nlp WHERE term_modifiers ~ 'chain_cui=C0006142' ORDER BY 1") == [
        "The tumor",
        "breast cancer",
    ]


@pytest.mark.parametrize(
    ("text", "exists", "temporal"),
    [
        ("She has gout.", "Y", ""),
        ("She has a history of gout.", "Y", "past"),
        ("No gout.", "N", ""),
        ("Rule out gout.", "N", ""),
        ("Return if gout develops.", "N", ""),
        ("Her mother has gout.", "N", ""),
    ],
)
def test_term_exists(tmp_path, text, exists, temporal):
    [row] = rows(export(write(tmp_path, {"1.xmi": problems(text, "gout")}), "-f", "omop"))
    assert (row["term_exists"], row["term_temporal"], row["snippet"]) == (exists, temporal, text)


def test_a_note_id_is_never_invented_or_used_twice(tmp_path):
    names = ("007.xmi", "note_8.xmi", "9.0.xmi", "\u0663.xmi", "old/7.xmi", "10.txt.xmi")
    result = export(write(tmp_path, dict.fromkeys(names, SMALL)), "-f", "omop")
    assert [(row["note_nlp_id"], row["note_id"]) for row in rows(result)] == [("1", "7"), ("2", "10")]
    assert (result.exit_code, result.stderr.count("has no note_id"), result.stderr.count("twice")) == (1, 3, 1)


@pytest.mark.parametrize(
    "table",
    [
        "document,note_id\na.xmi,5\nsub/a.xmi,6\n",
        "\ufeffOur notes;\r\n\r\nNote ID;File name\r\n5;a\r\n;\r\n6;sub\\a.txt\r\n",
        'person_id,note_id,file\n1,5.0,"a.xmi"\n2, 6 ,in/sub/a.xmi.gz\n',
        "a.xmi\t5\n./sub/a.xmi\t6\na.xmi\t5",
        "5|a\n6|sub/a\n",
    ],
)
def test_note_ids_from_a_table(tmp_path, table):
    write(tmp_path, {"in/a.xmi": SMALL, "in/sub/a.xmi": SMALL, "in/3.xmi": SMALL, "ids": table.encode()})
    result = export(tmp_path / "in", "-f", "omop", "--note-ids", tmp_path / "ids")
    assert [row["note_id"] for row in rows(result)] == ["5", "6"]
    assert "3.xmi: has no note_id" in result.stderr


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("document,note_id\na,5\nb,1.2E+11\n", "line 3: expected a file name and a whole number"),
        ("document,note_id\na,1,234\n", "line 2: expected"),
        ("document,note_id\na,\n", "line 2: expected"),
        ("a,5\na.xmi,6\n", "line 2: an earlier line"),
        ("4,5\n", "line 1: cannot tell the columns apart"),
        ("document,note_id\n", "lists no file"),
        ("", "lists no file"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(tmp_path, table, message):
    write(tmp_path, {"a.xmi": SMALL, "ids": table.encode()})
    with pytest.raises(InputError, match=message):
        export(tmp_path / "a.xmi", "-f", "omop", "--note-ids", tmp_path / "ids")


CONCEPT = """\
concept_id|concept_name|domain_id|vocabulary_id|concept_class_id|standard_concept|concept_code|valid_start_date|\
valid_end_date|invalid_reason
1|"Gout|Condition|SNOMED|Disorder|S|90560007|19700101|20991231|
2|Aspirin|Drug|SNOMED|Substance||387458008|19700101|20991231|
3|aspirin|Drug|RxNorm|Ingredient|S|1191|19700101|20991231|
4|Old fever|Condition|SNOMED|Finding|S|111111|19700101|20100101|U
5|Fever"|Condition|SNOMED|Finding|S|386661006|19700101|20991231|
6|Old acne|Condition|SNOMED|Finding|S|222222|19700101|20100101|D
7|Gout with fever|Condition|ICD10CM|Billing code||M10.9|19700101|20991231|
8|Something else|Condition|Other|Disorder|S|1191|19700101|20991231|
""".replace("|", "\t").encode()
RELATIONSHIP = """\
concept_id_1|concept_id_2|relationship_id|valid_start_date|valid_end_date|invalid_reason
1|1|Maps to|19700101|20991231|
2|3|Maps to|19700101|20991231|
4|1|Maps to|19700101|20100101|D
4|8|Maps to value|19700101|20991231|
4|5|Maps to|19700101|20991231|
6|4|Maps to|19700101|20991231|
6|1|Is a|19700101|20991231|
7|1|Maps to|19700101|20991231|
7|5|Maps to|19700101|20991231|
""".replace("|", "\t").encode()
CUIS = {
    "gout": "C0018099 SNOMEDCT_US[222222,90560007]",
    "aspirin": "C0004057, RxNorm=[1191]",
    "fever": "C0015967 SNOMEDCT_US[111111]",
    "acne": "C0702166 SNOMEDCT_US[222222]",
    "lupus": "C0409974 SNOMEDCT_US[333333]",
}
CODED = xmi(". ".join(CUIS), *(entity(". ".join(CUIS), word, cui=cui) for word, cui in CUIS.items()), clamp=True)


def test_postgresql_joins_the_rows_to_the_vocabulary(tmp_path, sql):
    write(tmp_path, {"1.xmi": CODED, "v/CONCEPT.csv": CONCEPT, "v/CONCEPT_RELATIONSHIP.csv": RELATIONSHIP})
    export(tmp_path / "1.xmi", "-f", "omop", "--vocabulary", tmp_path / "v", "-o", tmp_path / "rows.csv")
    columns = ", ".join(f"{name} text" for name in CONCEPT.decode().partition("\n")[0].split()[1:])
    sql(f"{TABLE.replace('note_nlp (', 'coded (')}; CREATE TABLE concept (concept_id integer PRIMARY KEY, {columns})")
    sql(r"COPY concept FROM STDIN WITH (FORMAT csv, HEADER match, DELIMITER E'\t', QUOTE E'\b')", CONCEPT)
    sql("COPY coded FROM STDIN WITH (FORMAT csv, HEADER match)", (tmp_path / "rows.csv").read_bytes())
    assert sql(
        """SELECT lexical_variant, source.concept_code, standard.vocabulary_id, standard.concept_code FROM coded
        LEFT JOIN concept source ON source.concept_id = note_nlp_source_concept_id
        LEFT JOIN concept standard ON standard.concept_id = note_nlp_concept_id ORDER BY note_nlp_id"""
    ) == [
        "gout|90560007|SNOMED|90560007",
        "aspirin|1191|RxNorm|1191",
        "fever|111111|SNOMED|386661006",
        "acne|222222||",
        "lupus|||",
    ]


def concept_ids(*arguments):
    found = rows(export(*arguments, "-f", "omop"))
    return [f"{row['note_nlp_source_concept_id']}>{row['note_nlp_concept_id']}" for row in found]


def test_without_relationships_only_a_standard_concept_is_given_as_one(tmp_path):
    write(tmp_path, {"1.xmi": CODED, "CONCEPT.csv": CONCEPT})
    assert concept_ids(tmp_path, "--vocabulary", tmp_path / "CONCEPT.csv") == ["1>1", "3>3", "4>0", "6>0", "0>0"]


def test_a_reading_whose_code_maps_to_two_concepts_has_two_rows(tmp_path):
    terms = b"ICD10CM:M10.9\tbreast cancer"
    write(tmp_path, {"v/CONCEPT.csv": CONCEPT, "v/concept_relationship.csv": RELATIONSHIP, "terms.tsv": terms})
    note = problems("She has breast and ovarian cancer.", "breast and ovarian cancer")
    write(tmp_path, {"1.xmi": Pipeline(Settings(dictionary=tmp_path / "terms.tsv")).enrich(note).data})
    assert concept_ids(tmp_path, "--vocabulary", tmp_path / "v") == ["7>1", "7>5", "0>0"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RELATIONSHIP, "line 1: expected the header of OMOP's table"),
        (CONCEPT.replace(b"386661006", b"3.86661E+08"), "line 6: a spreadsheet has turned"),
        (CONCEPT + b"9\tCut sh", "line 10: 2 cells under a header of 10"),
        (CONCEPT.partition(b"\n")[0], "holds no concepts"),
    ],
    ids=["other table", "rounded", "cut short", "empty"],
)
def test_a_bad_vocabulary_is_refused(tmp_path, content, message):
    write(tmp_path, {"1.xmi": SMALL, "CONCEPT.csv": content})
    with pytest.raises(InputError, match=message):
        export(tmp_path / "1.xmi", "-f", "omop", "--vocabulary", tmp_path)


def test_the_vocabulary_is_never_overwritten(tmp_path):
    write(tmp_path, {"1.xmi": SMALL, "CONCEPT.csv": CONCEPT})
    with pytest.raises(InputError, match="would overwrite"):
        export(tmp_path / "1.xmi", "-f", "omop", "--vocabulary", tmp_path, "-o", tmp_path / "CONCEPT.csv")
