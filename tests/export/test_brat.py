from export_support import TEXT, enriched, export, problems, write


def test_readings_are_discontinuous_and_chains_are_equivalences(tmp_path):
    export(write(tmp_path / "in", {"a.xmi": enriched()}), "-f", "brat", "-o", tmp_path / "out")
    lines = (tmp_path / "out/a.ann").read_text().splitlines()
    assert (tmp_path / "out/a.txt").read_text() == TEXT
    assert set(lines) >= {
        "T3\tDisorder 8 14;27 33\tbreast cancer",
        "N1\tReference T3 UMLS:C0006142\tBreast cancer",
        '#3\tAnnotatorNotes T3\tRead as "breast cancer" (tagger, confidence 0.9).',
        "A1\tNegated T5",
        "*\tEquiv T3 T6 T7",
        "*\tEquiv T1 T8",
    }
    declared = (tmp_path / "out/annotation.conf").read_text().split()
    assert all(line.split()[1] in declared for line in lines if line[0] in "TA*")
    assert any(line.endswith("\tSubject T9 family_member") for line in lines)


def test_offsets_count_characters_and_no_fragment_crosses_a_line(tmp_path):
    text = "\U0001f600 chest \r\n\twall  pain\u2028now"
    export(write(tmp_path / "in", {"a.xmi": problems(text, text[2:])}), "-f", "brat", "-o", tmp_path / "out")
    assert (tmp_path / "out/a.txt").read_bytes().decode() == text
    assert (tmp_path / "out/a.ann").read_bytes() == b"T1\tDisorder 2 7;11 21;22 25\tchest wall  pain now\n"


def test_corrections_are_never_overwritten(tmp_path):
    arguments = write(tmp_path / "in", {"a.xmi": enriched(), "b.xmi": enriched()}), "-f", "brat", "-o", tmp_path / "out"
    assert export(*arguments).exit_code == export(*arguments).exit_code == 0
    write(tmp_path / "out", {"a.ann": b"corrected", "annotation.conf": b"edited"})
    result = export(*arguments)
    assert (result.exit_code, result.stderr.count("may hold corrections")) == (1, 1)
    assert [(tmp_path / "out" / name).read_text() for name in ("a.ann", "annotation.conf")] == ["corrected", "edited"]
