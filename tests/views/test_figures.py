import io
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.image import imread

import facialscore
from facialscore import FacialScoreWarning, Modes, Study, Tier
from facialscore.views.dendrograms import arrange, cut_levels, has_dendrogram
from facialscore.views.lanes import pack
from facialscore.views.quality import quality
from facialscore.views.quality_figure import quality_figures
from facialscore.views.ruler import Ruler
from facialscore.views.score_figure import score_figures
from facialscore.views.staves import View, staves_of
from facialscore.views.style import PHASE_COLOURS, render, styled


def words(score, **choices):
    (figure,) = score_figures(score, View(**choices))
    return [text.get_text() for text in figure.texts]


def assert_legible(figure):
    """No text leaves the figure, and none runs into another."""
    figure.set_dpi(72)
    with styled():
        renderer = FigureCanvasAgg(figure).get_renderer()
        boxes = [(each.get_text(), each.get_window_extent(renderer)) for each in figure.texts]
    for text, box in boxes:
        assert box.x0 > -1 and box.x1 < figure.bbox.x1 + 1, text
    inked = [(text, *box.padded(-0.4, -1).extents) for text, box in boxes]
    for (a, ax0, ay0, ax1, ay1), (b, bx0, by0, bx1, by1) in combinations(inked, 2):
        assert ax1 <= bx0 or bx1 <= ax0 or ay1 <= by0 or by1 <= ay0, (a, b)


@pytest.mark.parametrize("width", [88, 180])
@pytest.mark.parametrize("seconds", [4, 20, 120, 3600])
def test_any_length_is_legible(face, seconds, width):
    assert_legible(*score_figures(face(seconds=seconds, lost=2), View(width=width)))


LABELS = st.text("aWi $_<&", max_size=8) | st.text("long words", min_size=30, max_size=90)
ROWS = st.tuples(
    st.sampled_from(["hands", "a tier whose name is far too long for any margin to hold"]),
    st.floats(0, 10),
    st.sampled_from([0, 0.01, 0.3, 2, 8]),
    LABELS,
)


@settings(max_examples=25)
@given(st.lists(ROWS, min_size=1, max_size=40), st.sampled_from([88, 180]))
def test_annotations_are_legible(annotated, rows, width):
    score = annotated([(tier, begin, begin + length, text) for tier, begin, length, text in rows])
    assert_legible(*score_figures(score, View(width=width)))


def test_real_annotations_are_legible(data):
    score = facialscore.load(data / "formats" / "asl_ncslgr_nonmanuals.eaf")
    pages = score_figures(score, View(end=20), paged=True)
    assert set(score.tiers) <= {text.get_text() for page in pages for text in page.texts}
    for page in pages:
        assert page.get_figheight() < 11
        assert_legible(page)


@pytest.mark.parametrize("width", [88, 180])
def test_quality_sheet_is_legible(face, width):
    study = Study(face(f"a long folder name/subject {n}", lost=2 * (n == 3)) for n in range(6))
    assert_legible(*quality_figures(quality(study, View()), width))


def test_phases_are_painted_at_their_times(face):
    score = face(seconds=4, lost=2)
    (figure,) = score_figures(score, View(tiers=("mouth",), end=2, modes=False, dendrograms=False))
    pixels = imread(io.BytesIO(render(figure, ".png", dpi=144)))[..., :3]
    ticks = {each.get_text(): 2 * (each.get_position()[0] + 4) for each in figure.texts}
    for phase, times in {"onset": (0.4, 0.8), "apex": (0.8, 1.5), "offset": (1.5, 2)}.items():
        painted = (np.abs(pixels - to_rgb(PHASE_COLOURS[phase])).max(-1) < 0.01).sum(0) > 60
        edges = np.flatnonzero(painted)[[0, -1]]
        found = np.interp(edges, [ticks["0.0"], ticks["2.0"]], [0, 2])
        assert found == pytest.approx(times, abs=0.01)


def test_phases_differ_in_grey():
    greys = sorted(
        np.dot(to_rgb(colour), (0.299, 0.587, 0.114))
        for phase, colour in PHASE_COLOURS.items()
        if phase != "unknown"  # which is hatched
    )
    assert np.diff(greys).min() > 0.06


def test_choices(face):
    score = face(lost=2)
    assert {"unknown", "cut end", "neutral", "mode", "2 modes", "head"} <= set(words(score))
    assert words(score).count("smile") == 3
    assert words(score, begin=2.1, end=3.9).count("smile") == 1
    assert not {"unknown", "cut end"} & set(words(score, end=3))
    assert "head" not in words(score, tiers=("mouth",))
    assert not {"mode", "2 modes"} & set(words(score, modes=False, dendrograms=False))
    assert words(score, wrap=2).count("time (s)") == 4


def test_long_scores_wrap_and_longer_ones_are_summed_up(face):
    assert words(face(seconds=120)).count("time (s)") == 3
    hour = words(face(seconds=3600))
    assert (hour.count("time (min:s)"), hour.count("smile")) == (1, 1)


def test_curves_are_drawn_from_neutral(face):
    mouth, _ = staves_of(face(noise=0), View())
    (width,) = mouth.lines
    assert (width.values.min(), width.values.max()) == pytest.approx((0, 0.1), abs=1e-4)
    assert mouth.low < mouth.neutral == 0 < 0.1 < mouth.high


def test_shares_of_columns(annotated):
    rows = annotated([("a", 0.5, 2.25, ""), ("a", 2.5, 2.75, "")]).intervals
    assert Ruler(0, 4, 0, 10).shares(rows).tolist() == [0.5, 1, 0.5, 0]


def test_only_overlaps_take_another_lane():
    assert pack([0, 1, 2, 3], [2, 3, 2.5, 4]).tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize(
    ("leaves", "levels"), [([0, 0, 1, 1], [5.5, 5.5]), ([0, 1, 2, 2], [0.5, 0.5, 5.5])]
)
def test_the_cut_parts_the_modes(face, leaves, levels):
    merges = face().tiers["mouth"].modes.dendrogram
    nodes = arrange(Modes("lds", 3, dendrogram=merges, leaves=leaves))
    assert nodes.mode[nodes.clusters].tolist() == sorted(set(leaves))
    assert cut_levels(nodes, nodes.height).tolist() == levels


def test_a_broken_tree_is_left_out():
    modes = Modes("other", 2, dendrogram=[[0, 7, 1, 2]], leaves=[0, 1])
    assert not has_dendrogram(Tier("mouth", 0, 1, modes=modes))


def test_text_stays_text(annotated, tmp_path):
    labels = [r"$\frac{1$ and $x$", "<script>&amp;", "微笑み"]
    rows = [(f"${n}$", 0, 1, label) for n, label in enumerate([*labels, "two\nlines\x00"])]
    facialscore.report(annotated(rows), tmp_path / "a.svg")
    texts = {each.text for each in ElementTree.parse(tmp_path / "a.svg").findall(".//{*}text")}
    assert {*labels, "two lines", "$0$"} <= texts


def test_pdf_text_is_editable(face):
    pdf = render(score_figures(face(), View()), ".pdf")
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_a_missing_font_is_named_once(annotated, tmp_path):
    with pytest.warns(FacialScoreWarning, match="No installed font") as warned:
        facialscore.report(annotated([("a", 0, 1, "\U000e1234\U000e1235")]), tmp_path / "a.png")
    assert len(warned) == 1


def test_the_users_settings_neither_matter_nor_change(face):
    plain = face()._repr_png_()
    with matplotlib.rc_context({"text.usetex": True, "figure.facecolor": "black"}):
        before = dict(matplotlib.rcParams.copy())
        assert face()._repr_png_() == plain
        assert dict(matplotlib.rcParams.copy()) == before
