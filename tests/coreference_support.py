"""Notes written with their mentions marked: `[words]P1` is a problem in chain 1, and `[words]P` one in no chain."""

import re

from cas_annotators.coreference.resolver import CoreferenceResolver
from cas_annotators.note import Kind, Mention

KINDS = {
    "P": Kind.DISORDER,
    "T": Kind.TEST,
    "R": Kind.TREATMENT,
    "H": Kind.PERSON,
    "N": Kind.PRONOUN,
    "F": Kind.FINDING,
    "D": Kind.DRUG,
    "O": Kind.PROCEDURE,
    "A": Kind.ANATOMY,
}


def parse(marked):
    """The text, its mentions, and the spans of each chain."""
    text, opened, mentions, chains = "", [], [], {}
    for piece in re.split(r"(\[(?!\*\*)|(?<!\*\*)\][A-Z]\d?)", marked):
        if piece == "[":
            opened.append(len(text))
        elif piece.startswith("]"):
            mentions.append(Mention(begin=opened.pop(), end=len(text), kind=KINDS[piece[1]]))
            if piece[2:]:
                chains.setdefault(piece[2:], []).append((mentions[-1].begin, mentions[-1].end))
        else:
            text += piece
    return text, sorted(mentions, key=lambda m: (m.begin, m.end)), sorted(map(sorted, chains.values()))


def check(marked, **options):
    """Assert that the given mentions are linked exactly as marked, and return the chains."""
    text, mentions, wanted = parse(marked)
    chains = CoreferenceResolver(**options).link(text, mentions)
    found = sorted([(member.begin, member.end) for member in chain.members] for chain in chains)
    got, expected = ([[(text[begin:end], begin) for begin, end in chain] for chain in side] for side in (found, wanted))
    assert got == expected, f"{got} != {expected}"
    return chains
