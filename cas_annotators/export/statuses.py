"""The status of each entry of a note, with the cues that set it."""

from dataclasses import replace
from functools import cached_property
from typing import Literal, cast, get_args

from cas_annotators.ellipsis.upstream import UpstreamEvidence
from cas_annotators.errors import InputError
from cas_annotators.facts.entries import Entry, Origin, holds
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.status import Explanation, StatusReader
from cas_annotators.note import Kind, Note

StatusSource = Literal["ours", "upstream"]


def check_source(source: str) -> StatusSource:
    """`source`, in any case, if it is a `StatusSource`."""
    if (spelled := str(source).lower()) in get_args(StatusSource):
        return cast(StatusSource, spelled)
    raise InputError(f"status is {source!r}, but must be 'ours' or 'upstream'")


class Statuses:
    """With "ours", a cue that plainly governs a mention wins, and upstream fills in the rest."""

    def __init__(self, note: Note, source: StatusSource, knowledge: Knowledge) -> None:
        self._note, self._reads_cues, self._reader = note, source == "ours", StatusReader(knowledge)

    def of(self, entry: Entry, antecedent: Entry | None) -> Explanation:
        """What "it" or "the tumor" stands for is a relative's if its antecedent is."""
        own, mention = self._read(entry), entry.mention
        if not antecedent or mention.key is not None or mention.kind is Kind.PERSON or own.status.subject != "patient":
            return own
        other = self._read(antecedent)
        if other.status.subject == "patient" or any(cue.attribute == "subject" for cue in own.cues):
            return own
        cues = tuple(cue for cue in other.cues if cue.attribute == "subject")
        return Explanation(replace(own.status, subject=other.status.subject), own.cues + cues, other.relative)

    def denies(self, outer: Entry, inner: Entry) -> bool:
        """Whether a mention's own words negate or doubt only a part of it, as in "nausea without vomiting"."""
        if not self._reads_cues or outer.words.count(" ") < inner.words.count(" ") + 2:
            return False
        read = self._read(inner)
        return any(
            cue.attribute in ("negated", "uncertain")
            and holds(outer.span, (cue.begin, cue.end))
            and getattr(read.status, cue.attribute) > getattr(self._read(outer).status, cue.attribute)
            for cue in read.cues
        )

    def _read(self, entry: Entry) -> Explanation:
        mention, is_reading = entry.mention, entry.origin is Origin.ELLIPSIS
        upstream = self._upstream.status(entry.fragments) if is_reading else mention.status
        if not self._reads_cues or mention.kind is Kind.PERSON:
            return Explanation(upstream)
        read = self._reader.explain(self._note.text, entry.fragments, upstream, entry.expression, kind=mention.kind)
        if not is_reading or read.status == mention.status:
            return read
        # A reading keeps the status that it was stored with, perhaps by other word lists.
        stored = mention.status
        cues = tuple(c for c in read.cues if getattr(read.status, c.attribute) == getattr(stored, c.attribute))
        return Explanation(stored, cues, read.relative if read.status.subject == stored.subject else "")

    @cached_property
    def _upstream(self) -> UpstreamEvidence:
        return UpstreamEvidence(self._note)
