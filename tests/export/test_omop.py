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

from cas_annotators import InputError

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
