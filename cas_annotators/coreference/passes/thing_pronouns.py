"""Pronouns for things: which of them refer at all, and the default method's pass over those."""

from collections.abc import Sequence

from cas_annotators.coreference.mentions.items import CONCEPTS, Item, Type
from cas_annotators.coreference.mentions.lists import Cues
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.passes.clusters import Clusters
from cas_annotators.text.words import singular

PLURAL = frozenset({"they", "them", "their", "these", "those", "themselves"})
_BE = frozenset(
    {"is", "was", "'s", "be", "been", "would", "will", "has", "had", "may", "might", "should", "does", "did"}
)
_LOOK_BACK = 12  # mentions


def refers(document: NoteWords, cues: Cues, pronoun: Item) -> bool:
    """False for the "that" of "he states that he", the "it" of "it was felt that", and a determiner."""
    word, after = pronoun.words[0], document.after(pronoun, 6)
    following = after[0] if after else "."
    if word == "that":
        leads_a_verb = cues.is_verb(following) or following in cues["adverb"] or following.endswith(("ly", "s"))
        return (
            leads_a_verb
            and following not in cues.function_words - cues.auxiliaries
            and not (cues.is_verb(document.previous(pronoun)))
        )
    if word == "it":
        predicate = next((w for w in after if w not in _BE and w not in ("not", ",", "also", "then", "therefore")), "")
        if (predicate.endswith("ly") or predicate == "very") and predicate not in cues["impersonal"]:
            predicate = "".join(after[after.index(predicate) + 1 :][:1]) or predicate
        return predicate not in cues["impersonal"] and not (following in _BE and "that" in after[1:4])
    if word in ("this", "these", "those"):
        return not following[0].isalnum() or following in cues.boundaries or cues.is_verb(following)
    return True


class PronounLinker:
    """Links a pronoun only where its position or its verb leaves one candidate."""

    def __init__(self, document: NoteWords, cues: Cues, clusters: Clusters) -> None:
        self._document = document
        self._cues = cues
        self._clusters = clusters

    def link(self, items: Sequence[Item]) -> None:
        """`items` are the note's problems, tests, treatments and pronouns, in text order."""
        for position, item in enumerate(items):
            if item.type is Type.PRONOUN and not self._clusters.fact(item, "who"):
                recent = reversed(items[max(0, position - _LOOK_BACK) : position])
                earlier = [c for c in recent if c.type is not Type.PRONOUN or c in self._clusters.rules]
                if item.words[0] in ("which", "that"):
                    self._link_relative(item, earlier)
                elif self._introduces(item, items[position + 1 : position + 2]):
                    self._clusters.link(item, items[position + 1], "predicate")
                elif refers(self._document, self._cues, item):
                    self._link_other(item, earlier)

    def _introduces(self, pronoun: Item, following: Sequence[Item]) -> bool:
        """As in "this is a viral infection"."""
        if not following or following[0].type is Type.PRONOUN or following[0].words[0] not in ("a", "an"):
            return False
        return pronoun.words[0] in ("this", "it") and self._document.gap(pronoun, following[0]) in ("is", "was")

    def _link_relative(self, pronoun: Item, earlier: Sequence[Item]) -> None:
        document = self._document
        own = [item for item in earlier if item.sentence == pronoun.sentence and item.type is not Type.PRONOUN]
        if not own or document.previous(pronoun) in self._cues.prepositions:
            return
        wanted, gap = self._wanted_type(pronoun), document.gap(own[0], pronoun, 8)
        adjacent = gap in ("", ",", "(")
        if pronoun.words[0] == "that" and not self._is_relative_that(pronoun, own[0], gap):
            return
        if (wanted and not adjacent) or (wanted is Type.TEST and own[0].type is not wanted):
            if nearest := next((item for item in own if item.type is wanted), None):
                self._clusters.link(nearest, pronoun, "relative-pronoun")
        elif (adjacent and not self._ends_a_list(own)) or (gap and not adjacent and self._is_aside(own[0], gap)):
            self._clusters.link(own[0], pronoun, "relative-pronoun")

    def _is_relative_that(self, pronoun: Item, nearest: Item, gap: str | None) -> bool:
        """Also before a subject, as in "a cream that she uses", but not in "it was seen on CT that she had"."""
        if refers(self._document, self._cues, pronoun):
            return True
        personal = self._document.next(pronoun) in ("he", "she", "i", "we")
        return gap == "" and personal and nearest.type is not Type.TEST

    def _ends_a_list(self, own: Sequence[Item]) -> bool:
        return len(own) > 1 and self._document.gap(own[1], own[0]) in ("and", ", and") and own[0].type is own[1].type

    def _is_aside(self, item: Item, gap: str) -> bool:
        """Whether only a dose, a result, or words such as "was obtained" part a mention from its "which"."""
        words = gap.split()
        if item.type is Type.TREATMENT and words[0][0].isdigit():
            return self._cues.prepositions.isdisjoint(words)
        if item.type is Type.TEST and words[0] in ("is", "was", "of") and words[1:] and words[1][0].isdigit():
            return len(words) <= 4
        return item.type is not Type.PROBLEM and words[0] in ("was", "were") and len(words) <= 3

    def _wanted_type(self, pronoun: Item) -> Type | None:
        """The type that the pronoun's verb asks for: a test shows, a problem resolves."""
        after = self._document.after(pronoun, 4)
        verb = next((w for w in after if w not in self._cues.auxiliaries and w not in ("not", "he", "she", ",")), "")
        for type_ in (Type.TEST, Type.TREATMENT, Type.PROBLEM):
            if verb in self._cues[f"{type_} verb"]:
                return type_
        before = self._document.before(pronoun, 2)
        governors = {"".join(before[-1:]), " ".join(before)}
        return next((type_ for type_ in CONCEPTS if governors & self._cues[f"{type_} governor"]), None)

    def _link_other(self, pronoun: Item, earlier: Sequence[Item]) -> None:
        """To the only fitting mention of the last sentence that has one or, of several, to its subject."""
        wanted = self._wanted_type(pronoun)
        leads = self._document.previous(pronoun) in ("", "and", "but")
        if not wanted and not leads:
            return
        near = [item for item in earlier if pronoun.sentence - item.sentence <= 1 and item.section == pronoun.section]
        fitting = [item for item in near if self._fits(item, pronoun, wanted)]
        latest = [item for item in fitting if item.sentence == fitting[0].sentence]
        if not latest:
            return
        subject = latest[-1]
        opens = leads and not self._document.before(subject, 1)
        alone = all(self._clusters.together(item, subject) for item in latest)
        if (wanted and (alone or opens)) or (alone and opens and (len(near) == 1 or pronoun.words[0] != "this")):
            self._clusters.link(subject, pronoun, "pronoun")

    def _fits(self, item: Item, pronoun: Item, wanted: Type | None) -> bool:
        agrees = is_plural(item) == (pronoun.words[0] in PLURAL) and item.type in (wanted or item.type, Type.PRONOUN)
        return (
            agrees and not self._clusters.fact(item, "negated") and wanted in (None, self._clusters.fact(item, "type"))
        )


def is_plural(item: Item) -> bool:
    """Whether a mention's head is in the plural."""
    words = item.words
    head = words[next((i for i, word in enumerate(words) if i and word in ("of", "in", "on")), len(words)) - 1]
    return head in PLURAL or (item.type is not Type.PRONOUN and singular(head) != head)
