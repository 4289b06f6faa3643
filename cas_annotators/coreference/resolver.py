"""Find the coreference chains of a note."""

import re
from collections import defaultdict

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Chain, Kind, Member, Mention, Note
from cas_annotators.settings import CoreferenceMethod

_PATIENT = re.compile(r"\b(?:the patient|he|she|his|her|him)\b", re.IGNORECASE)


class CoreferenceResolver:
    """Links the mentions of a note that name one thing."""

    def __init__(self, *, method: CoreferenceMethod = "default", knowledge: Knowledge | None = None) -> None:
        self._method = method
        self._knowledge = knowledge or Knowledge()

    def resolve(self, note: Note) -> tuple[Chain, ...]:
        """The chains that the note does not hold yet."""
        taken = {(member.begin, member.end) for chain in note.chains for member in chain.members}
        groups: dict[object, dict[tuple[int, int], Member]] = defaultdict(dict)
        for match in _PATIENT.finditer(note.text):
            person = Mention(begin=match.start(), end=match.end(), kind=Kind.PERSON)
            groups["patient"][match.span()] = Member(*match.span(), person, "patient")
        for m in note.mentions:
            if m.kind not in (Kind.ANATOMY, Kind.OTHER):
                key = note.text[m.begin : m.end].lower(), m.status.negated, m.status.subject
                groups[key].setdefault((m.begin, m.end), Member(m.begin, m.end, m, "same-words"))
        return tuple(Chain(tuple(g.values())) for g in groups.values() if len(g) > 1 and taken.isdisjoint(g))
