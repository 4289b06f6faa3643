"""Nothing that we import reports to its makers, or leaves a trace in the user's folders."""

import os
import pickle
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from cas_annotators import Pipeline

ROOT = Path(__file__).resolve().parents[1]
# Python's own sockets are caught here. onnxruntime's uploader is native, and shows by the device id that it stores.
GUARD = """
import os, sys
def guard(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        os._exit(99)
sys.addaudithook(guard)
"""
COMMANDS = """
from cas_annotators.cli import main
for arguments in (
    f"enrich {examples}/clamp -o out --jobs 1 --dictionary {examples}/dictionary.bsv",
    "export out --format html -o report --jobs 1",
    "expand --method receem hip&knee",
):
    sys.argv[1:] = arguments.split()
    try:
        main()
    except SystemExit as end:
        assert not end.code
"""
PROGRAMS = {
    "the command": (COMMANDS, ()),
    "the library": ("from cas_annotators import Pipeline; assert Pipeline().annotate('she, she').chains", ()),
    "a module alone": ("import cas_annotators.ellipsis.tagger.model", ()),
    "a worker that is sent a pipeline": ("import pickle; pickle.load(sys.stdin.buffer).annotate('hip and knee')", ()),
    "training": (
        "import cas_annotators.training.tagger.build, cas_annotators.training.tagger.teacher\n"
        "import cas_annotators.training.ranker, cas_annotators.training.vectors, huggingface_hub.constants as hub\n"
        "assert hub.HF_HUB_DISABLE_TELEMETRY",
        ("torch", "transformers", "lightgbm", "gensim"),
    ),
    "Spark": ("import cas_annotators.batch.spark; cas_annotators.Pipeline()", ("pyspark",)),
}


@pytest.mark.parametrize(("program", "needs"), PROGRAMS.values(), ids=PROGRAMS)
def test_a_run_leaves_nothing_but_our_cache(program, needs, tmp_path):
    if missing := [name for name in needs if not find_spec(name)]:
        pytest.skip(f"needs {missing[0]}")
    home, temporary = tmp_path / "home", tmp_path / "tmp"
    home.mkdir()
    temporary.mkdir()
    environment = {name: value for name, value in os.environ.items() if name in ("PATH", "PYTHONPATH", "SYSTEMROOT")}
    subprocess.run(
        [sys.executable, "-c", f"{GUARD}\nexamples = {str(ROOT / 'examples')!r}\n{program}"],
        input=pickle.dumps(Pipeline()),
        cwd=tmp_path,
        env=environment | {"HOME": str(home), "TMPDIR": str(temporary)},
        check=True,
    )
    left = [path for path in (*home.rglob("*"), *temporary.rglob("*")) if not path.is_dir()]
    assert [path for path in left if "cas-annotators" not in path.relative_to(tmp_path).parts] == []
