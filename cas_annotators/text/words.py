"""The normal forms of words and phrases."""

import re
import unicodedata
from functools import lru_cache

_IRREGULAR = {
    "appendices": "appendix", "apices": "apex", "calves": "calf", "calyces": "calyx", "children": "child",
    "cortices": "cortex", "criteria": "criterion", "feet": "foot", "foramina": "foramen", "halves": "half",
    "indices": "index", "lice": "louse", "men": "man", "meninges": "meninx", "nares": "naris", "ova": "ovum",
    "pelves": "pelvis", "phalanges": "phalanx", "teeth": "tooth", "testes": "testis", "varices": "varix",
    "wives": "wife", "women": "woman",
}  # fmt: skip
_UNCHANGED = re.compile(
    r"(?:ss|us|is|ous)$|^(?:aids|always|ascites|biceps|caries|diabetes|does|faeces|feces|forceps|herpes|lens|measles"
    r"|menses|mumps|pancreas|pons|quadriceps|rabies|rickets|scabies|series|shingles|species|triceps)$"
)
_ENDINGS = tuple(
    (re.compile(pattern), ending)
    for pattern, ending in (
        (r"(?:(?<=bacteri)|(?<=diverticul)|(?<=^atri)|(?<=^sept)|(?<=^osti)|(?<=labi))a$", "um"),
        (r"(?<=gangli)a$", "on"),
        (r"(?<=oma)ta$", ""),
        (r"(?<=...)ae$", "a"),
        (r"(?:(?<=[uo]l)|(?<=omb)|(?<=onch)|(?<=nisc)|(?<=foc)|(?<=ung)|(?<=ucle)|(?<=nev)|(?<=sulc))i$", "us"),
        (r"(?:(?<=[mnrtbiy]o)|(?<=asta)|(?<=ly)|(?<=the)|(?<=nte)|(?<=cri)|(?<=ia))(?<!^no)(?<!cro)ses$", "sis"),
        (r"(?<=...)(?<!calor)ies$", "y"),
        (r"(?:(?<=ss)|(?<=sh)|(?<=x)|(?<=[^a]ch)|(?<=[nrt]us))es$", ""),
        (r"s$", ""),
    )
)
_LAST_LETTERS = ("s", "a", "ae", "i")  # of all _ENDINGS
WORD = re.compile(r"[^\W_]+")  # a run of letters and digits
POSSESSIVE = re.compile(r" ?['\u2019] ?s\b")
_BRITISH = re.compile(r"(?<=[a-z])[ao](?=e[a-z])|^o(?=e)|(?<=[a-z]{3}o)u(?=r$)")
_MARKS = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-") | {"\u2019": "'"})


def fold(text: str) -> str:
    """`text` in lower case, without accents, and with plain hyphens and apostrophes. Its length may change."""
    if not text.isascii():
        decomposed = unicodedata.normalize("NFKD", text.translate(_MARKS))
        text = "".join(char for char in decomposed if not unicodedata.combining(char))
    return text.casefold()


def normal_words(phrase: str, word: re.Pattern[str] = WORD) -> tuple[str, ...]:
    """The words of a phrase, folded, singular and without "'s". A `word` pattern of one's own can keep marks too."""
    return tuple(map(singular, word.findall(POSSESSIVE.sub("", fold(phrase)))))


def american(word: str) -> str:
    """One spelling for "oedema" and "edema", or "tumour" and "tumor". It is for comparing, and may be no real word."""
    return _BRITISH.sub("", word)


@lru_cache(maxsize=50_000)
def singular(word: str) -> str:
    """The singular of a lower-case word, Latin and Greek plurals included; any other word is returned as it is."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) <= 3 or not word.endswith(_LAST_LETTERS) or _UNCHANGED.search(word):
        return word
    for pattern, ending in _ENDINGS:
        if match := pattern.search(word):
            return word[: match.start()] + ending
    return word
