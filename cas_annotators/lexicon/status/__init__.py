"""Read from the text how a mention is asserted: a cue that plainly governs it wins, and upstream fills in the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.status.claims import CONDITIONAL, HISTORICAL, NEGATED, PATIENT, SUBJECT, UNCERTAIN, Claims
from cas_annotators.lexicon.status.reading import NoteStatus
from cas_annotators.note import Kind, Span, Status

_NOT_STATED = Status()
_ATTRIBUTES = (NEGATED, UNCERTAIN, CONDITIONAL, HISTORICAL, SUBJECT)
_note = lru_cache(maxsize=2)(NoteStatus)


@dataclass(frozen=True, slots=True)
class StatusCue:
    """The words of the note, or the heading or checkbox, that set a field of `Status`."""

    attribute: str
    begin: int
    end: int


@dataclass(frozen=True, slots=True)
class Explanation:
    """A status, with a cue for each field that the text gave another value than the default or upstream's."""

    status: Status
    cues: tuple[StatusCue, ...] = ()
    relative: str = ""  # "mother", "maternal aunt"; empty if the text names none


class StatusReader:
    """Reads negation, doubt, condition, history and subject. Each sentence of a note is analysed once."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge

    def read(
        self,
        text: str,
        fragments: Sequence[Span],
        upstream: Status = _NOT_STATED,
        expression: Span | None = None,
        *,
        kind: Kind | None = None,
    ) -> Status:
        """The status of the mention made of `fragments` of the note `text`.

        `expression` is the whole coordination that a reading comes from. Its readings share a status, unless a cue
        inside it sets one apart ("left but not right arm weakness"). `kind` is what the mention names, if known: a
        negative test did take place, but a negative disease is absent.
        """
        return _apply(self._claims(text, fragments, upstream, expression, kind), upstream)

    def explain(
        self,
        text: str,
        fragments: Sequence[Span],
        upstream: Status = _NOT_STATED,
        expression: Span | None = None,
        *,
        kind: Kind | None = None,
    ) -> Explanation:
        """The status that `read` gives, with the cues that set it and the relative who is meant."""
        if not (claims := self._claims(text, fragments, upstream, expression, kind)):
            return Explanation(upstream)
        cues = tuple(StatusCue(name, claims[name].begin, claims[name].end) for name in _ATTRIBUTES if name in claims)
        return Explanation(_apply(claims, upstream), cues, claims[SUBJECT].relative if SUBJECT in claims else "")

    def _claims(
        self, text: str, fragments: Sequence[Span], upstream: Status, expression: Span | None, kind: Kind | None
    ) -> Claims:
        """The claims that say something, and that stand against upstream."""
        claims = _note(text, self._knowledge).claims(fragments, expression, kind, upstream)
        if not claims:
            return claims
        is_gap = not upstream.stated and upstream == _NOT_STATED
        if SUBJECT in claims and upstream.subject.startswith("donor") and claims[SUBJECT].value != PATIENT:
            claims[SUBJECT] = claims[SUBJECT]._replace(value=upstream.subject)  # it says more than ours
        return {
            name: claim
            for name, claim in claims.items()
            if not claim.value == getattr(upstream, name) == getattr(_NOT_STATED, name)
            and not (claim.weak and claim.value != getattr(upstream, name) and not is_gap)
        }


def _apply(claims: Claims, upstream: Status) -> Status:
    if not claims:
        return upstream
    changes: dict[str, Any] = {name: c.value for name, c in claims.items() if c.value != getattr(upstream, name)}
    return replace(upstream, **changes) if changes else upstream
