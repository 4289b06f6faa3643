import pytest

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.text import analyse


@pytest.mark.parametrize(
    "parts",
    [
        ["No fever.", " ", "Has a cough."],
        ["Seen by Dr. Q. Public for 2.5 h, viral vs. Lyme."],
        ["Negative for H. Pylori and C. Diff."],
        ["No hepatitis B.", " ", "Lung and colon cancer."],
        ["Seen by Dr. X.", " ", "She is well."],
        ["HEART: regular", "\r\n", "LUNGS: clear"],
        ["Denies wrist or\r\nelbow pain."],
        ["She reports a week of dull pain over the left wrist\nand elbow."],
        ["Smoker: no", "\n", "Alcohol: yes"],
    ],
)
def test_sentences(parts):
    text = "".join(parts)
    assert [text[begin:end] for begin, end in analyse(text, Knowledge()).sentences] == parts[::2]
