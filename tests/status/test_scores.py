import json

import pytest

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.status import StatusReader
from cas_annotators.note import Kind


@pytest.mark.parametrize(
    ("name", "attribute", "least"),
    [
        ("negex", "negated", 0.985),
        ("negex", "historical", 0.72),
        ("case_reports", "negated", 0.93),
        ("case_reports", "uncertain", 0.6),
    ],
)
def test_f1_on_the_public_sets(shared, name, attribute, least):
    reader, right, total = StatusReader(Knowledge()), 0, 0
    for record in map(json.loads, (shared / f"data/other_text/{name}.jsonl").read_text("utf-8").splitlines()):
        for label in record["status"]:
            if attribute in label:
                status = reader.read(record["text"], [(label["begin"], label["end"])], kind=Kind.DISORDER)
                right += label[attribute] and getattr(status, attribute)
                total += label[attribute] + getattr(status, attribute)
    assert 2 * right / total >= least
