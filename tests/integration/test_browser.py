"""The review page and the report, in Chromium, against a real server."""

import base64
import os
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from making import ASPIRIN, CAFFEINE, PAPER, drawing, encoded, pdf
from manual import examples
from playwright.sync_api import expect, sync_playwright

from chemner.output import write

expect.set_options(timeout=60_000)
SEND_FILE = """([kind, name, content]) => {
  const data = new DataTransfer();
  data.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], name));
  const event = kind === "paste" ? new ClipboardEvent(kind, { clipboardData: data })
    : new DragEvent(kind, { dataTransfer: data });
  document.dispatchEvent(event);
}"""


@pytest.fixture(scope="module")
def address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen(
        [sys.executable, "-m", "chemner", "serve", "--port", str(port)]
    ) as server:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield f"http://localhost:{port}"
        server.terminate()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, address):
    page = browser.new_page()
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(address)
    yield page
    page.close()
    assert not errors


def send(page, kind, name, content):
    page.evaluate(SEND_FILE, [kind, name, base64.b64encode(content).decode()])
    return page.frame_locator("iframe")


def test_typed_text_is_highlighted_and_stays_text(page):
    text = "=1+1 <script>document.title = 'hacked'</script> <b>and</b> toluene"
    page.get_by_label("Text").fill(text)
    page.get_by_role("button", name="Find chemicals").click()
    report = page.frame_locator("iframe")
    expect(report.locator(".text")).to_have_text(text)
    expect(report.locator("mark")).to_have_text(["toluene"])


def test_a_pasted_screenshot_is_read(page):
    report = send(page, "paste", "image.png", encoded(drawing(CAFFEINE)))
    expect(report.locator("figure code")).to_have_text(CAFFEINE)


@pytest.mark.parametrize("width", [375, 1280])
def test_a_dropped_pdf_gives_the_report_and_its_downloads(page, width):
    page.set_viewport_size({"width": width, "height": 900})
    report = send(page, "drop", "paper.pdf", PAPER.read_bytes())
    expect(report.locator("figure")).to_have_count(4)
    for html in (page.locator("html"), report.locator("html")):
        assert html.evaluate("html => html.scrollWidth <= html.clientWidth")
    assert report.locator("img").evaluate_all("all => all.every(image => image.naturalWidth > 0)")
    report.get_by_role("button", name="Drawn").click()
    report.get_by_role("button", name="Drawn").click()
    expect(report.locator("tbody tr").first.locator("[data-column=Drawn]")).to_have_text("1")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert ASPIRIN in download.value.path().read_text(encoding="utf-8")
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/page-{width}.png", full_page=True)


def test_a_bad_file_is_explained(page):
    page.set_input_files(
        "input[type=file]", {"name": "<i>x.pdf", "mimeType": "application/pdf", "buffer": b"no"}
    )
    expect(page.get_by_role("status")).to_contain_text("<i>x.pdf: named .pdf, but damaged")


def test_the_saved_report_filters_sorts_and_links(page, paper, hostile, tmp_path):
    write([paper, hostile], tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert page.evaluate("window.hacked") is None
    article = page.locator("article").first
    rows = article.locator("tbody tr:visible")
    article.get_by_role("button", name="Confidence").click()
    scores = list(map(float, article.locator("tbody .score").all_inner_texts()))
    assert scores == sorted(scores) and len(scores) == len(paper.compounds)
    article.get_by_label("Doubtful only").check()
    expect(rows).to_have_count(sum(compound.confidence < 0.8 for compound in paper.compounds))
    article.get_by_label("Doubtful only").uncheck()
    article.get_by_label("Filter").fill("aspirin")
    expect(rows).to_have_count(1)
    rows.locator(".find").click()
    expect(article.locator("mark.chosen")).to_have_text(["2-acetoxybenzoic acid", "aspirin", "2"])


def test_small_requests_are_answered_while_long_pdfs_are_read(address):
    long = pdf(*[[(50, 100, "We took aspirin."), (50, 200, drawing(ASPIRIN))]] * 25)
    with ThreadPoolExecutor(5) as threads:
        slow = [
            threads.submit(httpx.post, f"{address}/api/extract", content=long, timeout=600)
            for _ in range(5)
        ]
        answers = [
            httpx.post(f"{address}/api/tag", json={"text": "toluene"}, timeout=600)
            for _ in range(10)
        ]
        assert not any(request.done() for request in slow)
    assert all(answer.json()["mentions"] for answer in answers)
    assert [len(request.result().json()["structures"]) for request in slow] == [25] * 5


def test_the_docs_examples(address, clone):
    commands = examples("docs/server.md", "sh").replace("http://localhost:8000", address)
    output = subprocess.check_output(["bash", "-e", "-c", commands], text=True)
    assert "aspirin" in output and CAFFEINE in output and ASPIRIN in output
