"""Real PySpark, with executors in processes of their own."""

import gzip
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cas_annotators import InputError, Pipeline, Settings, enrich_all, load_note, note_rows
from cas_annotators.files.whole import read_xmi
from cas_annotators.limits import MAX_BYTES

pyspark = pytest.importorskip("pyspark")

from cas_annotators.batch.spark import enrich_frame, read_files  # noqa: E402
from cas_annotators.pipeline import shared_pipeline  # noqa: E402

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SETTINGS = Settings(dictionary=EXAMPLES / "dictionary.bsv")
MASTER = "local-cluster[2,1,1024]"
CONFIGURATION = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}


@pytest.fixture(scope="module", autouse=True)
def environment(tmp_path_factory):
    """Loopback only, and a Spark home of links, because local executors keep their files under it."""
    home = tmp_path_factory.mktemp("spark-home")
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(Path(pyspark.__file__).with_name(name))
    (home / "RELEASE").touch()
    variables = {"SPARK_HOME": str(home), "PYSPARK_PYTHON": sys.executable, "SPARK_SCALA_VERSION": "2.13"}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (variables | {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}).items():
            patch.setenv(name, value)
        yield home


@pytest.fixture(scope="module")
def spark(environment):
    session = pyspark.sql.SparkSession.builder.master(MASTER).config(map=CONFIGURATION).getOrCreate()
    yield session
    session.stop()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("in")
    for source in EXAMPLES.glob("*/*.xmi"):
        shutil.copyfile(source, folder / f"{source.parent.name}-{source.name}")
    data = (EXAMPLES / "ctakes/oncology.xmi").read_bytes()
    (folder / "packed.XMI.gz").write_bytes(gzip.compress(data))
    (folder / "cut.xmi").write_bytes(data[:-900])
    (folder / "packed.xml.gz").write_bytes(gzip.compress(data))
    (folder / "empty.xmi").touch()
    (folder / "_1 [a].xmi").write_bytes(data)
    (folder / "_old [b]").mkdir()
    (folder / "_old [b]/deep.xmi").write_bytes(data)
    (folder / "huge.xmi").write_bytes(data)
    os.truncate(folder / "huge.xmi", 10 * MAX_BYTES)
    (folder / "types.xml").write_text("<typeSystemDescription/>")
    return folder


def assert_as_serial(results, folder, output):
    serial = {outcome.source.name: outcome for outcome in enrich_all(folder, output, SETTINGS, jobs=1)}
    assert sorted(Path(result.path).name for result in results) == sorted(serial)
    for result in results:
        outcome = serial[Path(result.path).name]
        assert (result.status, result.error) == (outcome.status, outcome.reason if outcome.status == "failed" else None)
        assert result.content == (outcome.target and outcome.target.read_bytes())
        if outcome.target:
            assert (result.readings, result.unmapped) == (outcome.readings, outcome.unmapped)
            assert [row.asDict() for row in result.rows] == note_rows(load_note(read_xmi(outcome.target)), result.path)


def test_executors_give_the_serial_run_s_bytes(spark, folder, tmp_path):
    files = read_files(spark, folder).repartition(4)
    results = enrich_frame(files, SETTINGS).collect()
    assert {result.status for result in results} == {"enriched", "failed", "passed over"}
    assert_as_serial(results, folder, tmp_path)


def test_the_reference_notes(spark, shared, tmp_path):
    folder = shared / "data/notes/ctakes"
    assert_as_serial(enrich_frame(spark.read.load(str(folder), "binaryFile"), SETTINGS).collect(), folder, tmp_path)


def test_models_load_once_in_each_executor_process(spark, folder):
    @pyspark.sql.functions.udf("array<int>", useArrow=False)
    def uses(number):
        return [os.getpid(), *shared_pipeline.cache_info()[:2]]

    files = spark.read.load(str(folder), "binaryFile", pathGlobFilter="c*-*").repartition(6)
    assert [row.rows for row in enrich_frame(files, SETTINGS, rows=False).collect()] == [None] * 6
    seen = [row[0] for row in spark.range(8, numPartitions=8).select(uses("id")).collect()]
    assert os.getpid() not in {pid for pid, _, _ in seen}
    assert max(loads for _, _, loads in seen) == 1
    assert max(reuses for _, reuses, _ in seen) >= 2


def test_missing_content_is_an_error_of_its_row(spark):
    files = spark.createDataFrame([("a.xmi", None), (None, b"text")], "path string, content binary")
    assert [row.error for row in enrich_frame(files, SETTINGS).collect()] == ["is empty", "is not XML"]


def test_a_missing_dictionary_fails_the_job(spark):
    files = spark.createDataFrame([("a.xmi", b"")], "path string, content binary")
    with pytest.raises(pyspark.errors.PythonException, match="no such file"):
        enrich_frame(files, Settings(dictionary=Path("absent.bsv"))).collect()


def test_a_source_with_no_xmi(spark, tmp_path):
    (tmp_path / "a.txt").touch()
    for name, message in (("absent", "no such file"), ("*.txt", "found no XMI")):
        with pytest.raises(InputError, match=message):
            read_files(spark, tmp_path / name)


def test_several_dictionaries_and_redo(spark, tmp_path):
    settings = Settings(dictionary=[EXAMPLES / "ctakes", EXAMPLES / "dictionary.bsv"], redo=True)
    data = (EXAMPLES / "ctakes/oncology.xmi").read_bytes()
    other = Pipeline(Settings(coreference_method="jindal-roth")).enrich(data).data
    files = spark.createDataFrame([("a.xmi", other)], "path string, content binary")
    assert "--redo" in enrich_frame(files, SETTINGS).first().error
    assert enrich_frame(files, settings).first().content == Pipeline(settings).enrich(data).data


@pytest.mark.parametrize("master", [MASTER, "local[1]"])
def test_the_example_under_spark_submit(spark, environment, folder, tmp_path, master):
    options = [f"--conf={name}={value}" for name, value in CONFIGURATION.items()]
    submit = [environment / "bin/spark-submit", "--master", master, *options, "--files", *SETTINGS.dictionary]
    job = [EXAMPLES / "spark_job.py", folder, tmp_path / "table", "--dictionary", "dictionary.bsv"]
    printed = subprocess.check_output([*submit, *job], cwd=tmp_path, text=True)
    assert "is cut short" in printed
    assert_as_serial(spark.read.parquet(str(tmp_path / "table")).collect(), folder, tmp_path / "serial")
    assert not any(path.stat().st_mode & 0o077 for path in tmp_path.glob("table/*.parquet"))
