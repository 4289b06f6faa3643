"""What `--help` says of the two published methods."""

RECEEM = (
    "receem is the unsupervised method of Yuan et al. (2020). Unlike the paper, it drops articles; a bare comma cannot "
    "end a coordination that another follows; a conjunct has at most 8 tokens; a pair out of the vocabulary scores "
    "just above 0, and ties go to short conjuncts; a phrase has at most 256 readings; and the shipped vectors are "
    "centred and whitened, leave out phrases that are rare or like their last word, and come from a smaller corpus, "
    "in which other phrases are joined two times in three."
)
RECEEM_IN_NOTES = "In notes it also expands the spans that our supervised tagger finds, not only upstream's entities."
JINDAL_ROTH = (
    "jindal-roth is the method of Jindal and Roth, with our word lists in place of theirs and of MetaMap; "
    "docs/i2b2.md lists every difference."
)
