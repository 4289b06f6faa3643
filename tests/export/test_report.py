import shutil

import pytest
from export_support import TEXT, enriched, entity, export, link, problems, write
from lxml import html
from playwright.sync_api import sync_playwright
from xmi_support import at, xmi

from cas_annotators.export.report import writer

MARKUP = '</script><script>window.ran=1</script><img src=x onerror="window.ran=1"><!-- {{ 7*7 }} &amp;'


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Debian's package chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--host-resolver-rules=MAP * ~NOTFOUND"])


@pytest.fixture
def index(browser, tmp_path):
    """Opens the report of some files. The pages must log nothing and load nothing but themselves."""
    page, noise = browser.new_page(offline=True), []
    page.on("console", noise.append)
    page.on("pageerror", noise.append)
    page.on("request", lambda request: request.is_navigation_request() or noise.append(request.url))

    def open_index(files):
        assert export(write(tmp_path / "in", files), "-f", "html", "-o", tmp_path / "out").exit_code == 0
        page.goto((tmp_path / "out/index.html").as_uri())
        return page

    yield open_index
    page.close()
    assert noise == []


@pytest.fixture
def visit(index):
    return lambda name, data: follow(index({name: data}), "#files td a")


def follow(page, selector):
    with page.expect_navigation():
        page.locator(selector).first.click()
    return page


def lit(page, name="lit"):
    return page.locator(f"#text span.{name}").all_text_contents()


def column(page, number, table="findings"):
    return page.locator(f"#{table} td:nth-child({number}){' a' * (number == 1)}").all_text_contents()


def test_choosing_a_mention_lights_its_chain_and_tells_the_rule(visit):
    page = visit("ward 1/a#?%.xmi", enriched())
    assert (page.text_content("#text"), lit(page)) == (TEXT, [])
    page.get_by_role("button", name="it", exact=True).click()
    assert lit(page) == ["breast", "cancer", "The tumor", "it"]
    assert "Rule “pronoun”. It is a pronoun" in page.text_content("#chosen")
    assert "breast cancer (C0006142)" in page.text_content("#chosen")
    page.locator("#text .term[data-text='ovarian cancer']").click()
    assert "".join(lit(page)) == "ovarian cancer"
    page.locator("#chosen .item", has_text="breast cancer").click()
    assert "Rebuilt from “breast and ovarian cancer”, confidence 0.90" in page.text_content("#chosen")
    page.locator("mark", has_text="fever").press("Enter")
    assert (lit(page), lit(page, "cue")) == (["fever"], ["No"])
    assert "NegatedCue“No”UpstreamNot negated" in page.text_content("#chosen")
    page.locator("#overruled .item", has_text="gout").click()
    assert "Family member (father)Cue“father”UpstreamThe patient's" in page.text_content("#chosen")
    page.keyboard.press("Escape")
    assert lit(page) == lit(page, "cue") == []
    follow(page, "text=All notes")
    assert page.locator(".totals dd").all_text_contents() == ["1", "5", "2", "1", "2", "2"]


def test_the_index_finds_sorts_and_leads_to_the_words(index):
    text = "Café wrist or hand pain."
    ours = {"expression": [5, 23], "rule": "tagger", "fragments": [[5, 10], [19, 23]]}
    doubted = xmi(
        text, entity(text, "wrist or hand pain", resolvedText="wrist pain", confidence=0.61, **ours), clamp=True
    )
    page = index({"a.xmi": enriched(), "b.xmi": doubted})
    assert column(page, 1) == ["breast cancer", "ovarian cancer", "She", "breast cancer", "wrist pain"]
    page.get_by_text("Least sure first").click()
    assert column(page, 5) == ["0.61", "0.90", "0.90", "", ""]
    page.get_by_role("button", name="Confidence").click()
    assert column(page, 5) == ["0.90", "0.90", "0.61", "", ""]
    page.locator("#findings th").first.click()
    assert column(page, 1) == ["breast cancer", "breast cancer", "ovarian cancer", "She", "wrist pain"]
    for words, found in (
        ("TUMOR", ["breast cancer"]),
        ("c0006142", ["breast cancer"] * 2),
        ("b.xmi pain", ["wrist pain"]),
    ):
        page.fill("#search", words)
        assert column(page, 1) == found
    assert column(page, 1, "files") == ["b.xmi"]
    page.fill("#search", "father")
    page.locator("#views").get_by_text("Overruled").click()
    assert column(page, 1) == ["gout"]
    assert "upstream: the patient's; cue: “father”" in page.text_content("#findings")
    assert lit(follow(page, "#findings td a"), "chosen") == ["gout"]
    page.go_back()
    assert (page.input_value("#search"), column(page, 1)) == ("father", ["gout"])


def test_a_long_table_comes_in_pages(index):
    page = index({f"{number}.xmi": problems("gout", "gout") for number in range(60)})
    page.locator("#files th").first.click()
    page.get_by_role("button", name="Later").click()
    assert column(page, 1, "files") == [f"{number}.xmi" for number in range(50, 60)]


@pytest.mark.parametrize("media", ["screen", "print"])
def test_each_status_has_a_look_that_needs_no_colour(visit, media):
    text = "Gout. No fever. Possible angina. Call if rash. History of asthma. Her mother has acne. Her friend has flu."
    names = ("Gout", "fever", "angina", "rash", "asthma", "acne", "flu")
    page = visit("a.xmi", problems(text, *names))
    page.emulate_media(media=media)
    look = """e => [
        [...e.querySelectorAll('.sign')].filter(s => s.offsetWidth).map(s => s.dataset.sign).join(' '),
        ['borderTopStyle', 'borderLeftStyle'].map(name => getComputedStyle(e)[name]).join(),
    ]"""
    signs, lines = zip(*(page.locator("mark", has_text=name).evaluate(look) for name in names), strict=True)
    assert signs == ("", "no ≠", "? ≠", "if ≠", "past", "mother ≠", "other ≠")
    assert len(set(lines)) == len(names)
    assert page.locator(".legend .sign:visible").count() == 8


def diary(days):
    text = "It is gout.\nShe is well today, and has no complaint.\n" * days
    people = (f'clamp:ClampNameEntityUIMA {at(text, "She", day)} semanticTag="person"' for day in range(days))
    return xmi(text, *people, *(link(11 + day, 10 + day, "patient") for day in range(days - 1)), clamp=True)


def is_in(inner, outer):
    return outer["y"] - 1 <= inner["y"] and inner["y"] + inner["height"] <= outer["y"] + outer["height"] + 1


@pytest.mark.parametrize("width", [375, 800, 1280])
def test_keys_walk_a_chain_and_the_card_covers_nothing(visit, width):
    page = visit("a.xmi", diary(60))
    page.set_viewport_size({"width": width, "height": 600})
    page.locator("mark").nth(30).click()
    for keys, place in (("", 31), ("n", 32), ("pp", 30), ("n" * 31, 1), ("p", 60), ("kkj", 59)):
        page.keyboard.type(keys)
        assert f"Chain: {place} of 60" in page.text_content("#chosen")
        word, card, members = (page.locator(s).bounding_box() for s in ("#text .chosen", "#chosen", ".members"))
        assert is_in(word, {"y": 0, "height": 600 if word["x"] + word["width"] < card["x"] else card["y"]})
        assert is_in(page.locator(".members .chosen").bounding_box(), members)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    page.get_by_role("button", name="Close").click()
    assert lit(page) == []


def test_choosing_from_the_list_does_not_move_it(visit):
    page = visit("a.xmi", enriched())
    term = page.locator("#terms .item").last
    before = term.bounding_box()
    term.dblclick()
    assert (term.bounding_box(), page.text_content("h2.title")) == (before, "ovarian cancer")


def test_the_header_counts_what_the_list_shows(visit):
    text = "breast and ovarian cancer"
    reading = entity(text, text, resolvedText="breast cancer", fragments=[[0, 6], [19, 25]], expression=[0, 25])
    page = visit("a.xmi", xmi(text, reading, entity(text, "ovarian cancer"), clamp=True))
    assert ("1 rebuilt term " in page.text_content("header"), page.locator("#terms .item").count()) == (True, 1)


def test_a_pronoun_inside_a_longer_mention_can_be_chosen(visit):
    text = "She has pain in her knee."
    people = (entity(text, words, "person", foundBy="cas-annotators") for words in ("She", "her"))
    page = visit("a.xmi", xmi(text, *people, entity(text, "pain in her knee"), link(11, 10, "patient"), clamp=True))
    page.locator("#text").get_by_text("her", exact=True).click()
    assert lit(page) == ["She", "her"]
    page.locator("#text").get_by_text("knee").click()
    assert page.text_content("h2.title") == "pain in her knee"


def test_notes_lead_to_each_other_and_a_mention_has_an_address(index):
    page = follow(index({"a.xmi": enriched(), "b/#.xmi": enriched(), "c.xmi": enriched()}), "#files td a")
    assert page.locator("[rel=prev]").count() == 0
    assert follow(page, "text=Next note").text_content("h1") == "b/#.xmi"
    for key, name in (("]", "c.xmi"), ("[", "b/#.xmi")):
        with page.expect_navigation():
            page.keyboard.press(key)
        assert page.text_content("h1") == name
    page.locator("mark", has_text="fever").click()
    address = page.get_by_role("link", name="Link").evaluate("e => e.href")
    page.goto("about:blank")
    page.goto(address)
    assert lit(page, "chosen") == ["fever"]


def test_note_text_stays_text(index):
    text = f"{MARKUP}</noscript>\r\n\U0001f600 gout"
    entities = (
        entity(text, MARKUP, cui="C0000001", umlsCuiDesc=MARKUP, resolvedText=MARKUP, subject=MARKUP),
        entity(text, "gout"),
    )
    name = "<img src=x onerror='window.ran=1'>.xmi"
    page = index({name: xmi(text, *entities, link(11, 10, MARKUP), clamp=True)})
    assert (column(page, 1)[0], column(page, 1, "files"), page.locator("img").count()) == (MARKUP, [name], 0)
    follow(page, "#files td a").locator("mark", has_text="gout").click()
    assert lit(page) == [MARKUP, "gout"]
    page.locator("#text .term").click()
    assert (page.text_content("h1"), page.text_content("#text"), page.text_content("h2.title")) == (name, text, MARKUP)
    assert (page.evaluate("window.ran"), page.locator("img").count(), page.locator("script").count()) == (None, 0, 2)


@pytest.mark.parametrize("notes", [2, 3, 6, 7])
def test_the_index_of_a_huge_batch_comes_in_parts(tmp_path, monkeypatch, notes):
    monkeypatch.setattr(writer, "NOTES_PER_PAGE", 2)
    write(tmp_path / "in", {f"{number}.xmi": problems("gout", "gout") for number in range(notes)})
    export(tmp_path / "in", "-f", "html", "-o", tmp_path)
    assert html.parse(tmp_path / "index.html").xpath("string(//dd[@id='notes'])") == str(notes)
    listed, following = [], ["index.html"]
    while following:
        page = html.parse(tmp_path / following[0])
        for name in page.xpath("//li/a/@href"):
            assert html.parse(tmp_path / name).xpath("//header/a/@href") == [f"../{following[0]}"]
            listed.append(name)
        following = page.xpath("//a[@rel='next']/@href")
    assert listed == [f"notes/{number}.html" for number in range(notes)]
