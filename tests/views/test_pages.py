import base64
import html
import json
import re
import shutil
import subprocess
from html.parser import HTMLParser

import numpy as np
import pytest

import facialscore
from facialscore.views import pages

MARKUP = '</script></template><img src=x onerror="alert(1)">{{ 7*7 }}'


class Page(HTMLParser):
    def __init__(self, scores, folder, **choices):
        super().__init__()
        self.path, self.tags, self.texts = folder / "page.html", [], []
        facialscore.report(scores, self.path, **choices)
        self.source = self.path.read_text("utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text.strip())

    @property
    def scores(self):
        return [json.loads(text) for text in self.texts if text.startswith('{"window"')]


def test_a_page_holds_the_score(face, tmp_path):
    score = face(lost=2)
    page = Page(score, tmp_path)
    mouth = page.scores[0]["staves"][0]
    assert mouth["events"]["begin"] == [0.4, 2.4, 4.4]
    steps = np.frombuffer(base64.b64decode(mouth["lines"][0]["values"]), "<u2")
    values = np.where(steps < 65535, steps / 65534 * (mouth["high"] - mouth["low"]), np.nan)
    wanted = score.curves["mouth.width"].values - 0.5
    np.testing.assert_allclose(values + mouth["low"], wanted, atol=1e-5)
    assert {"ab12", "visit.mp4"} <= set(page.texts)
    assert "patients" not in page.source


@pytest.mark.parametrize("count", [1, 2])
def test_nothing_is_loaded_and_text_stays_text(annotated, tmp_path, count):
    scores = [annotated([(MARKUP, 0, 1, MARKUP)], MARKUP + "!" * n) for n in range(count)]
    page = Page(scores, tmp_path)
    addresses = [given[key] for _, given in page.tags for key in ("src", "href") if key in given]
    assert all(each.startswith(("data:", "#")) for each in addresses)
    assert not re.search(r"https?:|url\(", page.source)
    assert [tag for tag, _ in page.tags].count("img") == 1
    assert MARKUP in page.texts
    assert [each["staves"][0]["intervals"]["label"] for each in page.scores] == [[MARKUP]] * count


def test_outliers_are_packed_first(face, tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "BUDGET", 15_000)
    page = Page([face("fine"), face("lost", lost=4)], tmp_path)
    assert [given["data-name"] for tag, given in page.tags if tag == "template"] == ["lost"]
    assert "fine" in page.texts and "--each html" in page.source


def in_a_browser(page, fragment=""):
    """The document, once its script has run."""
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    flags += ["--enable-logging=stderr", f"--user-data-dir={page.path.parent / 'profile'}"]
    command = ["chromium", *flags, page.path.as_uri() + fragment]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
    assert "CONSOLE" not in done.stderr
    return done.stdout


def test_a_browser_opens_a_recording_of_a_sheet(face, annotated, tmp_path):
    second = facialscore.merge([face("second", lost=2), annotated([("a", 1, 3, MARKUP)], "second")])
    shown = in_a_browser(Page([face("first"), second], tmp_path), "#r1")
    assert '<h1 id="name">second</h1>' in shown
    assert re.search(r'<canvas id="staves"[^>]* height="\d{3}"', shown)
    rows = re.findall(r'<tr tabindex="0" data-span="[\d.,]+"><td>(.*?)</td></tr>', shown)
    assert [row.split("</td><td>") for row in rows][1::2] == [
        ["a", html.escape(MARKUP, quote=False), "", "1.000", "", "3.000", "2.000", ""],
        ["mouth", "smile", "", "4.400", "5.000", "6.000 <em>cut</em>", "1.600", ""],
    ]


def test_a_long_table_of_events_starts_closed(face, tmp_path):
    shown = in_a_browser(Page(face(seconds=2002), tmp_path))
    assert "<details>\n<summary><h2>Events <small>1,001</small>" in shown
    assert "data-span=" not in shown
