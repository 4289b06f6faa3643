import shutil

import pytest
from export_support import TEXT, enriched, entity, export, link, problems, write
from lxml import html
from playwright.sync_api import sync_playwright
from xmi_support import xmi

from cas_annotators.export import report

MARKUP = '</script><script>window.ran=1</script><img src=x onerror="window.ran=1"><!-- {{ 7*7 }} &amp;'


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Debian's package chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--host-resolver-rules=MAP * ~NOTFOUND"])


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the report of a file from its index. The pages must log nothing and load nothing but themselves."""
    page, noise = browser.new_page(offline=True), []
    page.on("console", noise.append)
    page.on("pageerror", noise.append)
    page.on("request", lambda request: request.is_navigation_request() or noise.append(request.url))

    def open_note(name, data):
        assert export(write(tmp_path / "in", {name: data}), "-f", "html", "-o", tmp_path / "out").exit_code == 0
        page.goto((tmp_path / "out/index.html").as_uri())
        page.locator("td a").click()
        page.wait_for_url("**/notes/**")
        return page

    yield open_note
    page.close()
    assert noise == []


def lit(page):
    return page.locator("#text span.lit").all_text_contents()


def test_choosing_a_mention_lights_its_chain_and_tells_the_rule(visit):
    page = visit("ward 1/a#?%.xmi", enriched())
    assert (page.text_content("#text"), lit(page)) == (TEXT, [])
    page.get_by_role("button", name="it", exact=True).click()
    assert lit(page) == ["breast", "cancer", "The tumor", "it"]
    assert (
        page.locator("#text span.chosen").evaluate("e => getComputedStyle(e).backgroundColor") == "rgb(255, 226, 122)"
    )
    assert "Rule “pronoun”. It is a pronoun" in page.text_content("#chosen")
    assert "breast cancer (C0006142)" in page.text_content("#chosen")
    page.locator("#text .term[data-text='ovarian cancer']").click()
    assert "".join(lit(page)) == "ovarian cancer"
    page.locator("#chosen .item", has_text="breast cancer").click()
    assert "Rebuilt from “breast and ovarian cancer”" in page.text_content("#chosen")
    page.locator("mark", has_text="fever").press("Enter")
    assert lit(page) == ["fever"]
    assert "NegatedUpstreamNot marked as negated" in page.text_content("#chosen")
    page.keyboard.press("Escape")
    assert lit(page) == []
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.get_by_text("All notes").click()
    page.wait_for_url("**/index.html")
    assert page.locator(".totals dd").all_text_contents() == ["1", "5", "2", "1", "2"]


def test_note_text_stays_text(visit):
    text = f"{MARKUP} \U0001f600 gout"
    entities = (
        entity(text, MARKUP, cui="C0000001", umlsCuiDesc=MARKUP, resolvedText=MARKUP, subject=MARKUP),
        entity(text, "gout"),
    )
    name = "<img src=x onerror='window.ran=1'>.xmi"
    page = visit(name, xmi(text, *entities, link(11, 10, MARKUP), clamp=True))
    page.locator("mark", has_text="gout").click()
    assert lit(page) == [MARKUP, "gout"]
    page.locator("#text .term").click()
    assert (page.text_content("h1"), page.text_content("#text"), page.text_content("h2.title")) == (name, text, MARKUP)
    assert (page.evaluate("window.ran"), page.locator("img").count(), page.locator("script").count()) == (None, 0, 2)


@pytest.mark.parametrize("notes", [2, 3, 6, 7])
def test_the_index_comes_in_pages(tmp_path, monkeypatch, notes):
    monkeypatch.setattr(report, "NOTES_PER_PAGE", 2)
    write(tmp_path / "in", {f"{number}.xmi": problems("gout", "gout") for number in range(notes)})
    export(tmp_path / "in", "-f", "html", "-o", tmp_path)
    assert html.parse(tmp_path / "index.html").xpath("string(//dd[@id='notes'])") == str(notes)
    listed, following = [], ["index.html"]
    while following:
        page = html.parse(tmp_path / following[0])
        for name in page.xpath("//td/a/@href"):
            assert html.parse(tmp_path / name).xpath("//header/a/@href") == [f"../{following[0]}"]
            listed.append(name)
        following = page.xpath("//a[@rel='next']/@href")
    assert listed == [f"notes/{number}.html" for number in range(notes)]
