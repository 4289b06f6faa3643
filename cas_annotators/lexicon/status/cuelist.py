"""Load `knowledge/status_cues.txt`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import product

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.status.roles import PEOPLE, Role
from cas_annotators.text.tokens import split

Phrase = tuple[str, ...]

_CHOICE = re.compile(r"\{(.*?)\}")
_CLASSES = frozenset(list(Role)[: list(Role).index(Role.NEGATED)])
_IMPLIED = {  # in this order
    Role.NEGATED: (Role.VERBAL, Role.PHRASAL, Role.LACK, Role.WHOLE_LIST),
    Role.CONDITIONAL: (Role.IF,),
    Role.RELATIVE: (Role.WOMAN, Role.MAN),
    Role.SEPARATOR: (Role.COMMA, Role.AND),
    Role.AFFIRMED_AFTER: (Role.COURSE,),
    Role.VOUCHES: (Role.HAS,),
    Role.STOP: (Role.CONTRAST,),
    Role.ASIDE: (Role.CAUSE, Role.GROUNDS),
    Role.IS: (Role.BE, Role.MODAL),
    Role.VERB: (Role.BE, Role.MODAL),
    Role.TELLS: (Role.TOLD,),
}
_NEGATIVE_STARTS = frozenset({"not", "never", "no", "denies", "denied"})
SPELLINGS = (
    dict.fromkeys(("cannot", "don't", "haven't", "can't", "won't", "ain't"), "not")
    | {"\u2014": "-"}
    | {
        verb + ending: "not"
        for ending in ("n't", "n")  # "doesn t"
        for verb in "are could did does had has is must need should was were would".split()  # noqa: SIM905
    }
)


class Branch(dict[str, "Branch"]):
    """The listed phrases that start with some words, by their next word."""

    __slots__ = ("roles",)

    def __init__(self) -> None:
        self.roles: frozenset[Role] | None = None  # of those words, if they are a whole phrase


class CueList:
    """The phrases with their roles, and the classes of words."""

    def __init__(self, knowledge: Knowledge) -> None:
        listed = defaultdict[Role, set[Phrase]](set)
        for name, *patterns in knowledge.rows("status_cues"):
            phrases = (split(phrase) for pattern in patterns for phrase in _spell_out(pattern))
            listed[Role(name.replace("-", "_"))].update(tuple(SPELLINGS.get(w, w) for w in words) for words in phrases)
        classes = {role: listed.pop(role, set()) for role in _CLASSES}
        self.words = {role: frozenset(" ".join(phrase) for phrase in phrases) for role, phrases in classes.items()}
        self.skipped = self.words[Role.FILLER] | {'"', "\u201c", "\u201d", "*"}
        self.names = {
            row[i]: row[1]
            for row in knowledge.rows("status_cues")
            if row[0] == "person-name"
            for i in range(2, len(row))
        }
        for role, implying in _IMPLIED.items():
            listed[role].update(*(listed[other] for other in implying))
        for role, after in ((Role.NEGATED, Role.NEGATED_AFTER), (Role.UNCERTAIN, Role.UNCERTAIN_AFTER)):
            # "did not develop" must not hide its "not" from what follows
            listed[role].update(phrase for phrase in listed[after] if phrase and phrase[0] in _NEGATIVE_STARTS)
        roles = defaultdict[Phrase, set[Role]](set)
        for role, found in listed.items():
            for phrase in found:
                roles[tuple(word for word in phrase if word not in self.skipped)].add(role)
        self.roles = {words: frozenset(found) for words, found in roles.items() if words}
        people = (words for words, found in self.roles.items() if not PEOPLE.isdisjoint(found))
        # A word of each phrase that names one: its last, or the "other" of "other patient".
        self.people = frozenset(words[0 if words[-1] == "patient" else -1] for words in people)
        self.tree = Branch()
        for words, own in self.roles.items():
            branch = self.tree
            for word in words:
                branch = branch[word] if word in branch else branch.setdefault(word, Branch())
            branch.roles = own


cue_list = cache(CueList)


def _spell_out(pattern: str) -> Iterator[str]:
    parts = _CHOICE.split(pattern)
    return map("".join, product(*(part.split(",") if n % 2 else [part] for n, part in enumerate(parts))))
