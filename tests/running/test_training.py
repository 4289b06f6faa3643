import json
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from cas_annotators.cli import app
from cas_annotators.ellipsis.resolver import EllipsisResolver
from cas_annotators.ellipsis.running.tagger import FILE, Tagger
from cas_annotators.ellipsis.running.tokens import FIRST_WORD, TOKEN, features
from cas_annotators.ellipsis.store import locate
from cas_annotators.errors import InputError
from cas_annotators.note import Note

torch = pytest.importorskip("torch")
onnx = pytest.importorskip("onnx")

from cas_annotators.training.tagger.build import train_tagger  # noqa: E402
from cas_annotators.training.tagger.network import from_onnx  # noqa: E402
from cas_annotators.training.tagger.recipes import Recipe  # noqa: E402

WRITTEN = Path(__file__).parents[2] / "labels" / "written.jsonl"


def test_the_stored_network_computes_what_torch_does():
    tagger, tokens = Tagger(locate(FILE, None)), TOKEN.findall("No wrist or elbow pain, and no rash.")
    vocabulary = {word: row for row, word in enumerate(tagger.words, FIRST_WORD)}
    scores, _ = from_onnx(locate(FILE, None)).eval()(torch.tensor([[features(t, vocabulary) for t in tokens]]))
    np.testing.assert_allclose(tagger.tag([tokens])[0], scores[0].softmax(-1).detach(), atol=0.03)


def test_fine_tuning_learns_a_users_own_convention(tmp_path):
    def found(model):
        return [
            reading.text for reading in EllipsisResolver(model=model).find(Note(text="Reports nausea or dry cough."))
        ]

    ellipsis = {"begin": 8, "end": 27, "readings": ["nausea cough", "dry cough"]}
    lines = [{"text": f"Reports nausea or dry cough for {n} days.", "ellipses": [ellipsis]} for n in range(600)]
    labels = tmp_path / "labels.jsonl"
    labels.write_text("\n".join(map(json.dumps, lines)))
    result = CliRunner().invoke(app, ["train", "tagger", str(labels), "-o", str(tmp_path / "model")])
    assert result.exit_code == 0, result.output
    assert (found(None), found(tmp_path / "model")) == ([], ellipsis["readings"])


def test_distilling_writes_a_tagger_with_the_texts_own_words(tmp_path):
    transformers = pytest.importorskip("transformers")
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "\u0120", *map(chr, range(33, 127))]
    transformers.RobertaTokenizer(vocab={p: i for i, p in enumerate(pieces)}, merges=[]).save_pretrained(tmp_path)
    sizes = {"hidden_size": 144, "intermediate_size": 16, "num_hidden_layers": 1, "max_position_embeddings": 514}
    config = transformers.RobertaConfig(vocab_size=len(pieces), **sizes)
    transformers.RobertaForMaskedLM(config).save_pretrained(tmp_path)
    notes = tmp_path / "notes.txt"
    notes.write_text("Has zygomatic or nasal pain.\nNo zygomatic and orbital swelling.\n")
    recipe = Recipe(adapting_epochs=1, note_repeats=0, teachers=1, teaching_epochs=1, variants=1, hidden=8, layers=2)
    held_out = train_tagger([WRITTEN], tmp_path / "model", teacher=str(tmp_path), notes=[notes], recipe=recipe)
    tagger = Tagger(tmp_path / "model" / FILE)
    assert "zygomatic" in tagger.words
    assert tagger.tag([TOKEN.findall("hip or knee pain")])[0].sum(1) == pytest.approx([1] * 4)
    assert 20 < len(held_out) < 60


def test_labels_without_an_ellipsis_are_refused(tmp_path):
    labels = tmp_path / "labels.jsonl"
    labels.write_text(json.dumps({"text": "Fever and chills.", "ellipses": []}))
    with pytest.raises(InputError, match="no ellipsis"):
        train_tagger([labels], tmp_path / "model")


def test_a_later_format_is_refused(tmp_path):
    model = onnx.load(locate(FILE, None))
    onnx.helper.set_model_props(model, {"format": "99"})
    onnx.save(model, tmp_path / FILE)
    with pytest.raises(InputError, match="format"):
        EllipsisResolver(model=tmp_path)
