import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM_PATH = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = "<img src=x onerror=alert(1)>"

pytestmark = pytest.mark.skipif(not CHROMIUM_PATH, reason="chromium is not on PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM_PATH)


def test_entities_contexts_and_markup_are_shown_as_text(browser, start_server, tmp_path):
    (tmp_path / "names.tsv").write_text("Omar\t<i>LABEL</i>\t<u>ID</u>\tforced\n")
    (tmp_path / "corpus.txt").write_text("Omar <b>sang</b>\n")
    client = start_server([tmp_path / "corpus.txt"], [tmp_path / "names.tsv"], include_contexts=True)
    page, urls, errors = browser.new_page(), [], []
    page.on("request", lambda request: urls.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(str(client.base_url))
    page.get_by_label("Text").fill(f"😀😀\n\nOmar swam.\n\n{MARKUP}")
    page.get_by_role("button", name="Tag").click()

    sections = [page.locator(f"#{name}-retrieval") for name in ("without", "with")]
    for section in sections:
        expect(section.locator("mark", has_text="Omar")).to_have_text("Omar<i>LABEL</i>\xa0100%")
        shown_text = section.locator(".document").evaluate(
            "node => [...node.childNodes].map(child => (child.firstChild ?? child).textContent).join('')"
        )
        assert shown_text == page.get_by_label("Text").input_value()
    assert sections[0].bounding_box()["y"] == sections[1].bounding_box()["y"]
    sections[1].locator("mark", has_text="Omar").click()
    expect(page.locator("#details")).to_contain_text("Omar <b>sang</b>")
    expect(page.locator("#details")).to_contain_text("<u>ID</u>")
    sections[0].locator("mark", has_text="Omar").press("Enter")
    expect(page.locator("#details")).not_to_contain_text("sang")
    page.get_by_label("Close").click()
    expect(page.locator("#details")).to_be_hidden()
    page.get_by_role("button", name="Redact").click()
    expect(page.locator("#redaction")).to_contain_text("[<i>LABEL</i>_1]")

    assert page.locator("img, b, i, u").count() == 0
    assert errors == [] and all(url.startswith(str(client.base_url)) for url in urls)


def test_the_page_asks_for_the_token_and_keeps_contexts_private(browser, start_server):
    page = browser.new_page()
    page.goto(str(start_server(token="test-token").base_url))
    page.get_by_label("Text").fill("Omar swam.")
    for token, expected_status in [("wrong", "token is missing or wrong"), ("test-token", "1 entity")]:
        page.get_by_label("Token").fill(token)
        page.get_by_label("Text").press("Control+Enter")
        expect(page.get_by_role("status")).to_contain_text(expected_status)
    page.locator("#with-retrieval mark").click()
    expect(page.locator("#details")).to_contain_text("Contexts are private")
