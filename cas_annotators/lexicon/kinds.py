"""Tell what a phrase names."""

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Kind


class KindGuesser:
    """Gives a phrase the kind of its head."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge

    def guess(self, phrase: str, upstream: Kind | None = None) -> Kind:
        """What `phrase` names; `upstream` is the kind of the upstream mention on its head."""
        return upstream or Kind.OTHER
