"""The paper's pronominal mentions: those that refer to nothing are filtered out, and the rest join the last mention."""

from collections.abc import Sequence
from itertools import pairwise

from cas_annotators.coreference.mentions.items import Item, Type
from cas_annotators.coreference.mentions.lists import classes
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.passes.clusters import Clusters
from cas_annotators.lexicon.knowledge import Knowledge

_PLURAL = frozenset({"they", "them", "their", "these", "those", "themselves"})


class PronounRules:
    """Tells a pronoun's use by the words next to it, as Table 1 of the paper does."""

    def __init__(self, knowledge: Knowledge) -> None:
        cues, grammar = classes(knowledge, "jindal_roth"), classes(knowledge, "function_words")
        self._auxiliaries = grammar["verb"]
        self._verbs = grammar["verb"] | cues["verb"]
        self._no_nouns = frozenset().union(*grammar.values())
        self._impersonal = cues["impersonal"]

    def link(self, document: NoteWords, items: Sequence[Item], clusters: Clusters) -> None:
        """`items` are all but the people, in text order. Two pronouns must agree in number."""
        kept = [item for item in items if item.type is not Type.PRONOUN or self._refers(document, item)]
        for earlier, item in pairwise(kept):
            agree = earlier.type is not Type.PRONOUN or (earlier.words[0] in _PLURAL) == (item.words[0] in _PLURAL)
            if item.type is Type.PRONOUN and agree:
                clusters.link(earlier, item, "pronoun")

    def _refers(self, document: NoteWords, pronoun: Item) -> bool:
        after = [word for word in document.after(pronoun, 5) if word in self._impersonal or not word.endswith("ly")]
        following = after[0] if after else "."
        if pronoun.words[0] == "that":
            return self._is_verb(following) and not self._is_verb(document.previous(pronoun))
        if pronoun.words[0] == "it":
            predicate = next((word for word in after if word not in self._auxiliaries and word != "not"), "")
            return predicate not in self._impersonal
        if pronoun.words[0] in ("this", "these", "those"):  # before a noun, it is a determiner
            return not following[0].isalnum() or following in self._no_nouns or self._is_verb(following)
        return True

    def _is_verb(self, word: str) -> bool:
        return word in self._verbs or (len(word) > 4 and word.endswith("ed"))
