"""`train coreference`, on a few made-up notes."""

import json

import numpy as np
import pytest
from coreference_support import parse
from typer.testing import CliRunner

from cas_annotators.cli import app
from cas_annotators.coreference.mentions.items import TYPES
from cas_annotators.coreference.mentions.relations import WordRelations
from cas_annotators.coreference.model import FILE
from cas_annotators.coreference.resolver import CoreferenceResolver
from cas_annotators.errors import InputError
from cas_annotators.models.store import locate

pytest.importorskip("torch")

from cas_annotators.training.coreference.relations import learn_relations

PROBLEMS = ("gout", "asthma", "anemia", "eczema", "vertigo", "nausea", "cough", "fever", "edema", "angina")


def record(marked):
    text, mentions, chains = parse(marked)
    spans = [(mention.begin, mention.end) for mention in mentions]
    return {
        "text": text,
        "mentions": [[m.begin, m.end, TYPES[m.kind]] for m in mentions],
        "chains": [list(map(spans.index, chain)) for chain in chains],
    }


def train(tmp_path, records):
    labels = tmp_path / "chains.jsonl"
    labels.write_text("".join(json.dumps(each) + "\n" for each in records))
    return CliRunner().invoke(app, ["train", "coreference", str(labels), "-o", str(tmp_path)], catch_exceptions=False)


def test_a_trained_model_follows_its_labels(tmp_path):
    """These labels say, unlike ours, that "the problem" is the first of two and that equal words are not one."""
    pattern = "Has [{0}]P1. Has [{1}]P. [The problem]P1 is mild. Has [{1}]P."
    train(tmp_path, [record(pattern.format(a, b)) for a in PROBLEMS for b in PROBLEMS[:3] if a != b])
    text, mentions, wanted = parse(pattern.format("psoriasis", "gout"))
    own, shipped = (
        [[(m.begin, m.end) for m in chain.members] for chain in CoreferenceResolver(model=model).link(text, mentions)]
        for model in (tmp_path, None)
    )
    assert own == wanted != shipped


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([record("Has [gout]P1. [It]N1 hurts.")], "at least 8 notes"),
        ([{"text": "gout", "mentions": [[0, 9, "problem"]], "chains": []}], "line 1"),
        ([{"text": "gout", "mentions": [[0, 4, "disease"]], "chains": []}], "line 1"),
        ([{"text": "gout", "mentions": [[0, 4, "problem"]], "chains": [[0, 1]]}], "line 1"),
    ],
)
def test_labels_that_cannot_teach_are_refused(tmp_path, records, message):
    with pytest.raises(InputError, match=message):
        train(tmp_path, records)


def test_heads_are_related_by_the_hierarchy_and_by_synonyms(tmp_path):
    terms = "id\tkind\tterm\nA\tdisease\tbone sarcoma\nB\tdisease\tbone tumor\nB\tdisease\tneoplasm of bone\n"
    (tmp_path / "terms.tsv").write_text(terms)
    (tmp_path / "hierarchy.tsv").write_text("child\trelation\tparent\nA\tis_a\tB\n")
    relations = WordRelations(learn_relations([tmp_path], [], steps=1))
    heads, (sarcoma, tumor, neoplasm) = np.unique(
        relations.rows(["sarcomas", "tumour", "neoplasm"]), return_inverse=True
    )
    synonym, broader = relations.related(heads)
    assert broader[tumor, sarcoma] > 0
    assert synonym[neoplasm, tumor] > 0
    assert broader[sarcoma, tumor] == 0


def test_a_model_of_another_format_is_refused(tmp_path):
    np.savez(tmp_path / FILE, format=np.array(99))
    with pytest.raises(InputError, match="format 99"):
        CoreferenceResolver(model=tmp_path)


def test_the_shipped_model_is_small():
    assert locate(FILE, None).stat().st_size < 6_000_000
