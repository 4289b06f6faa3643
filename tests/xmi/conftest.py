import shutil
import subprocess
import warnings
from functools import cache
from pathlib import Path

import cassis
import pytest
from xmi_support import Chains, Ellipses

from cas_annotators.pipeline import shared_pipeline

UIMA = Path("/usr/share/java/uimaj-core.jar")


@pytest.fixture(scope="module")
def stand_ins():
    """Plain resolvers in place of the real ones, so that what is written does not depend on a model."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("cas_annotators.ellipsis.resolver.EllipsisResolver", Ellipses)
        patch.setattr("cas_annotators.coreference.resolver.CoreferenceResolver", Chains)
        shared_pipeline.cache_clear()
        yield
    shared_pipeline.cache_clear()


@pytest.fixture(scope="session")
def descriptor(shared):
    """The path of a stock descriptor, by name."""
    return lambda name: shared / "data" / "typesystems" / f"{name}.xml"


@pytest.fixture(scope="session")
def stock(descriptor):
    """A stock type system, by name."""

    @cache
    def load(name):
        with warnings.catch_warnings(action="ignore"):  # the stock descriptors repeat inherited features
            return cassis.load_typesystem(descriptor(name))

    return load


@pytest.fixture(scope="session")
def java(tmp_path_factory):
    """Loads each (file, where to save it or "", descriptor...) strictly: the texts under its readings, or None."""
    if not (UIMA.exists() and shutil.which("javac")):
        pytest.skip("needs a JDK and Debian's libuima-core-java")
    classes, program = tmp_path_factory.mktemp("classes"), Path(__file__).with_name("StrictLoad.java")
    subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", "-cp", UIMA, "-d", classes, program], check=True)
    command = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", f"{UIMA}:{classes}", "StrictLoad"]

    def load(jobs):
        lines = "".join("\t".join(map(str, job)) + "\n" for job in jobs)
        result = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
        answers = [line.split("\t") for line in result.stdout.splitlines()]
        assert len(answers) == len(jobs)
        return [texts if outcome == "loaded" else None for outcome, *texts in answers]

    return load


@pytest.fixture(scope="session")
def dictionary(tmp_path_factory):
    path = tmp_path_factory.mktemp("dictionary") / "terms.bsv"
    path.write_text(
        "C0006142|T191|breast cancer|Malignant neoplasm of breast\n"
        "C0281477|T060|breast screening|Breast screening\n"
        "C0004604|T184|back pain|Back pain\n"
        "C0278996|T191|head and neck cancer|Cancer of head and neck\n"
        "C0999999|T191|bone and joint cancer|Cancer of bone and joint\n"
    )
    return path
