"""Tell what a phrase names from its head word: "breast cancer" is a disorder, and "left arm" anatomy."""

import re
from functools import cache

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Kind
from cas_annotators.text.words import WORD, normal_words, singular

_WORD = re.compile(rf"{WORD.pattern}|[,(]")
_AFTER_THE_HEAD = frozenset(
    "of in on to for with without at from by over under during after due into involving along across within , (".split()  # noqa: SIM905
)
_KINDS = {kind.value: kind for kind in Kind}
_SHORTEST_STEM = 2
_LONGEST_ENDING = 12
_TRAILING = re.compile(r".*(?:[ai]|al|ans|ing|is|ly|um|\d)|\w\w?")  # "otitis media", "difficulty walking"
_AGREEING = (
    {Kind.DISORDER, Kind.FINDING},
    {Kind.TEST, Kind.LAB, Kind.PROCEDURE},
    {Kind.TREATMENT, Kind.PROCEDURE, Kind.DRUG},
    {Kind.LAB, Kind.DRUG, Kind.TREATMENT},  # "potassium"
    {Kind.FINDING, Kind.TEST},  # "reflexes"
    {Kind.TEST, Kind.TREATMENT},
)
_NO_EVIDENCE = (None, Kind.OTHER, Kind.PERSON, Kind.PRONOUN)


class KindGuesser:
    """Gives a phrase the kind of its head, from `knowledge/kinds.txt` and the lists of body parts and drugs."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._heads, self._abnormal, self._clinical = _lists(knowledge)
        self._places = _places(knowledge)

    def guess(self, phrase: str, upstream: Kind | None = None) -> Kind:
        """What `phrase` names, or OTHER if nothing clinical.

        `upstream` is the kind of the upstream mention on the phrase's head. It has seen the context, so it stands
        unless the head plainly names something else.
        """
        kind, plain = self._read(list(normal_words(phrase, _WORD)))
        if upstream is None or upstream in _NO_EVIDENCE:
            return kind
        if upstream is Kind.ANATOMY:
            return upstream if kind is Kind.OTHER else kind
        if upstream is Kind.PROCEDURE and kind in (Kind.TEST, Kind.TREATMENT):
            return kind
        return kind if plain and not any({kind, upstream} <= group for group in _AGREEING) else upstream

    def _read(self, words: list[str]) -> tuple[Kind, bool]:
        """The kind, and whether the head alone shows it."""
        while words:
            end = next((i for i, word in enumerate(words) if i and word in _AFTER_THE_HEAD), len(words))
            head = end
            while head and self._is_passed_over(words, head):
                head -= 1
            if head and (head == end or self._class(words, head)):
                return self._kind(self._class(words, head), words[: self._start(words, head)], words[head:])
            words = words[end + 1 :]
        return Kind.OTHER, False

    def _is_passed_over(self, words: list[str], end: int) -> bool:
        """Whether the head lies before the word that ends at `end`."""
        if found := self._class(words, end):
            return found == "framing"
        word = words[end - 1]
        follows_a_head = end > 1 and self._class(words, end - 1) in ("disorder", "finding", "test", "framing")
        return word.isdigit() or (follows_a_head and bool(_TRAILING.fullmatch(word)))

    def _kind(self, head: str, before: list[str], after: list[str]) -> tuple[Kind, bool]:
        if head == "anatomy" and before and self._class(before, 1) == "test":
            return Kind.TEST, False  # "CT abdomen"
        if head == "anatomy" and not self._abnormal.isdisjoint(before):
            return Kind.FINDING, False
        if head == "test" and "abnormal" in before:
            return Kind.FINDING, False
        if head in _KINDS:
            return _KINDS[head], head != "other"
        rest = before + after
        classes = {self._class(rest, end) for end in range(1, len(rest) + 1)}
        bodily = "anatomy" in classes or not self._clinical.isdisjoint(rest)
        clinical = bodily or not classes.isdisjoint(_KINDS.keys() - {"other"})
        if head == "part" and (bodily or not self._places.isdisjoint(rest)):
            return Kind.ANATOMY if self._abnormal.isdisjoint(before) else Kind.FINDING, False
        if head == "observed" and clinical:
            return Kind.FINDING, False
        if head == "amount" and clinical:
            return Kind.LAB, False
        return Kind.OTHER, False

    def _start(self, words: list[str], end: int) -> int:
        """Where the longest listed head that ends at `end` starts, or else the last word."""
        starts = range(max(0, end - 3), end)
        return next((start for start in starts if " ".join(words[start:end]) in self._heads), end - 1)

    def _class(self, words: list[str], end: int) -> str:
        """The class of the longest listed head that ends at `end`, or else of the last word's ending."""
        if found := self._heads.get(" ".join(words[self._start(words, end) : end])):
            return found
        word = words[end - 1]
        endings = (f"-{word[-n:]}" for n in range(min(_LONGEST_ENDING, len(word) - _SHORTEST_STEM), 2, -1))
        return next((self._heads[ending] for ending in endings if ending in self._heads), "")


@cache
def _lists(knowledge: Knowledge) -> tuple[dict[str, str], frozenset[str], frozenset[str]]:
    """The class of each head; the modifiers that make a body part abnormal; the words that make a phrase clinical."""
    heads = dict.fromkeys(knowledge.words("drug_names"), "drug")
    modifiers = {"abnormal": set[str](), "clinical": {row[0] for row in knowledge.rows("anatomical_adjectives")}}
    for name, *words in knowledge.rows("kinds"):
        if name in modifiers:
            modifiers[name].update(words)
        else:
            heads.update(dict.fromkeys(words, name))
    heads.update(dict.fromkeys(knowledge.words("body_parts"), "anatomy"))
    heads.update({singular(head): name for head, name in heads.items() if head.endswith("s") and " " not in head})
    return heads, frozenset(modifiers["abnormal"]), frozenset(modifiers["clinical"])


@cache
def _places(knowledge: Knowledge) -> frozenset[str]:
    """Terms of location that only anatomy uses: "medial", but not "left"."""
    return frozenset(term for term in knowledge.words("anatomical_terms") if term.endswith(("al", "ior")))
