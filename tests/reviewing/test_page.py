"""The page, in Chromium."""

import numpy as np
import polars as pl
import pytest

import facialscore
from facialscore.files import sha256
from tests.tracking import videos

expect = pytest.importorskip("playwright.sync_api").expect

SETTLE = "import('./coding.js').then(({ inTurn }) => inTurn(() => {}))"
PLACE = """async ([name, time]) => {
  const { view, xOf } = await import('./layout.js');
  const { x, y } = document.getElementById('staves').getBoundingClientRect();
  return [x + xOf(time), y + view.rows.find((row) => row.name === name).top + 10];
}"""
STRIPES = """() => {
  const canvas = document.getElementById('screen');
  const at = (n) => canvas.getContext('2d').getImageData(canvas.width * (n + 0.5) / 8, canvas.height / 2, 1, 1);
  return [...Array(8).keys()].reduce((sum, n) => sum + (at(n).data[0] > 127) * 2 ** n, 0);
}"""  # noqa: E501


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        page.evaluate(SETTLE)


def write(page, key, text):
    press(page, key)
    page.keyboard.type(text)
    press(page, "Enter")


def codes(path, *columns, tier="anna"):
    return facialscore.load(path).intervals.filter(tier=tier).select(columns).rows()


def test_a_coders_day(talk, launch, visit):
    before = facialscore.load(talk)
    smiles = before.events.filter(label="smile").select("begin", "end").rows()[:10]
    server = launch(talk)
    page = visit(server.url)
    page.get_by_label("Your name").fill("anna")
    page.keyboard.press("Enter")
    expect(page.locator("#title")).to_contain_text("mouth")
    expect(page.locator("#notice")).to_have_text("Landmarks only")

    write(page, "/", "find m = mouth.smiel")
    expect(page.get_by_role("alert").first).to_contain_text("Did you mean 'smile'")
    page.get_by_label("Query").fill("find m = mouth.smile limit 10")
    press(page, "Enter")
    expect(page.locator("figure:visible")).to_have_count(len(smiles))
    expect(page.locator("figure").nth(1)).to_have_class("current")  # they play in turn

    press(page, "Space", "2")
    write(page, "a", "6+L12C")
    expect(page.locator("figure.coded")).to_have_count(len(smiles) - 1)
    labels = [("AU12", "left", "C", "anna"), ("AU6", None, None, "anna")]
    labelled = [(*span, *label) for span in smiles if span != smiles[1] for label in labels]
    columns = "begin", "end", "label", "side", "intensity", "coder"
    assert codes(talk, *columns) == labelled
    assert codes(talk, "begin", "end", tier="anna_odd") == [smiles[1]]

    press(page, "Escape")
    end = smiles[0][1]
    page.mouse.move(*page.evaluate(PLACE, ["anna", end]))
    page.mouse.down()
    page.mouse.move(*page.evaluate(PLACE, ["anna", end + 1]), steps=3)
    page.mouse.up()
    page.evaluate(SETTLE)
    dragged = codes(talk, *columns)
    (moved,) = set(dragged) - set(labelled)
    assert moved[1] == pytest.approx(end + 1, abs=0.06)
    assert moved[1] in before.curves["mouth.width"].times
    press(page, "Control+z")
    assert codes(talk, *columns) == labelled
    press(page, "Control+y", "Enter")  # all are coded, so Enter must do nothing
    assert codes(talk, *columns) == dragged

    server.process.kill()
    press(page, "Delete")
    expect(page.locator("#saved")).to_have_text("Not saving")
    assert codes(talk, *columns) == dragged

    page = visit(launch(talk, "--coder", "anna").url)
    expect(page.get_by_role("button", name="AU12")).to_contain_text(str(len(smiles) - 1))
    with page.expect_download() as download:
        page.get_by_role("button", name="Export to ELAN").click()
    assert download.value.suggested_filename == "talk.eaf"
    download.value.save_as(elan := talk.with_name("talk.eaf"))
    assert sorted(codes(elan, *columns), key=str) == sorted(dragged, key=str)
    after = facialscore.load(talk)
    assert after.events.equals(before.events)
    assert after.intervals.head(len(before.intervals))[before.intervals.columns].equals(
        before.intervals
    )


def test_correcting_by_keyboard_in_two_tabs(talk, simulated, serve, visit):
    score = facialscore.load(talk)
    label, begin, end = score.events.filter(tier="mouth").select("label", "begin", "end").row(0)
    times = score.curves["mouth.width"].times
    frame = np.searchsorted(times, begin, "right") - 1
    server = serve(talk, coder="anna")
    page = visit(server.url)
    expect(page.locator("#notice")).to_have_text("Landmarks only")

    press(page, "ArrowDown", ".", "ArrowLeft", "i")
    assert codes(talk, "begin", "end", "label") == [(times[frame - 1], end, label)]
    press(page, "Shift+ArrowRight", "s")
    halves = [(times[frame - 1], times[frame + 9]), (times[frame + 9], end)]
    assert codes(talk, "begin", "end") == halves
    press(page, "ArrowUp", ",", "m")
    assert codes(talk, "begin", "end") == [(times[frame - 1], end)]
    write(page, "l", markup := "<img src=x onerror=alert(1)>")
    expect(page.locator("#groups")).to_contain_text(markup)
    assert not page.locator("img").count()

    # While this tab hears nothing, another relabels the code that it is about to delete.
    page.evaluate("Object.defineProperty(document, 'hidden', { value: true })")
    page.evaluate(SETTLE)
    other = visit(server.url)
    expect(other.locator("#groups")).to_contain_text(markup)
    press(other, ".")
    write(other, "l", "r14")
    press(page, "Delete")
    expect(page.locator("#message")).to_contain_text("changed in another tab")
    expect(page.locator("#groups")).to_contain_text("AU14")
    assert codes(talk, "label", "side") == [("AU14", "right")]
    page.close()

    # The open page follows a new scoring, and goes on coding.
    expect(other.locator("#groups")).to_contain_text("smile")
    facialscore.score(simulated, talk, smallest={"mouth.width": 5})
    expect(other.locator("#groups")).not_to_contain_text("smile")
    write(other, "n", "4B")
    assert sorted(codes(talk, "label", "intensity")) == [("AU14", None), ("AU4", "B")]


def test_a_folder_is_coded_across_its_recordings(talk, serve, visit):
    (other := talk.with_name("walk.score.json")).write_bytes(talk.read_bytes())
    count = len(facialscore.load(talk).events.filter(label="smile"))
    page = visit(serve(talk.parent, coder="anna", vocabulary=["12"]).url)
    page.get_by_role("button", name="smile").click()
    expect(page.locator("#said")).to_have_text(f"{2 * count} of {2 * count} left to code")
    press(page, "a", "1", "2", "Shift+Enter")
    expect(page.locator("#said")).to_have_text(f"0 of {2 * count} left to code")
    assert codes(talk, "label") == codes(other, "label") == [("12",)] * count
    press(page, "r", "Control+z")
    expect(page.get_by_label("Recording", exact=True)).to_have_value("walk")
    assert codes(talk, "label") == codes(other, "label") == []


@pytest.mark.parametrize(
    ("name", "how", "converted", "scale"),
    [
        ("played.mp4", {}, False, 1),
        ("slow.mkv", {}, True, 0.25),
        ("late.ts", {"output_ts_offset": "3"}, True, 1),
    ],
)
def test_the_frame_shown_is_the_frame_meant(tmp_path, serve, visit, name, how, converted, scale):
    steps = np.random.default_rng(1).choice([8, 17, 33, 40, 150], 59)
    stamps = [0, *steps.cumsum().tolist()]
    bits = (np.arange(60)[:, None] >> np.arange(8)) & 1
    images = np.broadcast_to(255 * bits.repeat(16, 1)[:, None, :, None], (60, 32, 128, 3))
    video = videos.write(tmp_path / name, images.astype(np.uint8), times=stamps, **how)
    times = np.array(stamps) / 1000 * scale
    wanted = [41, 7, 58, 23]
    rows = [("marks", times[n], times[n + 1], f"frame {n}") for n in sorted(wanted)]
    table = pl.DataFrame(rows, ["tier", "begin", "end", "label"], orient="row")
    provenance = {"video": {"path": str(video), "sha256": sha256(video)}, "time_scale": scale}
    server = serve(facialscore.Study.from_tables(table, provenance=provenance), coder="anna")
    assert server.video()["converted"] == converted
    assert server.video()["times"] == pytest.approx(times, abs=1e-6)

    page = visit(server.url)

    def shows(number):
        expect(page.locator("#frame")).to_have_text(f"frame {number}")
        expect(page.locator("#screen")).to_have_attribute("aria-busy", "false")
        page.evaluate("new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))")
        assert page.evaluate(STRIPES) == number

    shows(0)
    press(page, "ArrowDown")
    for number in sorted(wanted):
        press(page, ".")
        shows(number)
    for number in range(57, 49, -1):
        press(page, "ArrowLeft")
        shows(number)
