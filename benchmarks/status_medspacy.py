"""medspaCy's ConText, with its default rules and sentence splitter, run in an environment of its own.

That is made in out/medspacy on first use, unless CAS_ANNOTATORS_MEDSPACY names one. Run there as a script, this file
reads texts with their mentions as JSON, and writes each mention's status and the CPU seconds taken.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

REQUIREMENT = "medspacy==1.3.1"
_ATTRIBUTES = {
    "negated": "is_negated",
    "uncertain": "is_uncertain",
    "conditional": "is_hypothetical",
    "historical": "is_historical",
    "not_patient": "is_family",
}


def run(texts: Sequence[tuple[str, Sequence[tuple[int, int]]]]) -> tuple[list[dict[str, bool]], float]:
    """ConText's answer for each mention, and its CPU seconds, tokens and sentences included."""
    folder = Path(os.environ.get("CAS_ANNOTATORS_MEDSPACY") or Path(__file__).resolve().parents[1] / "out" / "medspacy")
    python = folder / "bin" / "python"
    if not (folder / "bin" / "spacy").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", REQUIREMENT], check=True)
    done = subprocess.run(
        [python, "-I", __file__], input=json.dumps(texts), stdout=subprocess.PIPE, text=True, check=True
    )
    answers, seconds = json.loads(done.stdout.splitlines()[-1])
    return answers, seconds


def _main() -> None:
    import medspacy
    from loguru import logger

    logger.remove()  # the sentence splitter logs every token
    nlp = medspacy.load(medspacy_enable=["medspacy_tokenizer", "medspacy_pyrush"])
    context = nlp.create_pipe("medspacy_context", config={"input_span_type": "group"})  # mentions may overlap
    texts, answers = json.load(sys.stdin), []
    start = time.process_time()
    for text, mentions in texts:
        doc = nlp(text)
        spans = [doc.char_span(begin, end, "PROBLEM", alignment_mode="expand") for begin, end in mentions]
        doc.spans["medspacy_spans"] = spans
        context(doc)
        answers += [{name: getattr(span._, flag) for name, flag in _ATTRIBUTES.items()} for span in spans]
    print(json.dumps([answers, time.process_time() - start]))


if __name__ == "__main__":
    _main()
