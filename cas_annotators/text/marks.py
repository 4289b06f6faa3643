"""The marks that lay out a note: bullets, list numbers, checkboxes, labels, column gaps and rule lines."""

import re

_TICK = "xX*\u2713\u2714"
_BOX = "(?:{})".format(
    "|".join(
        (
            rf"\[[ _]{{0,2}}[{_TICK}YN]?[ _]{{0,2}}\]",
            r"\( ?[xX\u2713\u2714 ] ?\)",
            r"[\u2610-\u2612\u25a1\u25a0\u2713\u2714]",
            r"_(?<!\w_)(?:_?[xX]_{1,2}|_)(?!\w)",  # "_X_" and "__"
            r"[YN](?<![^\n][YN])(?=  |\t)",  # in a line's first column
        )
    )
)
_OPTION = r"\b(?i:yes|no|y|n|unsure|unknown|n/a)\b"
ONE_BOX = re.compile(_BOX)
OPTION = re.compile(_OPTION)
TICK = re.compile(f"[Y{_TICK}\u2611\u2612\u25a0]")
# A checkbox, or the boxes of one question: "[ ] Yes [x] No", "Yes [ ] No [x]", or "[ ] [x]" under such column heads.
BOX = re.compile(
    rf"(?:{_BOX} ?{_OPTION}[ \t/,]*){{1,2}}{_BOX} ?{_OPTION}|(?:{_OPTION} ?{_BOX}[ \t/,]*){{1,2}}{_OPTION} ?{_BOX}"
    rf"|{_BOX}(?:[ \t]+{_BOX}){{0,2}}"
)
BULLET = re.compile(
    r"""(?: (?P<number>\d{1,2})(?:\ ?\.\)?(?!\d)|\)) | \((?P<bracketed>\d{1,2})\) | \#\d{1,2}[.):]?
      | [A-Za-z]\)(?=\s) | [A-Ha-h]\.(?=\s)(?!\s+(?i:pylori|diff|coli|flu|fib|albicans|fragilis|faecalis))
      | [-\u2013\u2014]{1,2}(?!(?i:ve)\b|[-\u2013\u2014]) | [*\#]{1,3} | ={2,9}(?!=)
      | \[(?=[A-Za-z /&]{4,40}\]:?\s*$) | >(?=\s*[^\W\d])
      | [\u2022\u00b7\u25aa\u25cf\u25cb\u25e6\u2023\u2043\uf0b7] )[ \t]*+(?=\S)""",
    re.VERBOSE,
)
# Up to eight words before a colon that is not that of a time or a ratio.
LABEL = re.compile(
    r"(?:\d\d[ -]?(?=[hH]))?[^\W\d_][\w/&(),'\u2019*-]*+(?: {1,2}[\w/&(),'\u2019*-]++){0,7}+ ?(?=:(?!(?<=\d:)\d|//))"
)
GAP = re.compile(r"[ \u00a0]{3,}|[ ]*\t[ \t]*| *\| *")
RULE = re.compile(r"[-=*~\u2014\u2500]{3}|[-_=*~.\u2014\u2500]{4,}|(?:[-_=*] ){3,}[-_=*]")
