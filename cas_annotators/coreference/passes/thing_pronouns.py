"""Pronouns for things: which of them refer at all, and to what type of thing."""

from cas_annotators.coreference.mentions.items import CONCEPTS, Item, Type
from cas_annotators.coreference.mentions.lists import Cues
from cas_annotators.coreference.mentions.note_words import NoteWords

_BE = frozenset(
    {"is", "was", "'s", "be", "been", "would", "will", "has", "had", "may", "might", "should", "does", "did"}
)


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


def wanted_type(document: NoteWords, cues: Cues, pronoun: Item) -> Type | None:
    """The type that the pronoun's verb asks for: a test shows, a problem resolves."""
    after = document.after(pronoun, 4)
    verb = next((w for w in after if w not in cues.auxiliaries and w not in ("not", "he", "she", ",")), "")
    for type_ in (Type.TEST, Type.TREATMENT, Type.PROBLEM):
        if verb in cues[f"{type_} verb"]:
            return type_
    before = document.before(pronoun, 2)
    governors = {"".join(before[-1:]), " ".join(before)}
    return next((type_ for type_ in CONCEPTS if governors & cues[f"{type_} governor"]), None)
