"""Read from the text how a mention is asserted."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Span, Status

_NEGATED = re.compile(r"\b(?:no|not|denies|denied|without|negative for)\b(?:(?!\bbut\b)[^.;\n])*\Z", re.I)
_NOT_STATED = Status()


class StatusReader:
    """Reads negation from the words before a mention."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge

    def read(
        self, text: str, fragments: Sequence[Span], upstream: Status = _NOT_STATED, expression: Span | None = None
    ) -> Status:
        """The status of the mention made of `fragments` of the note `text`."""
        begin = fragments[0][0]
        return replace(upstream, negated=True) if _NEGATED.search(text, max(0, begin - 80), begin) else upstream
