import re
from pathlib import Path

import pytest

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.status import Kind, StatusReader
from cas_annotators.note import Status

READER = StatusReader(Knowledge())
LINES = Path(__file__).with_name("wordings.txt").read_text("utf-8").splitlines()
NOTES = re.split(r"(?m)^@@ (.*)\n", Path(__file__).with_name("notes.txt").read_text("utf-8"))
MARK = re.compile(r"<<(.*?)(?:\|([a-z]+))?>>", re.DOTALL)
UPSTREAM = {
    "negated": Status(negated=True),
    "uncertain": Status(uncertain=True),
    "conditional": Status(conditional=True),
    "family": Status(subject="family_member"),
    "other": Status(subject="other"),
}


def states(status):
    found = {name for name in ("negated", "uncertain", "conditional") if getattr(status, name)}
    return found | {"patient": set(), "family_member": {"family"}}.get(status.subject, {"other"})


def holds(wanted, text, span):
    """Whether the status is the one wanted, both where upstream is right and where it is silent."""
    for upstream in (Status(), UPSTREAM.get(wanted, Status(stated=True))):
        status = READER.read(text, [span], upstream, kind=Kind.DISORDER)
        is_right = states(status) if wanted == "absent" else states(status) == {wanted} - {"affirmed", "current"}
        if not is_right or (wanted == "current" and status.historical):
            return False
    return True


@pytest.mark.parametrize("line", [line for line in LINES if line and not line.startswith("#")])
def test_a_sentence(line):
    wanted, marked = line.replace("\\n", "\n").replace("\\r", "\r").replace("\\t", "\t").split(" | ", 1)
    assert holds(wanted, marked.replace("<<", "").replace(">>", ""), (marked.index("<<"), marked.index(">>") - 2))


@pytest.mark.parametrize("marked", NOTES[2::2], ids=NOTES[1::2])
def test_a_whole_note(marked):
    text, wrong = MARK.sub(r"\1", marked), []
    for mark in MARK.finditer(marked):
        begin = len(MARK.sub(r"\1", marked[: mark.start()]))
        if not holds(mark[2] or "affirmed", text, (begin, begin + len(mark[1]))):
            wrong.append(mark[0])
    assert text != marked
    assert not wrong
