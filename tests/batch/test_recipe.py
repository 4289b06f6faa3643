import json
import shutil
from pathlib import Path

import pytest

from cas_annotators import Settings
from cas_annotators.batch import recipe
from cas_annotators.batch.recipe import fingerprint, from_json, to_json


def test_every_option_counts():
    options = [{}, {"only": "ellipsis"}, {"only": "coreference"}, {"view": True}, {"redo": True}]
    options += [{"ellipsis_method": "receem"}, {"coreference_method": "jindal-roth"}]
    assert len({fingerprint(Settings(**each)) for each in options}) == len(options)


@pytest.mark.parametrize(
    ("option", "path", "file"),
    [
        ("dictionary", "terms.bsv", "terms.bsv"),
        ("vectors", "vectors.bin", "vectors.bin"),
        ("model", "", "tagger.onnx"),
        ("model", "", "ranker.npz"),
        ("knowledge", "", "antonyms.txt"),
    ],
)
def test_a_resource_counts_by_content_and_not_by_place(tmp_path, option, path, file):
    here, there = tmp_path / "here", tmp_path / "there"
    here.mkdir()
    (here / file).write_text("C0000001|T047|angina\n")
    shutil.copytree(here, there)
    before = fingerprint(Settings(**{option: here / path}))
    assert fingerprint(Settings(**{option: there / path})) == before != fingerprint(Settings())
    (here / file).write_text("C0000002|T047|asthma\n\n")
    assert fingerprint(Settings(**{option: here / path})) != before


def test_the_version_counts(monkeypatch):
    before = fingerprint(Settings())
    monkeypatch.setattr(recipe, "version", lambda name: "99")
    assert fingerprint(Settings()) != before


@pytest.mark.parametrize("name", ["ellipsis/rebuild.py", "models/tagger.onnx", "antonyms.txt", "ctakes.xml"])
def test_what_is_shipped_counts_within_one_version(tmp_path, monkeypatch, name):
    monkeypatch.setattr(recipe, "files", lambda package: tmp_path)
    before = fingerprint(Settings())
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).touch()
    assert fingerprint(Settings()) != before


def test_settings_reach_a_worker():
    settings = Settings(only="ellipsis", dictionary=Path("terms.bsv").absolute(), view=True)
    assert from_json(json.loads(json.dumps(to_json(settings)))) == settings
