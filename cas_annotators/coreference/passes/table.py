"""Every pass and veto: the stable name that is stored, and what it says in words that a clinician knows."""

from enum import StrEnum


class Worded(StrEnum):
    """A name with its wording."""

    wording: str

    def __new__(cls, name: str, wording: str = "") -> "Worded":
        """A member, which equals its name."""
        member = str.__new__(cls, name)
        member._value_, member.wording = name, wording
        return member


class Pass(Worded):
    """What joined a mention to its chain."""

    # People
    PATIENT = "patient", "It refers to the patient."
    APPOSITION = "apposition", "It stands beside another name for the same person."
    SAME_NAME = "same-name", "It has the same name as an earlier mention."
    SAME_ROLE = "same-role", "It has the same role or kinship as an earlier mention."
    NARRATOR = "narrator", "It refers to the writer of the note."
    SIGNATURE = "signature", "It signs the note."
    ADDRESSEE = "addressee", "It is the person whom the note addresses."
    # Problems, tests and treatments
    SAME_WORDS = "same-words", "It has the same words as an earlier mention."
    DEFINED_ABBREVIATION = "defined-abbreviation", "The note defines this abbreviation."
    SAME_MEANING = "same-meaning", "It is a synonym of an earlier mention."
    SAME_CONCEPT = "same-concept", "It has the same concept as an earlier mention."
    SHORTENED = "shortened", "It is a short form of an earlier mention."
    ELABORATED = "elaborated", "It repeats an earlier mention in more detail."
    ALIAS = "alias", "It is another name, in brackets, for the mention before it."
    BROADER_TERM = "broader-term", "It is a broader term for an earlier mention."
    NARROWER_TERM = "narrower-term", "It gives a more exact name, such as a diagnosis, to an earlier mention."
    GENERAL_MENTION = "general-mention", "It is a general word for an earlier mention."
    PARAPHRASE = "paraphrase", "It says in related words what an earlier mention says."
    # Any type
    PREDICATE = "predicate", "The sentence says that the two are the same."
    RELATIVE_PRONOUN = "relative-pronoun", "It is a relative pronoun for the phrase before it."
    PRONOUN = "pronoun", "It is a pronoun for an earlier mention."
    # Only in the paper's method
    DOCTOR_PRONOUN = "doctor-pronoun", "It is a pronoun for the writer."
    LEXICAL_MATCH = "lexical-match", "It shares a name with an earlier mention."
    PROPER_MENTION = "proper-mention", "It matches an earlier mention, and nothing sets the two apart."
    ROLE = "role", "It has the same role as an earlier mention."


WORDINGS: dict[str, str] = {name.value: name.wording for name in Pass}


class Veto(Worded):
    """What keeps two mentions apart, however alike they are. Each holds for a chain as a whole."""

    OPPOSITE = "opposite", "They have opposite sides, locations or modifiers."
    SITE = "site", "They lie in different parts of the body."
    LEVEL = "level", "They have different spinal levels or numbered types."
    SUB_HEADING = "sub-heading", "They stand under sub-headings for different parts of the body."
    SIZE = "size", "Each is introduced with a size of its own."
    NEGATION = "negation", "One is negated and the other is not."
    SUBJECT = "subject", "They belong to different people."
    WARNING = "warning", "One is only a warning of what may happen."
    ALLERGEN = "allergen", "One is an allergen and the other a drug that is given."
    RESULT = "result", "They have different results."
    TIME = "time", "They have different dates or hospital days."
    EPISODE = "episode", "One is over and the other is a new episode or course."
    NEWER = "newer", "Another of that name has just been brought in."
    LISTED = "listed", "It could as well mean another member of that list."
    SIBLINGS = "siblings", "They are two readings of one coordination."
