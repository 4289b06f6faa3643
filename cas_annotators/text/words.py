"""Bring words to one form."""

import re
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


@lru_cache(maxsize=50_000)
def singular(word: str) -> str:
    """The singular of a lower-case word, Latin and Greek plurals included; any other word is returned as it is."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) <= 3 or _UNCHANGED.search(word):
        return word
    for pattern, ending in _ENDINGS:
        if match := pattern.search(word):
            return word[: match.start()] + ending
    return word
