"""Expand a phrase that has already been cut out of its text."""

from collections.abc import Callable
from pathlib import Path

from cas_annotators.ellipsis import receem
from cas_annotators.ellipsis.chunks import cut
from cas_annotators.ellipsis.fixed import FixedTerms
from cas_annotators.ellipsis.names import is_abbreviated
from cas_annotators.ellipsis.parse import Expansion, Parse
from cas_annotators.ellipsis.ranker.model import load_ranker
from cas_annotators.ellipsis.rebuild import rebuild
from cas_annotators.ellipsis.repair import Repairer, is_grammatical
from cas_annotators.ellipsis.vectors import FILE as VECTORS
from cas_annotators.ellipsis.vectors import load_vectors
from cas_annotators.errors import InputError
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.models.store import locate
from cas_annotators.settings import EllipsisMethod, Settings

LONGEST_PHRASE = 10_000  # characters


class Expander:
    """Rebuilds the readings of phrases. The shipped ranker is loaded by the first phrase that needs it."""

    def __init__(
        self,
        *,
        method: EllipsisMethod = "default",
        model: Path | None = None,
        vectors: Path | None = None,
        knowledge: Knowledge | None = None,
        is_term: Callable[[str], bool] | None = None,
    ) -> None:
        given = Settings(ellipsis_method=method, model=model, vectors=vectors)
        method, model, vectors = given.ellipsis_method, given.model, given.vectors
        if vectors and method != "receem":
            raise InputError("--vectors is for --method receem; the default method takes its own from --model")
        self._model, self._vectors = model, None
        if method == "receem":
            self._vectors = load_vectors(vectors or locate(VECTORS, model))
        elif model:
            load_ranker(model)  # a faulty model is a wrong call, not the failure of some later phrase
        self._knowledge = knowledge or Knowledge()
        self._fixed, self._repairer = FixedTerms(self._knowledge, is_term), Repairer(self._knowledge)

    def expand(self, phrase: str) -> tuple[Expansion, ...]:
        """The readings of `phrase`, at most `rebuild.MOST_READINGS`. With nothing to expand it is its own reading."""
        if len(phrase) > LONGEST_PHRASE:
            raise InputError(f"a phrase has {len(phrase):,} characters; the limit is {LONGEST_PHRASE:,}")
        if not phrase.strip():
            return ()
        readings = receem.expand(phrase, self._vectors) if self._vectors else self._by_ranker(phrase)
        whole = len(phrase) - len(phrase.lstrip()), len(phrase.rstrip())
        return readings or (Expansion(" ".join(phrase.split()), (whole,)),)

    def parse(self, phrase: str) -> Parse | None:
        """The structure that the default method gives `phrase`, if it holds a coordination."""
        chunks, coordinations = cut(phrase, self._knowledge, self._fixed)
        if chunks.marks:
            coordinations += load_ranker(self._model).coordinations(chunks)
        if not coordinations:
            return None
        return Parse(chunks.words[0][0].begin, chunks.words[-1][-1].end, tuple(coordinations))

    def _by_ranker(self, phrase: str) -> tuple[Expansion, ...]:
        parse = self.parse(phrase)
        if not parse or is_abbreviated(phrase, parse):
            return ()
        readings = rebuild(phrase, self._repairer.repair(phrase, parse) or parse, self._knowledge)
        return readings if all(map(is_grammatical, readings)) else ()
