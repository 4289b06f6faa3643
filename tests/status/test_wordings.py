from pathlib import Path

import pytest

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.status import Kind, StatusReader
from cas_annotators.note import Status

READER = StatusReader(Knowledge())
LINES = Path(__file__).with_name("wordings.txt").read_text("utf-8").splitlines()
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


@pytest.mark.parametrize("line", [line for line in LINES if line and not line.startswith("#")])
def test_the_status_holds_whether_upstream_is_right_or_silent(line):
    wanted, marked = line.replace("\\n", "\n").replace("\\r", "\r").replace("\\t", "\t").split(" | ", 1)
    text, span = marked.replace("<<", "").replace(">>", ""), (marked.index("<<"), marked.index(">>") - 2)
    for upstream in (Status(), UPSTREAM.get(wanted, Status(stated=True))):
        status = READER.read(text, [span], upstream, kind=Kind.DISORDER)
        if wanted == "absent":
            assert states(status)
        else:
            assert states(status) == {wanted} - {"affirmed", "current"}
        assert not (wanted == "current" and status.historical)
