"""The report of a run: a line of JSON for each file."""

import json
import os
from dataclasses import fields
from functools import partial
from pathlib import Path

from cas_annotators.batch.jobs import Outcome
from cas_annotators.files.walk import OWN_PREFIX

NAME = f"{OWN_PREFIX}report.jsonl"


class OutcomeLog:
    """Grows as the run goes, by whole lines. It names files, so only its owner may read it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        (folder / NAME).unlink(missing_ok=True)
        self._file = open(folder / NAME, "xb", buffering=0, opener=partial(os.open, mode=0o600))  # noqa: SIM115

    def add(self, outcome: Outcome) -> None:
        row = {field.name: getattr(outcome, field.name) for field in fields(outcome)}
        row["target"] = outcome.target and outcome.target.relative_to(self._folder)
        line, start = json.dumps(row, default=os.fspath).encode() + b"\n", self._file.tell()
        try:
            while line:
                line = line[self._file.write(line) :]
        except OSError:
            self._file.truncate(start)
            raise

    def close(self) -> None:
        self._file.close()
