"""What counts as a token."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

from cas_annotators.note import Span

# What de-identification leaves in place of a name or a date.
PLACEHOLDER = re.compile(
    r"\[\*\*[^\[\]]{0,80}?\*\*\]|\*\*[A-Z][A-Z-]{1,20}(?:\[[^\[\]]{0,80}\])?(?![\w*:]| [A-Z ]{1,40}:?\*\*)"
    r"|___++|XXXX++|xxxx++"
)
HIDDEN = "___"  # the word of every placeholder

_AUXILIARIES = "ai are ca could did do does had has have is should was were wo would".split()  # noqa: SIM905
_SPELLINGS = {f"{verb}nt": f"{verb}n't" for verb in _AUXILIARIES}
_SHORTHAND = "s/p|h/o|r/o|c/w|c/o|c/b|w/o|p/w|b/l|d/t|e/o|f/u|s/s|d/c|y/o|s/o|n/a"

# A word, a number ("2.5"), a placeholder, "p.o", "s/p", "I&D", "doesn't", "'s", or a mark. A hyphen inside a word
# separates like a space.
TOKEN = re.compile(
    rf"([A-Za-z]{{2,}}+(?![\w&'\u0300-\u036f])|{PLACEHOLDER.pattern}|[A-Za-z](?:\.[A-Za-z])+\b|\d+(?:[.,]\d+)+"
    rf"|(?<!/)(?i:{_SHORTHAND})(?![\w/])|[^\W_]++(?:[\u0300-\u036f]++[^\W_]*+)*+(?:&[^\W_]+|(?<=[nN])'[tT]\b)?|'[sS]\b"
    r"|[^\s-]|(?<!\w)-|-(?!\w))"
)
_LOOK_ALIKES = {"\u2019": "'", "`": "'", "\u2010": "-", "\u2011": "-", "\u2013": "-", "\u2212": "-"}


class Tokens:
    """The tokens of a text, as three lists of one length.

    `words` are in lower case, with one spelling for apostrophes, hyphens and contractions ("doesnt" is "doesn't").
    """

    __slots__ = ("begins", "ends", "words")

    def __init__(self, text: str) -> None:
        pieces = TOKEN.split(_plain(text))  # each gap and each token in turn, with no match object to build
        offsets = list(accumulate(map(len, pieces)))
        self.words = _words(pieces[1::2], text)
        self.begins, self.ends = offsets[:-1:2], offsets[1::2]

    def covering(self, begin: int, end: int) -> Span:
        """The range of the tokens that overlap the characters."""
        return bisect_right(self.ends, begin), bisect_left(self.begins, end)


def split(phrase: str) -> tuple[str, ...]:
    """The words of a phrase, as `Tokens` spells them."""
    return tuple(_words(TOKEN.findall(_plain(phrase)), phrase))


def _plain(text: str) -> str:
    if not text.isascii() or "`" in text:
        for mark, plain in _LOOK_ALIKES.items():
            text = text.replace(mark, plain)
    return text


def _words(tokens: list[str], text: str) -> list[str]:
    words = list(map(str.lower, tokens))
    if not _SPELLINGS.keys().isdisjoint(words):
        words = [_SPELLINGS.get(word, word) for word in words]
    if may_hide(text):
        words = [
            HIDDEN if t[0] in "[*_Xx" and PLACEHOLDER.fullmatch(t) else w for t, w in zip(tokens, words, strict=True)
        ]
    return words


def may_hide(text: str) -> bool:
    """A quick test that is true of every text with a placeholder."""
    return "**" in text or "___" in text or "XXXX" in text or "xxxx" in text
