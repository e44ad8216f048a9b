"""Times the review page and `agree` on an hour's simulated score, in Chromium.

python -m benchmarks.review              the table
python -m benchmarks.review PICTURE.png  the README's screenshot instead
"""

import io
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import facialscore

from . import simulate
from .process import measure

COMMAND = [sys.executable, "-m", "facialscore"]
SETTLE = "import('./coding.js').then(({ inTurn }) => inTurn(() => {}))"
PAN = """async (seconds) => {
  const { frame } = await import('./layout.js');
  const stamps = [];
  for (let n = 0; n < 120; n++) {
    frame((n * seconds) / 200, seconds);
    stamps.push(await new Promise(requestAnimationFrame));
  }
  return (stamps.length - 1) * 1000 / (stamps.at(-1) - stamps[0]);
}"""
EDIT = """async () => {
  const { create } = await import('./editing.js');
  const start = performance.now();
  await create(Math.random() * 100, 100);
  return performance.now() - start;
}"""


def scored(folder, seconds, **how):
    table = Path(folder, "simulated.csv")
    simulate.write(table, *simulate.simulate(seconds, 30, seed=1, **how))
    facialscore.score(table, path := table.with_suffix(".score.json"))
    return path


@contextmanager
def opened(page, path):
    """Yields the seconds until the link is printed, and from there until the page is drawn."""
    start = time.perf_counter()
    command = [*COMMAND, "review", path, "--coder", "coder1", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            url = server.stdout.readline().decode().strip()
            serving = time.perf_counter()
            page.goto(url)
            page.wait_for_selector("figure:visible")
            page.evaluate("new Promise(requestAnimationFrame)")
            yield serving - start, time.perf_counter() - serving
        finally:
            server.terminate()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        page.evaluate(SETTLE)


def table(page, folder):
    path, openings = scored(folder, 3600), []
    for _ in range(3):
        with opened(page, path) as seconds:
            openings.append(seconds)
    serving, drawing = min(openings, key=sum)
    rows = {"From the command to the drawn page": f"{serving + drawing:.2f} s"}
    rows["Of that, in the browser"] = f"{drawing:.2f} s"
    with opened(page, path):
        page.get_by_text("Landmarks only").wait_for()
        start = time.perf_counter()
        press(page, "Shift+Enter", "Escape")
        rows["Labelling all smiles"] = f"{1000 * (time.perf_counter() - start):.0f} ms"
        press(page, "v")
        page.wait_for_load_state("networkidle")
        for name, seconds in ("30 s", 30), ("half the hour", 1800):
            rate = page.evaluate(PAN, seconds)
            rows[f"Panning {name}, with curves and ten loops"] = f"{rate:.0f} frames/s"
        edit = statistics.median(page.evaluate(EDIT) for _ in range(15))
        rows["An edit, until saved and shown"] = f"{edit:.0f} ms"
    rows["`agree`, coder against machine"] = f"{measure([*COMMAND, 'agree', path])[0]:.2f} s"
    print("| An hour's score | |\n|---|---|")
    print("\n".join(f"| {name} | {value} |" for name, value in rows.items()))


def picture(page, folder, output):
    with opened(page, scored(folder, 300, head_degrees=1.5)):
        page.get_by_text("Landmarks only").wait_for()
        page.get_by_label("Query").fill("find m = mouth.smile where m.duration > 1s")
        page.get_by_label("Query").press("Enter")
        page.get_by_text("Matches").wait_for()
        press(page, "Space", "4", "a", *"6+12C", "Enter", "PageUp", "v", "ArrowUp", ".", ".")
        press(page, *["Shift+ArrowRight"] * 3)
        page.wait_for_timeout(1000)
        Image.open(io.BytesIO(page.screenshot())).convert("RGB").quantize(256).save(
            output, optimize=True
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        picture(page, folder, sys.argv[1]) if sys.argv[1:] else table(page, folder)
