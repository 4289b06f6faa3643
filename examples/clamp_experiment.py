"""One round of an experiment on CLAMP notes: try, look, correct, score, retrain, compare.

python examples/clamp_experiment.py [NEW_FOLDER]

It prints each command that it runs; docs/experiments.md explains them. Without a folder, nothing is kept.
"""

import shutil
import subprocess
import sys
import sysconfig
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from cas_annotators import xmi_of_text

EXAMPLES = Path(__file__).resolve().parent
COMMAND = shutil.which("cas-annotators", path=sysconfig.get_path("scripts")) or "cas-annotators"
NOTE = "Knee: tender med/lat jt line, lax ant/post drawer. No calf or thigh swelling.\n"
NOTE_READINGS = [("tender med", "jt line"), ("tender", "lat jt line"), ("lax ant", "drawer"), ("lax", "post drawer")]


def run(arguments: str) -> None:
    print(f"\n$ cas-annotators {arguments}", flush=True)
    subprocess.run([COMMAND, *arguments.split()], check=True)


def correct(annotations: Path) -> None:
    """Do as a reviewer would in brat: delete what is marked in the shorthand, and draw each reading in two pieces."""
    lines = [line.split("\t") for line in annotations.read_text("utf-8").splitlines()]
    wrong = {line[0] for line in lines if line[0][0] == "T" and int(line[1].split()[1]) < NOTE.index(".")}
    lines = [line for line in lines if wrong.isdisjoint([line[0], *line[1].split()])]
    for number, pieces in enumerate(NOTE_READINGS, 1001):
        offsets = ";".join(f"{NOTE.index(piece)} {NOTE.index(piece) + len(piece)}" for piece in pieces)
        lines.append([f"T{number}", f"Finding {offsets}", " ".join(pieces)])
    annotations.write_text("".join("\t".join(line) + "\n" for line in lines), "utf-8")


def experiment() -> None:
    shutil.copytree(EXAMPLES / "clamp", "notes")
    shutil.copy(EXAMPLES / "dictionary.bsv", ".")

    # Try a note of your own beside CLAMP's files. It needs no Java.
    Path("knee.txt").write_text(NOTE, "utf-8")
    run("enrich notes knee.txt -o run --dictionary dictionary.bsv")

    # The baseline is what CLAMP alone says. It never saw our note, and so has nothing in it.
    shutil.copytree("notes", "baseline")
    Path("baseline/knee.xmi").write_bytes(xmi_of_text(NOTE))
    run("export baseline --status upstream --format csv -o baseline.csv")

    run("export run --format html -o report")
    run("export run --format brat -o gold")
    correct(Path("gold/knee.ann"))
    run("evaluate xmi run --gold gold --errors --against baseline --against-status upstream")

    if not all(map(find_spec, ("torch", "onnx"))):
        print("\nRetraining is skipped: it needs the `train` extra.")
        return
    run("train tagger gold -o model")
    run("enrich notes knee.txt -o retrained --dictionary dictionary.bsv --model model")
    run("evaluate xmi retrained --gold gold --against run")
    print("\nThe new tagger learned from some of these very notes. To know its worth, score it on others.")


def main(folder: str | None = None) -> None:
    with TemporaryDirectory() as scratch:
        if folder and Path(folder).is_dir() and any(Path(folder).iterdir()):
            sys.exit(f"{folder} is not empty; name a new folder")
        Path(folder or scratch).mkdir(parents=True, exist_ok=True)
        with chdir(folder or scratch):
            experiment()


if __name__ == "__main__":
    main(*sys.argv[1:])
