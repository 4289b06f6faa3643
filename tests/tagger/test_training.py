import json
from itertools import product

import numpy as np
import pytest
from typer.testing import CliRunner

from cas_annotators.cli import app
from cas_annotators.ellipsis.resolver import EllipsisResolver
from cas_annotators.ellipsis.tagger.model import FILE, Tagger
from cas_annotators.ellipsis.tagger.tokens import FIRST_WORD, TOKEN, Tag, features
from cas_annotators.errors import InputError
from cas_annotators.models.store import locate
from cas_annotators.note import Note

torch = pytest.importorskip("torch")
onnx = pytest.importorskip("onnx")
transformers = pytest.importorskip("transformers")

from cas_annotators.training.tagger.build import train_tagger  # noqa: E402
from cas_annotators.training.tagger.coining import coin  # noqa: E402
from cas_annotators.training.tagger.corpus import TokenCorpus  # noqa: E402
from cas_annotators.training.tagger.inputs import Inputs  # noqa: E402
from cas_annotators.training.tagger.labels import Labels  # noqa: E402
from cas_annotators.training.tagger.network import Network, from_onnx  # noqa: E402
from cas_annotators.training.tagger.practice import add_variants, most_like  # noqa: E402
from cas_annotators.training.tagger.pretraining import _pretrain  # noqa: E402
from cas_annotators.training.tagger.sources import Sources  # noqa: E402

HIP_OR_KNEE = {"begin": 3, "end": 19, "readings": ["hip pain", "knee pain"]}


def write_labels(folder, opening, ellipsis):
    lines = [{"text": f"{opening} for {n} days.", "ellipses": [ellipsis]} for n in range(600)]
    (folder / "labels.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return folder / "labels.jsonl"


def test_the_stored_network_computes_what_torch_does():
    tagger, tokens = Tagger(locate(FILE, None)), TOKEN.findall("No wrist or elbow pain, and no rash.")
    vocabulary = {word: row for row, word in enumerate(tagger.words, FIRST_WORD)}
    scores = from_onnx(locate(FILE, None)).eval()(torch.tensor([[features(t.lower(), vocabulary) for t in tokens]]))
    np.testing.assert_allclose(tagger.tag([tokens])[0], scores[0].softmax(-1).detach(), atol=0.03)


def test_fine_tuning_learns_a_users_own_convention(tmp_path):
    def found(model):
        return [
            reading.text for reading in EllipsisResolver(model=model).find(Note(text="Reports nausea or dry cough."))
        ]

    ellipsis = {"begin": 8, "end": 27, "readings": ["nausea cough", "dry cough"]}
    labels = write_labels(tmp_path, "Reports nausea or dry cough", ellipsis)
    result = CliRunner().invoke(app, ["train", "tagger", str(labels), "-o", str(tmp_path / "model")])
    assert result.exit_code == 0, result.output
    assert (found(None), found(tmp_path / "model")) == ([], ellipsis["readings"])


def test_a_new_tagger_has_the_texts_own_words_and_learns_its_labels(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Has zygomatic or nasal pain.\nNo zygomatic and orbital swelling.\n")
    labels = write_labels(tmp_path, "No hip or knee pain", HIP_OR_KNEE)
    held_out = train_tagger([labels], tmp_path / "model", sources=Sources(notes=[notes]))
    words = Tagger(tmp_path / "model" / FILE).words
    assert "zygomatic" in words
    assert "fever" not in words
    assert 150 < len(held_out) < 250
    readings = EllipsisResolver(model=tmp_path / "model").find(Note(text=held_out[0].text))
    assert [reading.text for reading in readings] == HIP_OR_KNEE["readings"]


@pytest.fixture
def tiny_encoder(tmp_path):
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "\u0120", *map(chr, range(33, 127))]
    transformers.RobertaTokenizer(vocab={p: i for i, p in enumerate(pieces)}, merges=[]).save_pretrained(tmp_path)
    sizes = {"hidden_size": 48, "intermediate_size": 16, "num_hidden_layers": 4, "max_position_embeddings": 514}
    torch.manual_seed(0)
    transformers.RobertaModel(transformers.RobertaConfig(vocab_size=len(pieces), **sizes)).save_pretrained(tmp_path)
    return str(tmp_path)


def test_a_tagger_learns_from_a_teacher_in_stages_that_resume(tmp_path, tiny_encoder, written, monkeypatch):
    monkeypatch.setattr("cas_annotators.training.tagger.teacher._RATE", 1e-2)  # this encoder starts from nothing
    monkeypatch.setattr("cas_annotators.training.tagger.recipes._VARIANTS", 2)
    notes = tmp_path / "notes.txt"
    notes.write_text("No hip or knee pain today.\nSeen today.\n")
    labels = write_labels(tmp_path, "No hip or knee pain", HIP_OR_KNEE)
    held_out = train_tagger([labels], tmp_path / "model", sources=Sources(notes=[notes]), teacher=tiny_encoder)
    readings = EllipsisResolver(model=tmp_path / "model").find(Note(text=held_out[0].text))
    assert [reading.text for reading in readings] == HIP_OR_KNEE["readings"]

    def stages():
        return {(path.name.split("-")[0], path.stat().st_mtime_ns) for path in tmp_path.glob("model/stages/*")}

    before = stages()
    assert {name for name, _ in before} == {"reader", "alone", "teacher", "practice", "taught"}
    train_tagger([labels], tmp_path / "model", Sources(notes=[notes]), teacher=tiny_encoder, corrections=[written])
    assert [name for name, _ in stages() - before] == ["taught"]


def test_a_correction_replaces_a_label_and_calibration_notes_are_not_learned(tmp_path):
    files = {
        "first": [("a", "No hip or knee pain.", []), ("b", "Fever or rash.", []), ("c", "Cough or cold.", [])],
        "later": [("a", "No hip or knee pain.", [HIP_OR_KNEE])],
        "whole": [("b", "Cough or cold. Well.", [])],
    }
    for name, rows in files.items():
        lines = (json.dumps({"note": note, "text": text, "ellipses": found}) for note, text, found in rows)
        (tmp_path / name).write_text("\n".join(lines))
    first, *copies = Labels([tmp_path / "first", tmp_path / "later"], [tmp_path / "whole"]).targets
    assert (first.text, Tag.JOIN in first.tags) == ("No hip or knee pain.", True)
    assert all("knee" in copy.text for copy in copies)


def test_terms_that_share_words_are_coined_into_ellipses_and_lists(tmp_path):
    labelled = Labels([write_labels(tmp_path, "No hip or knee pain", HIP_OR_KNEE)]).targets[:1]
    terms = {"renal cyst": "disease", "hepatic cyst": "finding", "rare cyst": "finding", "left cyst": "anatomy"}
    coined = list(coin(labelled, terms, ["renal", "hepatic", "cyst", "left"], 40))
    assert all(len(TOKEN.findall(target.text)) == len(target.tags) for target in coined)
    assert not any("rare" in target.text or "left" in target.text for target in coined)
    assert {(target.text.count("cyst") == 1, Tag.SHARED in target.tags) for target in coined} == {
        (True, True),
        (False, False),
    }


@pytest.mark.parametrize(("notes", "message"), [(0, "needs text"), (1, "not a RoBERTa model")])
def test_an_unusable_teacher_is_refused(tmp_path, written, notes, message):
    with pytest.raises(InputError, match=message):
        train_tagger([written], tmp_path / "model", Sources(notes=[written] * notes), teacher=str(tmp_path))


def test_the_text_most_like_the_notes_is_chosen():
    corpus = TokenCorpus()
    notes = corpus.add(["No hip or knee pain.", "Has knee pain."])
    others = corpus.add(["Trials and grants.", "Has hip and knee pain.", "Has" + " knee pain" * 30])
    assert most_like(corpus, others, notes, 1).tolist() == [others[1]]


def test_variants_swap_only_the_rarer_words():
    torch.manual_seed(0)
    corpus, rare = TokenCorpus(), ["".join(letters) for letters in product("abcdef", repeat=3)]
    notes = corpus.add([f"No {word} or pain." for word in rare] * 3)
    variants = add_variants(corpus, notes, notes, torch.randn(len(corpus.numbers), 4))
    before, after = (corpus.tokens[corpus.places(sentences)].view(-1, 5) for sentences in (notes, variants))
    assert (before != after).any(0).tolist() == [False, True, False, False, False]


def test_after_pretraining_neither_direction_sees_the_other():
    corpus, network = TokenCorpus(), Network(words=0, width=8, hidden=4, layers=3)
    plan = [corpus.add(["No rash or fever."])]
    inputs = Inputs(corpus, [])
    _pretrain(network, inputs, plan)
    forward, backward = network.lstm.weight_ih_l1, network.lstm.weight_ih_l1_reverse
    assert [bool(half.any()) for half in (*forward.chunk(2, 1), *backward.chunk(2, 1))] == [True, False, False, True]


def test_empty_unlabelled_text_is_refused(tmp_path, written):
    (tmp_path / "notes.txt").write_text("\n")
    with pytest.raises(InputError, match="no sentence"):
        train_tagger([written], tmp_path / "model", Sources(notes=[tmp_path / "notes.txt"]))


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
