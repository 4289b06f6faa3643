"""The annotators inside other programs: pools of processes and threads, and cTAKES' Python bridge."""

import argparse
import multiprocessing
import pickle
import re
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from cassis import Cas

from cas_annotators import (
    ConceptAnnotator,
    CoreferenceAnnotator,
    EllipsisAnnotator,
    Pipeline,
    ReadingsViewAnnotator,
    Settings,
    read_note,
)

ROOT = Path(__file__).resolve().parents[1]
DICTIONARY = ROOT / "examples" / "dictionary.bsv"
FILES = [path.read_bytes() for path in sorted((ROOT / "examples").glob("*/*.xmi"))]
TEXT = "She has a history of breast and ovarian cancer. Her pain is controlled."


def test_annotators_are_pickled_as_their_settings():
    linker = CoreferenceAnnotator(method="jindal-roth")
    annotators = EllipsisAnnotator(), linker, ReadingsViewAnnotator(), ConceptAnnotator(DICTIONARY, coreference=linker)
    sent, cas = pickle.dumps(annotators), Cas(sofa_string=TEXT)
    assert len(sent) < 5000
    for annotator in pickle.loads(sent):
        annotator.process(cas)
    note = read_note(cas)
    assert (note.readings[0].concepts[0].cui, note.chains[0].method, len(cas.views)) == ("C0006142", "jindal-roth", 2)


def test_a_worker_loads_the_models_once_however_often_it_is_sent_a_pipeline(monkeypatch):
    sent = pickle.dumps(Pipeline(Settings(only="ellipsis")))
    pickle.loads(sent)
    monkeypatch.setattr("cas_annotators.ellipsis.resolver.EllipsisResolver", None)
    assert pickle.loads(sent).annotate(TEXT).readings


@pytest.mark.parametrize(
    "pool",
    [lambda: ProcessPoolExecutor(1, multiprocessing.get_context("spawn")), lambda: ThreadPoolExecutor(3)],
    ids=["processes", "threads"],
)
def test_a_pool_gives_what_one_process_does(pool):
    pipeline = Pipeline(Settings(dictionary=DICTIONARY))
    with pool() as workers:
        assert list(workers.map(pipeline.enrich, FILES * 2)) == list(map(pipeline.enrich, FILES * 2))


class Bridge:
    """A stand-in for the bridge's `PBJPipeline`, which makes these calls in this order. The bridge is not on PyPI."""

    def __init__(self):
        self.components, self.parser = [], argparse.ArgumentParser()

    def reader(self, reader):
        self.source = reader

    def add(self, component):
        self.components.append(component)

    def run(self):
        for call in ("declare_params", "init_params"):
            for component in self.components:
                getattr(component, call)(self.parser)
        for component in self.components:
            component.initialize()
        for cas in self.source:
            for component in self.components:
                cas = component.process(cas)
        for component in self.components:
            component.collection_process_complete()
            component.handle_exception(self, ValueError(), initializing=False)


def test_the_documented_recipe_runs_in_a_stand_in_for_the_bridge(monkeypatch):
    sent = []

    class Sender(ReadingsViewAnnotator):
        def process(self, cas):
            sent.append(read_note(cas))

    modules = {
        "pipeline.pbj_pipeline": SimpleNamespace(PBJPipeline=Bridge),
        "component.pbj_receiver": SimpleNamespace(PBJReceiver=lambda: [Cas(sofa_string=TEXT)]),
        "component.pbj_sender": SimpleNamespace(PBJSender=Sender),
    }
    for name, module in modules.items():
        monkeypatch.setitem(sys.modules, f"ctakes_pbj.{name}", module)
    exec(re.search(r"^```py\n(.*?)^```", (ROOT / "docs" / "library.md").read_text("utf-8"), re.M | re.S)[1], {})
    assert [(len(note.readings), len(note.chains)) for note in sent] == [(2, 1)]
