"""Run real Apache cTAKES on a folder. Needs Java 17 and Maven, which fetches cTAKES on first use."""

import subprocess
import sys
import tempfile
from enum import StrEnum
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent / "examples"
DICTIONARY = EXAMPLES / "dictionary.bsv"
RUNNER = "org.apache.ctakes.core.pipeline.PiperFileRunner"


class CtakesError(Exception):
    """cTAKES could not be fetched, or stopped with an error."""


class Release(StrEnum):
    """A Maven module of this folder."""

    COREFERENCE = "ctakes4"  # 4.0.0.1 with its coreference module, on UIMA 2
    ANNOTATORS = "ctakes5"  # all of 5.1.0 that we run, on UIMA 2
    CORE = "ctakes6"  # the readers and writers of 6.0.0, on UIMA 3


class Piper(StrEnum):
    """A pipeline of pipers/ that annotates text."""

    CLINICAL = "clinical"
    BASIC = "basic"
    OVERLAP = "overlap"
    COREFERENCE = "coreference"

    @property
    def release(self) -> Release:
        """The release that runs it."""
        return Release.COREFERENCE if self is Piper.COREFERENCE else Release.ANNOTATORS


def classpath(release: Release) -> str:
    """The jars of a release, resolved again only when a pom has changed."""
    listing = HERE / release / "target" / "classpath"
    poms = (HERE / "pom.xml", HERE / release / "pom.xml")
    if not listing.exists() or listing.stat().st_mtime < max(pom.stat().st_mtime for pom in poms):
        maven = subprocess.run(["mvn", "--batch-mode", "--quiet", "validate"], cwd=HERE, stdout=sys.stderr)
        if maven.returncode:
            raise CtakesError("Maven could not resolve cTAKES; its own messages are above")
    return listing.read_text("utf-8")


def run(
    piper: str,
    source: Path,
    *options: str | Path,
    dictionary: Path = DICTIONARY,
    release: Release = Release.ANNOTATORS,
    main: str | Path = RUNNER,
) -> None:
    """Run a file of pipers/ in a JVM of its own. Paths among the options must be absolute."""
    java = ["java", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", "-cp", classpath(release), main]
    pipeline = ["-p", HERE / "pipers" / f"{piper}.piper", "-l", HERE / "pipers" / "bsv-lookup.xml"]
    with tempfile.TemporaryDirectory() as scratch:
        # bsv-lookup.xml looks for it here. cTAKES would take a byte order mark for part of the first CUI.
        (Path(scratch) / "dictionary.bsv").write_text(dictionary.read_text("utf-8-sig"), "utf-8")
        command = [*java, *pipeline, "-i", source.resolve(), *options]
        process = subprocess.run(list(map(str, command)), cwd=scratch, stdout=sys.stderr)
        for log in Path(scratch).glob("*.error.log"):  # where cTAKES puts its stack trace
            sys.stderr.write(log.read_text("utf-8"))
    if process.returncode:
        raise CtakesError(f"cTAKES failed on {source}; its own messages are above")


def annotate(texts: Path, output: Path, piper: Piper = Piper.CLINICAL, dictionary: Path = DICTIONARY) -> None:
    """Annotate each text file of a folder, and write NAME.txt as NAME.txt.xmi."""
    run(piper, texts, "--xmiOut", output.resolve(), dictionary=dictionary, release=piper.release)


def map_readings(enriched: Path, output: Path, dictionary: Path = DICTIONARY) -> None:
    """Run stock fast lookup on the Readings view of each file that `enrich --view` wrote."""
    run("readings-lookup", enriched, "--xmiOut", output.resolve(), dictionary=dictionary)


def write(xmi: Path, output: Path, release: Release = Release.CORE) -> None:
    """Load each XMI file strictly, and run the stock writers on it."""
    run("writers", xmi, "-o", output.resolve(), release=release)
