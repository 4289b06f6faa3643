"""What a new tagger learns from besides its labels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.text import analyse
from cas_annotators.training.corpus import read_paragraphs
from cas_annotators.training.tagger.stages import fingerprint
from cas_annotators.training.terms import read_terms

_LONGEST_TERM = 6  # words


@dataclass(frozen=True, kw_only=True)
class Sources:
    """Unlabelled notes, other medical text, and terminologies."""

    notes: Sequence[Path] = ()
    text: Sequence[Path] = ()
    terms: Sequence[Path] = ()

    @cached_property
    def fingerprint(self) -> str:
        """Changes when any of the files does."""
        return fingerprint(self.notes, self.text, self.terms)

    @cached_property
    def note_sentences(self) -> list[str]:
        """The distinct sentences of the notes."""
        return list(dict.fromkeys(_sentences(read_paragraphs(self.notes))))

    @cached_property
    def text_sentences(self) -> list[str]:
        """The distinct sentences of the other text."""
        return list(dict.fromkeys(_sentences(read_paragraphs(self.text))))

    @cached_property
    def short_terms(self) -> dict[str, str]:
        """The terms that could stand in a note, in lower case, each with its kind."""
        terms = ((term.lower(), kind) for term, kind in read_terms(self.terms).items())
        return {term: kind for term, kind in terms if term.count(" ") < _LONGEST_TERM and "," not in term}


def _sentences(paragraphs: Iterable[str]) -> Iterator[str]:
    return (text[begin:end] for text in paragraphs for begin, end in analyse(text, Knowledge()).sentences)
