from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import pytest

from cas_annotators import ConceptAnnotator, CoreferenceAnnotator, EllipsisAnnotator, InputError, Pipeline, Settings


@pytest.mark.parametrize(
    ("option", "given", "value"),
    [
        ("ellipsis_method", "RECEEM", "receem"),
        ("coreference_method", " Jindal_Roth", "jindal-roth"),
        ("only", "Ellipsis", "ellipsis"),
        ("knowledge", "lists", Path("lists")),
        ("model", "~/models", Path.home() / "models"),
        ("dictionary", "a.bsv", (Path("a.bsv"),)),
        ("dictionary", ["b.bsv", Path("a.bsv"), "b.bsv"], (Path("b.bsv"), Path("a.bsv"))),
        ("dictionary", None, ()),
        ("view", 1, True),
    ],
)
def test_a_value_is_normalised(option, given, value):
    settings = Settings(**{option: given})
    assert getattr(settings, option) == value
    assert {settings} == {Settings(**{option: value}), replace(settings)}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Settings(only="elipsis"), "only must be 'ellipsis' or 'coreference', not 'elipsis'"),
        (lambda: Settings(ellipsis_method="jindal-roth"), "must be 'default' or 'receem'"),
        (lambda: Settings(coreference_method=None), "must be 'default' or 'jindal-roth'"),
        (lambda: Settings(view="false"), "view must be True or False"),
        (lambda: Settings(knowledge=""), "knowledge must be a path"),
        (lambda: Settings(dictionary=[3]), "dictionary must be a path"),
        (lambda: Settings(dictionary={"a", "b"}), "must be a list"),
        (lambda: EllipsisAnnotator(method="recem"), "must be 'default' or 'receem'"),
        (lambda: EllipsisAnnotator(vectors=__file__), "only with --method receem"),
        (lambda: CoreferenceAnnotator(method="jindal"), "must be 'default' or 'jindal-roth'"),
        (lambda: ConceptAnnotator([]), "at least one"),
        (lambda: Pipeline("receem"), "must be a Settings"),
    ],
)
def test_a_value_that_means_nothing_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_model_folder_must_hold_a_model(tmp_path):
    (tmp_path / "other.npz").touch()
    with pytest.raises(InputError, match="holds no model"):
        Pipeline(Settings(model=tmp_path))
    (tmp_path / "ranker.npz").write_bytes(files("cas_annotators.models").joinpath("ranker.npz").read_bytes())
    Settings(model=tmp_path).check()
