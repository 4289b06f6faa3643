"""Divide labelled texts into those that a tagger learns and those that calibrate it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from zlib import crc32

from cas_annotators.evaluation.labels import LabelledText, read_labelled
from cas_annotators.training.tagger.stages import fingerprint
from cas_annotators.training.tagger.targets import Target, targets, with_rare_joins

_FEWEST_NOTES = 10  # fewer are all needed for learning, and would calibrate nothing


class Labels:
    """Held out are the texts of `calibration` or, without any, a third of the notes in the first of `files`."""

    def __init__(self, files: Sequence[Path], calibration: Sequence[Path] = ()) -> None:
        first, *others = map(read_labelled, files)
        given = [text for path in calibration for text in read_labelled(path)]
        self.held_out = given or _a_third(first)
        notes = {text.note for text in given if not text.note.isdigit()}  # a number may be just a place in a file
        unseen = set(self.held_out)
        self.learned = [text for texts in (first, *others) for text in texts if text not in unseen]
        self.learned = [text for text in self.learned if text.note not in notes]
        self.fingerprint = fingerprint(files, *sorted({text.text for text in given}))

    @cached_property
    def kept_out(self) -> set[str]:
        """The held-out sentences, which nothing may learn."""
        return {target.text for target in targets(self.held_out)}

    @cached_property
    def targets(self) -> list[Target]:
        """Each other sentence once, with the last of its labels."""
        found = {target.text: target for target in targets(self.learned)}
        return with_rare_joins([target for text, target in found.items() if text not in self.kept_out])


def _a_third(texts: Sequence[LabelledText]) -> list[LabelledText]:
    """The same notes in every run."""
    is_enough = len({text.note for text in texts}) >= _FEWEST_NOTES
    return [text for text in texts if is_enough and crc32(text.note.encode()) % 3 == 0]
