import pytest

from cas_annotators.ellipsis.fixed import FixedTerms
from cas_annotators.ellipsis.inword import find_in_word, slash_coordinates
from cas_annotators.ellipsis.parse import Parse
from cas_annotators.ellipsis.rebuild import MOST_READINGS, rebuild
from cas_annotators.lexicon.knowledge import Knowledge

KNOWLEDGE = Knowledge()


def parsed(marked):
    """Read `{[a] and [b]}`: braces hold a coordination, square brackets its conjuncts."""
    text, opened, starts, coordinations = "", [], [], []
    for character in marked:
        if character == "{":
            opened.append([])
        elif character == "}":
            coordinations.append(tuple(opened.pop()))
        elif character == "[":
            starts.append(len(text))
        elif character == "]":
            opened[-1].append((starts.pop(), len(text)))
        else:
            text += character
    return text, Parse(0, len(text), tuple(coordinations))


def readings(text, parse):
    return "|".join(reading.text for reading in rebuild(text, parse, KNOWLEDGE))


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("{[Colon] and [RECTAL]}\n  polyps", "Colon polyps|RECTAL polyps"),
        ("An MRI of the {[knee] and [the hip]}", "MRI of knee|MRI of hip"),
        ("{[old] or [new]} {[rib] or [hip]} pain", "old rib pain|old hip pain|new rib pain|new hip pain"),
        ("{[fever] and [{[arm] or [leg]} pain]}", "fever|arm pain|leg pain"),
        ("{[{[arm] or [leg]} pain] and [fever]}", "arm pain|leg pain|fever"),
        ("vitamin {[A] and [E]} levels", "vitamin A levels|vitamin E levels"),
        ("hepatitis {[a] or [b]} vaccine", "hepatitis a vaccine|hepatitis b vaccine"),
        ("{[vitamin a] or [zinc]} intake", "vitamin a intake|zinc intake"),
        ("{[ER] and [HER 2]} status", "ER status|HER 2 status"),
        ("no {[rib] or [hip]} pain with no cause", "rib pain with no cause|hip pain with no cause"),
        ("{[renal] or [any other]} disease", "renal disease|other disease"),
        ("{[hypo-] or [hyperkalemia]}", "hypokalemia|hyperkalemia"),
        ("{[hypo-] or [hyper]}kalemia", "hypokalemia|hyperkalemia"),
        ("{[pre], [intra] and [postoperative]} care", "preoperative care|intraoperative care|postoperative care"),
        ("{[pre-] and [post-operative]} care", "pre-operative care|post-operative care"),
        ("{[pre] and [post]} void volume", "pre void volume|post void volume"),
        ("{[renal], [hypo-] or [hyperthyroid]} state", "renal state|hypothyroid state|hyperthyroid state"),
        ("{[post] and [bilateral]} plates", "post plates|bilateral plates"),
        ("{[IL-1-] and [IL-18-mediated]}", "IL-1-mediated|IL-18-mediated"),
        ("{[IL-1-] and [IL-18]}-mediated", "IL-1-mediated|IL-18-mediated"),
        ("{[5-] and [10-year-old]} boys", "5-year-old boys|10-year-old boys"),
        ("{[CD5-] and [CD10-]} cells", "CD5- cells|CD10- cells"),
        ("{[interferon-alpha] and [-beta]}", "interferon-alpha|interferon-beta"),
        ("interferon-{[alpha] and [-beta]}", "interferon-alpha|interferon-beta"),
        ("{[TNF-alpha] or [beta]}", "TNF-alpha|TNF-beta"),
        ("{[HSV-1] and [2]}", "HSV-1|HSV-2"),
        ("{[C4-5] and [5-6]} fusion", "C4-5 fusion|C5-6 fusion"),
        ("bases {[-12] and [-40]}", "bases -12|bases -40"),
        ("{[colon] (and [rectal]}) polyps", "colon polyps|rectal polyps"),
        ("{[rib] or [Rib]} pain", "rib pain"),
    ],
)
def test_readings(marked, expected):
    assert readings(*parsed(marked)) == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("CT of the {[chest] and [neck]}", [["CT of", "chest"], ["CT of", "neck"]]),
        ("{[colon] and [rectal]} polyps", [["colon", "polyps"], ["rectal polyps"]]),
        ("{[hypo-] or [hyperkalemia]}", [["hypo", "kalemia"], ["hyperkalemia"]]),
        ("T{[1]-[3]} cancer", [["T1", "cancer"], ["T1-3 cancer"], ["T", "3 cancer"]]),
    ],
)
def test_fragments(marked, expected):
    text, parse = parsed(marked)
    assert [[text[b:e] for b, e in r.fragments] for r in rebuild(text, parse, KNOWLEDGE)] == expected


def test_readings_are_bounded():
    text, parse = parsed(" ".join(f"{{[x{i}] or [y{i}]}}" for i in range(40)))
    assert len(rebuild(text, parse, KNOWLEDGE)) == MOST_READINGS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("BRCA1/2 testing", "BRCA1 testing|BRCA2 testing"),
        ("HPV 16/18", "HPV 16|HPV 18"),
        ("CYP3A4/5", "CYP3A4|CYP3A5"),
        ("PD-L1/2", "PD-L1|PD-L2"),
        ("GATA1/2/3", "GATA1|GATA2|GATA3"),
        ("type I/II fibers", "type I fibers|type II fibers"),
        ("T1-3 rectal cancer", "T1 rectal cancer|T2 rectal cancer|T3 rectal cancer"),
        ("hepatitis B/C", "hepatitis B|hepatitis C"),
        ("pT2-3", "pT2|pT3"),
        ("stage I-III melanoma", "stage I melanoma|stage II melanoma|stage III melanoma"),
    ],
)
def test_in_word(text, expected):
    found = find_in_word(text, (0, len(text)), KNOWLEDGE)
    assert readings(text, Parse(0, len(text), tuple(found))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "120/80",
        "BP120/80",
        "on 1/2/2020",
        "seen1/2/20",
        "s/p",
        "L4-5 disc",
        "L4/5 disc",
        "T1-2 disc",
        "T2-4 vertebral cancer",
        "T3-4 from her cancer",
        "2-3 days",
        "grade 2/6",
        "grade I/IV",
        "grade II-III changes",
        "stage II-III cancer",
        "T2/FLAIR",
        "5 mg/dL",
        "RUE4/5",
        "POD1/2",
        "take 1/2 tablet",
        "gave her 1/2",
        "IV 1/2 normal saline",
        "Percocet 5/325",
        "S1/2",
        "nerves II-XII",
        "stage 2/4",
    ],
)
def test_left_alone(text):
    assert find_in_word(text, (0, len(text)), KNOWLEDGE) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, True) for text in ["arm/leg pain", "arm / leg pain", "EEG/EMG"]),
        *((text, False) for text in ["s/p", "w/ pain", "mg/dL", "packs/day", "120 / 80", "L5/S1", "AST/ALT ratio"]),
    ],
)
def test_slashes(text, expected):
    assert slash_coordinates(text, text.index("/"), KNOWLEDGE) is expected


@pytest.mark.parametrize(
    ("text", "conjunction", "expected"),
    [
        ("had Hand, Foot, and Mouth disease", ", and", "Hand, Foot, and Mouth disease"),
        ("had hand, foot and mouth disease", ",", "hand, foot and mouth disease"),
        ("two incisions & drainage of it", "&", "incisions & drainage"),
        ("bad salt and water loss", "and", "salt and water loss"),
        ("incision or drainage", "or", None),
        ("head and neck pain", "and", None),
        ("vitamins D and C", "and", None),
        ("fever and incision and drainage", "and", None),
        ("a clean incision. And drainage", "And", None),
    ],
)
def test_fixed_terms(text, conjunction, expected):
    begin = text.index(conjunction)
    span = FixedTerms(KNOWLEDGE, "salt and water loss".__eq__).around(text, (begin, begin + len(conjunction)))
    assert (span and text[slice(*span)]) == expected
